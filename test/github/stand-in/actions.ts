/** The stand-in's Actions: dispatches, the runs that they start, and the settings that can be in their way. */

import { load } from 'js-yaml';
import type { Forge, WorkflowRun } from './forge.ts';
import { type Call, found, Refusal, route, type Schema } from './route.ts';

export interface Dispatched {
  workflow: string;
  inputs: Record<string, string>;
  run: WorkflowRun;
  title: string;
}

class Actions {
  readonly dispatched: Dispatched[] = [];
  /** While set, the list of a workflow's runs leaves new ones out. */
  isLagging = false;
  general: Schema<'actions-repository-permissions'> = { enabled: true, allowed_actions: 'all' };
  selected: Schema<'selected-actions'> = {};
  /** Off in a new repository. */
  mayOpenPulls = false;
  readonly secrets: string[] = [];
  readonly labels: string[] = [];
  readonly policies: Schema<'actions-policy'>[] = [];
  readonly rules: { branches: RegExp; rule: Schema<'repository-rule-detailed'> }[] = [];
}

const all = new WeakMap<Forge, Actions>();

export function actionsOf(forge: Forge): Actions {
  const actions = all.get(forge) ?? new Actions();
  all.set(forge, actions);
  return actions;
}

/** A workflow's file on the default branch. */
function definitionOf(forge: Forge, workflow: string) {
  const name = `${forge.defaultBranch}:.github/workflows/${workflow}`;
  const listed = forge.repository?.git('ls-tree', forge.defaultBranch, `.github/workflows/${workflow}`);
  type Definition = { 'run-name'?: string; on: { workflow_dispatch?: { inputs?: object } | null } };
  return listed ? (load(forge.repository?.git('show', name) ?? '') as Definition) : undefined;
}

/** `forge.workflows` overrides what the default branch says. */
const stateOf = (forge: Forge, workflow = '') =>
  found(workflow in forge.workflows ? forge.workflows[workflow] : definitionOf(forge, workflow) && 'active');

route('get', '/repos/{owner}/{repo}/actions/workflows/{workflow_id}', 'actions=read', ({ forge, params }) => ({
  state: stateOf(forge, params.workflow_id) as 'active',
}));

route('post', '/repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches', 'actions=write', (call) => {
  const { forge, body } = call;
  const workflow = call.params.workflow_id ?? '';
  if (stateOf(forge, workflow) !== 'active') throw new Refusal(422, 'Cannot trigger a disabled workflow');
  const inputs = (body.inputs ?? {}) as Record<string, string>;
  const definition = body.inputs && definitionOf(forge, workflow);
  const unknown = Object.keys(inputs).find((name) => !(name in (definition?.on.workflow_dispatch?.inputs ?? {})));
  if (unknown) throw new Refusal(422, `Unexpected inputs provided: ["${unknown}"]`);
  forge.dispatches.push({ workflow, ref: body.ref });
  if (!definition) return undefined;
  const title =
    definition['run-name']?.replace(/\$\{\{ inputs\.(\w+) \}\}/g, (_, name) => inputs[name] ?? '') ?? workflow;
  const where = { path: `.github/workflows/${workflow}`, event: 'workflow_dispatch', branch: body.ref };
  const run = forge.run(forge.repository?.tip(body.ref) ?? '', workflow, 'queued', where);
  actionsOf(forge).dispatched.push({ workflow, inputs, run, title });
  return undefined;
});

route('get', '/repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs', 'actions=read', (call) => {
  const { forge, params, query } = call;
  const { dispatched, isLagging } = actionsOf(forge);
  stateOf(forge, params.workflow_id);
  const runs = forge.workflowRuns
    .filter(({ path, result }) => path.endsWith(`/${params.workflow_id}`) && !(isLagging && result === 'queued'))
    .map((run) => {
      const isOpen = ['queued', 'in_progress'].includes(run.result);
      return {
        id: run.id,
        display_title: dispatched.find((each) => each.run === run)?.title ?? run.name,
        status: isOpen ? run.result : 'completed',
        conclusion: isOpen ? null : run.result,
        created_at: run.at,
        html_url: `https://github.example/${forge.name}/actions/runs/${run.id}`,
      };
    })
    .filter(({ status }) => status === (query.get('status') ?? status));
  return { total_count: runs.length, workflow_runs: call.page(runs.toReversed()) };
});

function asAdmin({ forge, login }: Call): Actions {
  if (forge.roles[login] !== 'admin') throw new Refusal(403, 'You must have repository admin permissions');
  return actionsOf(forge);
}

route('get', '/repos/{owner}/{repo}/actions/permissions', 'administration=read', (call) => asAdmin(call).general);

route(
  'get',
  '/repos/{owner}/{repo}/actions/permissions/selected-actions',
  'administration=read',
  (call) => asAdmin(call).selected,
);

route('get', '/repos/{owner}/{repo}/actions/permissions/workflow', 'administration=read', (call) => ({
  can_approve_pull_request_reviews: asAdmin(call).mayOpenPulls,
}));

route('get', '/repos/{owner}/{repo}/actions/policies', 'administration=read', (call) => {
  const policies = asAdmin(call).policies.map(({ rules: _, conditions: __, ...summary }) => summary);
  return { total_count: policies.length, policies };
});

route('get', '/repos/{owner}/{repo}/actions/policies/{policy_id}', 'administration=read', (call) =>
  found(asAdmin(call).policies.find(({ id }) => id === Number(call.params.policy_id))),
);

route('get', '/repos/{owner}/{repo}/actions/secrets', 'secrets=read', (call) => {
  const secrets = asAdmin(call).secrets.map((name) => ({ name }));
  return { total_count: secrets.length, secrets };
});

route('get', '/repos/{owner}/{repo}/rules/branches/{branch}', 'metadata=read', ({ forge, params }) =>
  actionsOf(forge).rules.flatMap(({ branches, rule }) => (branches.test(params.branch ?? '') ? rule : [])),
);

route('get', '/repos/{owner}/{repo}/labels/{name}', 'issues=read', ({ forge, params }) => ({
  name: found(actionsOf(forge).labels.find((name) => name.toLowerCase() === params.name?.toLowerCase())),
}));

route('post', '/repos/{owner}/{repo}/labels', 'issues=write', ({ forge, body }) => {
  actionsOf(forge).labels.push(body.name);
  return { name: body.name };
});
