/** The flags of `github setup`, checked and turned into settings and into changes of the config file. */

import type { ErrorCode } from '../../../core/error-codes.ts';
import { invalid } from '../../../core/errors.ts';
import { isLogin } from '../../../core/gate/authority.ts';
import { type Config, type GitHubSettings, given, unique } from '../../../core/model.ts';
import { clip } from '../../../core/text.ts';
import { MOST_JOBS } from '../../../core/turn/job.ts';
import { postersOf } from '../../comments/markers.ts';
import { labelOf, namesIn, usageError } from '../../setup/input.ts';

export interface SetupInput {
  notify?: string[];
  /** Replaces the list of logins whose comments are trusted as loopx's own. */
  posters?: string[];
  answers?: GitHubSettings['answers'];
  /** `OWNER/REPO@REF` of the action, in place of the bundled runner. */
  uses?: string;
  /** An issue with this label becomes a Goal. Empty text turns that off. */
  label?: string;
  /** Presets for the agent workflow. */
  with?: string[];
  /** The most agent jobs at once. 0 turns them off. */
  jobs?: number;
  test?: string;
  setup?: string;
  budget_usd?: number;
  runs_on?: string[];
  /** The name of a GitHub App, as in its address. Empty text goes back to the workflow's own token. */
  app?: string;
}

const usage = (message: string) => usageError('github', message);

const isGitHubLogin = (name: string) => isLogin(name) && !name.includes('.');

function logins(typed: string[] | undefined, { bots = false } = {}): string[] | undefined {
  const names = namesIn(typed);
  const bad = names?.find((name) => !isGitHubLogin(bots ? name.replace(/\[bot\]$/, '') : name));
  if (bad === undefined) return names;
  const why = bad.includes('/') ? " A workflow's token cannot mention a team, so name its members." : '';
  throw invalid(
    'invalid_login',
    `"${clip(bad, 60)}" is not a GitHub login.${why}`,
    'loopx github setup --notify LOGIN',
  );
}

export function checkedAction(uses: string | undefined): string | undefined {
  if (!uses || /^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(uses)) return uses || undefined;
  throw usage(`"${clip(uses, 80)}" does not name an action. Write it as OWNER/REPO@REF.`);
}

export function settingsFrom(input: SetupInput, old: GitHubSettings | undefined, { github }: Config): GitHubSettings {
  const app = logins(github?.app ? [`${github.app}[bot]`] : [], { bots: true }) ?? [];
  const label = input.label ?? github?.label;
  return {
    notify: logins(input.notify) ?? old?.notify ?? [],
    posters: unique([...postersOf(logins(input.posters, { bots: true }) ?? old?.posters), ...app]),
    answers: input.answers ?? old?.answers ?? 'any',
    ...given({ label: label === undefined ? old?.label : labelOf(label, 'github') }),
  };
}

export function workflowSettings(input: SetupInput, old: Config['github']): Config['github'] {
  const jobs = input.jobs ?? (input.with?.length ? old?.jobs || 1 : old?.jobs);
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 0 && jobs <= MOST_JOBS))
    throw usage(`-j must be from 0 to ${MOST_JOBS}.`);
  const labels = input.runs_on?.flatMap((each) => each.split(',').map((label) => label.trim())).filter(Boolean);
  const runs_on = labels ? (labels.length ? labels : undefined) : old?.runs_on;
  const bad = runs_on?.find((label) => !/^\w[\w .:/=@+-]*$/.test(label));
  if (bad !== undefined) throw usage(`"${clip(bad, 60)}" is not the label of a runner, such as ubuntu-slim.`);
  const app = input.app === undefined ? old?.app : input.app.trim().replace(/\[bot\]$/, '') || undefined;
  if (app && !isGitHubLogin(app))
    throw usage(`"${clip(app, 60)}" is not an App's name as it stands in github.com/apps/NAME.`);
  // The state keeps the label. Where the config names it too, the two must not disagree.
  const label = old?.label && labelOf(input.label ?? old.label, 'github');
  return given({ label, jobs, runs_on, app });
}

/** Refuses a set-up under which every Goal would stop at its start, or spend without a limit. */
export function requireComplete({ label }: GitHubSettings, config: Config) {
  const { agent, checks = {}, github, budget_usd } = config;
  const needs: [isMissing: unknown, code: ErrorCode, why: string, flag: string][] = [
    [
      label && !budget_usd,
      'no_budget',
      'A label lets any writer spend money, so each Goal needs a budget.',
      '--budget USD',
    ],
    [
      github?.jobs && !(agent?.with?.length || agent?.work || agent?.run || agent?.acp),
      'no_agent_command',
      'No agent is named or configured.',
      '--with AGENT',
    ],
    [
      github?.jobs && Object.keys(checks).length === 0,
      'no_checks',
      'There is no check, so nothing could show that the work is done.',
      '--test COMMAND',
    ],
  ];
  const missing = needs.filter(([isMissing]) => isMissing);
  const [first] = missing;
  if (!first) return;
  const flags = missing.map(([, , , flag]) => flag).join(' ');
  const message = `${missing.map(([, , why]) => why).join(' ')} Nothing was written. Run the command again with ${flags}.`;
  throw invalid(first[1], message, 'loopx github setup --help');
}
