/** Doctor's check for rulesets that will refuse loopx's pushes. GitHub answers for branches that do not exist yet. */

import { goalBranchName, workBranchName } from '../../../core/landing/standing.ts';
import { unique } from '../../../core/model.ts';
import { listed } from '../../../core/text.ts';
import { BRANCH } from '../../../store/authority.ts';
import { check, faultsOr, type SetupCheck } from '../../setup/check.ts';
import type { GitHub } from '../api/api.ts';

/** These refuse every direct push, and every commit that a workflow makes, since it has no key to sign with. */
const REFUSE_PUSHES = [
  ...['update', 'pull_request', 'merge_queue', 'required_status_checks', 'required_deployments'],
  ...['workflows', 'code_scanning', 'required_signatures'],
];
const MAY_REFUSE = /^(commit_message|commit_author_email|committer_email|branch_name)_pattern$/;

const STATE = { branch: BRANCH, what: 'the state', more: [] as string[] };
const WORK = [
  { branch: goalBranchName('example'), what: "a Goal's branch", more: ['creation', 'required_linear_history'] },
  {
    branch: workBranchName('example', 'todo'),
    what: 'work branches',
    more: ['creation', 'non_fast_forward', 'deletion'],
  },
];

interface Where {
  code: GitHub;
  /** Unset where the state is not on GitHub. */
  state?: GitHub;
  defaultBranch: string;
  /** An App can be on a ruleset's bypass list, which the workflow's own token cannot. */
  app?: string;
  hasAgents: boolean;
}

export async function rulesetChecks({ code, state, defaultBranch, app, hasAgents }: Where): Promise<SetupCheck[]> {
  const faults: SetupCheck[] = [];
  const targets = [...(state ? [{ ...STATE, github: state }] : []), ...WORK.map((each) => ({ ...each, github: code }))];
  for (const { github, branch, what, more } of targets) {
    const refuses = (type: string) => REFUSE_PUSHES.includes(type) || more.includes(type);
    const rules = (await github.rules(branch)).filter(({ type }) => refuses(type) || MAY_REFUSE.test(type));
    for (const id of unique(rules.map(({ ruleset_id }) => ruleset_id))) {
      const own = rules.filter(({ ruleset_id }) => ruleset_id === id);
      const isCertain = !app && own.some(({ type }) => refuses(type));
      const message = `Ruleset ${id} of ${own[0]?.ruleset_source} ${isCertain ? 'refuses' : 'may refuse'} pushes of ${what} (${listed(own.map(({ type }) => type))}). Exclude loopx/**/* from its branches${app ? `, or let the App ${app} bypass it` : ''}.`;
      const isNeeded = branch === BRANCH || hasAgents;
      faults.push(
        check(
          'rules',
          isCertain && isNeeded ? 'fail' : 'warn',
          message,
          `gh ruleset view ${id} --repo ${github.name} --web`,
        ),
      );
    }
  }
  for (const rule of await code.rules(defaultBranch)) {
    const required = rule.type === 'required_status_checks' ? rule.parameters?.required_status_checks : [];
    const ours = required?.find(({ context }) => /^loopx-(sync|agent)\b/.test(context));
    const message = `Ruleset ${rule.ruleset_id} requires the check ${ours?.context}, which is often skipped or cancelled. Take it off the list.`;
    if (ours)
      faults.push(check('rules', 'warn', message, `gh ruleset view ${rule.ruleset_id} --repo ${code.name} --web`));
  }
  return faultsOr(faults, 'rules', "No ruleset is in the way of loopx's branches.");
}
