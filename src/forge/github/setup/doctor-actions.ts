/** Doctor's checks of the repository's settings for Actions: policies, permissions and secrets. */

import { agentNeeds } from '../../../app/config/agent-needs.ts';
import { WORKFLOW_PATH } from '../../../core/layout.ts';
import type { Config } from '../../../core/model.ts';
import { unique } from '../../../core/model.ts';
import { matchesAny } from '../../../core/scope.ts';
import { listed, oneLine } from '../../../core/text.ts';
import { unlessNotFound } from '../../port/failures.ts';
import { check, faultsOr, type SetupCheck } from '../../setup/check.ts';
import type { GitHub } from '../api/api.ts';
import { ALLOW_PULLS, PAGE } from '../api/client.ts';
import { ifAllowed } from '../api/requests.ts';
import { APP_ID_VARIABLE, APP_KEY_SECRET, STATE_TOKEN } from './files.ts';
import { actionIn, ciWorkflows, eventsOf, parseWorkflow, pushOnlyCi } from './read-workflows.ts';

/** What the workflow's own token pushes starts no `on: push` workflow, and there is no run to approve either. */
export function pushOnlyCiCheck(top: string | undefined, { github }: Config): SetupCheck[] {
  const names = top && github?.jobs && !github.app ? pushOnlyCi(ciWorkflows(top)).map(({ name }) => name) : [];
  if (names.length === 0) return [];
  const message = `${listed(names)} runs only on a push, and no push by an agent job starts it. It will never judge an agent's pull request, and no policy will merge one. Add pull_request to its events, or use an App.`;
  return [check('ci', 'warn', message, 'loopx github setup --app NAME')];
}

/** An App's token does not need this setting. */
export async function mayOpenPullsCheck(github: GitHub, config: Config): Promise<SetupCheck[]> {
  if (config.github?.app) return [];
  const shown = await ifAllowed(github.request('GET /repos/{owner}/{repo}/actions/permissions/workflow', {}));
  if (shown?.can_approve_pull_request_reviews) return [check('pull requests', 'ok', 'Actions may open pull requests.')];
  const cure = `gh api -X PUT repos/${github.name}/actions/permissions/workflow -F can_approve_pull_request_reviews=true`;
  return [
    shown
      ? check(
          'pull requests',
          'fail',
          `Actions may not open pull requests here, so finished work would get none. ${ALLOW_PULLS}`,
          cure,
        )
      : check(
          'pull requests',
          'warn',
          `Only an admin can see whether Actions may open pull requests. It is off in a new repository. ${ALLOW_PULLS}`,
          cure,
        ),
  ];
}

/** The names of the repository's secrets and of those that its organization shares. Nothing, if the token may not ask. */
async function secretNames(github: GitHub): Promise<string[] | undefined> {
  const own = await ifAllowed(github.request('GET /repos/{owner}/{repo}/actions/secrets', { per_page: PAGE }));
  if (!own || own.total_count > PAGE) return undefined;
  const route = 'GET /repos/{owner}/{repo}/actions/organization-secrets';
  // The repository of a person answers this with 422.
  const shared = await unlessNotFound(ifAllowed(github.request(route, { per_page: PAGE })), [422]);
  return [...own.secrets, ...(shared?.secrets ?? [])].map(({ name }) => name);
}

export async function secretChecks(github: GitHub, config: Config, separateState: boolean): Promise<SetupCheck[]> {
  const { jobs, app } = config.github ?? {};
  const needs = [
    ...(jobs
      ? agentNeeds(config).keys.map(({ agent, variables }) => ({ what: `the key for ${agent}`, variables }))
      : []),
    ...(app
      ? [
          {
            what: `the App's private key (its client id is the variable ${APP_ID_VARIABLE})`,
            variables: [APP_KEY_SECRET],
          },
        ]
      : []),
    ...(separateState ? [{ what: "the state repository's token", variables: [STATE_TOKEN] }] : []),
  ];
  if (needs.length === 0) return [];
  const names = await secretNames(github);
  const faults = needs
    .filter(({ variables }) => !variables.some((name) => names?.includes(name)))
    .map(({ what, variables }) => {
      const message = `${names ? 'No secret holds' : 'This token cannot see whether a secret holds'} ${what}: ${variables.slice(0, 4).join(' or ')}.`;
      return check('secrets', 'warn', message, `gh secret set ${variables[0]}`);
    });
  return faultsOr(faults, 'secrets', 'The secrets that the workflows need are set.');
}

/** The settings under "General": whether Actions runs at all, and which actions it may use. */
async function generalFaults(github: GitHub, workflows: Map<string, string>): Promise<SetupCheck[] | undefined> {
  const general = await ifAllowed(github.request('GET /repos/{owner}/{repo}/actions/permissions', {}));
  if (!general) return undefined;
  const put = `gh api -X PUT repos/${github.name}/actions/permissions`;
  if (!general.enabled)
    return [check('policy', 'fail', 'Actions is turned off for this repository.', `${put} -F enabled=true`)];
  const selected =
    general.allowed_actions === 'selected'
      ? await ifAllowed(github.request('GET /repos/{owner}/{repo}/actions/permissions/selected-actions', {}))
      : undefined;
  const namesCheckout = selected?.patterns_allowed?.some((pattern) => /^(\*|actions\/(\*|checkout))/.test(pattern));
  const faults: SetupCheck[] = [];
  if (general.allowed_actions === 'local_only' || (selected && !selected.github_owned_allowed && !namesCheckout)) {
    const cure = [
      `${put} -F enabled=true -f allowed_actions=selected`,
      `${put}/selected-actions -F github_owned_allowed=true`,
    ];
    faults.push(
      check(
        'policy',
        'fail',
        "GitHub's own actions are not allowed here, and the workflows use actions/checkout.",
        ...cure,
      ),
    );
  }
  const uses = actionIn(workflows.get(WORKFLOW_PATH));
  if (general.sha_pinning_required && uses && !/@[0-9a-f]{40}$/.test(uses))
    faults.push(
      check(
        'policy',
        'fail',
        `Actions must be pinned to a commit here, and ${uses} is not.`,
        'loopx github setup --uses OWNER/REPO@COMMIT',
      ),
    );
  return faults;
}

const covers = (patterns: string[], path: string) => patterns.includes('~ALL') || matchesAny(patterns, path);

/** The workflow execution protections, which limit the events and the people that may start a run. */
async function protectionFaults(github: GitHub, workflows: Map<string, string>): Promise<SetupCheck[]> {
  const query = { has_parents: true, per_page: PAGE };
  const { policies = [] } =
    (await ifAllowed(github.request('GET /repos/{owner}/{repo}/actions/policies', query))) ?? {};
  const faults: SetupCheck[] = [];
  for (const listedPolicy of policies.filter(({ enforcement }) => enforcement === 'active')) {
    const details = listedPolicy.rules
      ? undefined
      : await ifAllowed(
          github.request('GET /repos/{owner}/{repo}/actions/policies/{policy_id}', { policy_id: listedPolicy.id }),
        );
    const { name, source, conditions, rules = [] } = details ?? listedPolicy;
    const { include = [], exclude = [] } =
      (conditions as { workflow_path?: Record<string, string[]> })?.workflow_path ?? {};
    const covered = [...workflows].filter(
      ([path]) => (include.length === 0 || covers(include, path)) && !covers(exclude, path),
    );
    const events = unique(covered.flatMap(([, text]) => eventsOf(parseWorkflow(text) ?? {})));
    const subject = `The Actions policy "${oneLine(name, 100)}" of ${source}`;
    const cure = 'Allow that, or exclude .github/workflows/loopx*.yml, under Settings, Actions, Policies.';
    const show = `gh api repos/${github.name}/actions/policies/${listedPolicy.id}`;
    for (const rule of covered.length ? rules : []) {
      const allowed: string[] =
        rule.type === 'restrict_action_events' ? (rule.parameters?.allowed_events ?? []) : events;
      const blocked = events.filter((event) => !allowed.includes(event));
      if (blocked.length)
        faults.push(check('policy', 'fail', `${subject} lets no run start on ${listed(blocked, 12)}. ${cure}`, show));
      if (rule.type === 'restrict_actions_actors')
        faults.push(
          check(
            'policy',
            'warn',
            `${subject} limits who may start a run. Whoever answers or labels must be able to, and so must the workflows' own bot. ${cure}`,
            show,
          ),
        );
    }
  }
  return faults;
}

/** `workflows` holds the text of our workflows on the default branch, by path. */
export async function policyChecks(github: GitHub, workflows: Map<string, string>): Promise<SetupCheck[]> {
  const general = await generalFaults(github, workflows);
  const faults = [...(general ?? []), ...(await protectionFaults(github, workflows))];
  if (!general && faults.length === 0) return [];
  return faultsOr(faults, 'policy', 'No Actions policy that this token can see is in the way.');
}
