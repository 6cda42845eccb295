/** Doctor's checks of the workflows as the default branch has them, since that is where they run from. */

import { basename } from 'node:path';
import type { Session } from '../../../app/session/session.ts';
import { FORMAT, formatReadBy } from '../../../core/format.ts';
import { RUNNER_PATH, WORKFLOW_PATH } from '../../../core/layout.ts';
import { listed } from '../../../core/text.ts';
import { CodeRemote } from '../../../git/code-remote.ts';
import { unlessNotFound } from '../../port/failures.ts';
import { check, faultsOr, type SetupCheck } from '../../setup/check.ts';
import { programRef } from '../agent-jobs/program.ts';
import type { GitHub } from '../api/api.ts';
import { AGENT_WORKFLOW_PATH, OWN_WORKFLOWS, SCHEDULE_WORKFLOW_PATH } from './files.ts';
import { actionIn, ciWorkflows, eventsOf, parseWorkflow, textAt } from './read-workflows.ts';
import { quotedLabel, workflowPattern } from './workflow.ts';

const COMMIT = 'git add .github && git commit -m "Add the loopx workflow" && git push';
const SET_UP_AGAIN = ['loopx github setup', COMMIT];

export interface Installed {
  remote: string;
  branch: string;
  /** The text of our workflows, by path. */
  workflows: Map<string, string>;
  runner?: string;
}

export async function readInstalled({ repo }: Session, branch: string): Promise<Installed> {
  const remote = await CodeRemote.read(repo);
  const tip = await remote.fetch(branch);
  const [runner, ...texts] = tip ? repo.git.blobs([RUNNER_PATH, ...OWN_WORKFLOWS].map((path) => `${tip}:${path}`)) : [];
  const workflows = new Map(OWN_WORKFLOWS.flatMap((path, index) => (texts[index] ? [[path, texts[index]]] : [])));
  return { remote: remote.name, branch, workflows, runner };
}

/** Whether GitHub has the workflow, has it on, and could run it last time. */
async function stateFault({ repo: { top } }: Session, github: GitHub, { branch, workflows }: Installed, path: string) {
  const workflow_id = basename(path);
  const shown = await unlessNotFound(
    github.request('GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}', { workflow_id }),
  );
  if (!workflows.has(path) || !shown || shown.state === 'deleted') {
    const cure = top && textAt(top, path) ? [COMMIT] : SET_UP_AGAIN;
    return check(
      'workflow',
      'fail',
      `${path} is not on ${branch}, and does nothing until it is merged there.`,
      ...cure,
    );
  }
  if (shown.state !== 'active') {
    const status = path === SCHEDULE_WORKFLOW_PATH ? 'warn' : 'fail';
    return check('workflow', status, `${workflow_id} is off (${shown.state}).`, `gh workflow enable ${workflow_id}`);
  }
  const route = 'GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs';
  const { workflow_runs } = await github.request(route, { workflow_id, status: 'completed', per_page: 20 });
  const last = workflow_runs.find(({ conclusion }) => conclusion !== 'skipped' && conclusion !== 'cancelled');
  if (!last || last.conclusion === 'success') return undefined;
  return check(
    'workflow',
    'warn',
    `The last run of ${workflow_id} ended with ${last.conclusion}.`,
    `gh run view ${last.id}`,
  );
}

/** What has changed since set-up wrote the sync workflow. */
function outdatedParts(
  { repo: { top }, config }: Session,
  { branch, workflows, runner }: Installed,
  label?: string,
): string[] {
  const text = workflows.get(WORKFLOW_PATH) ?? '';
  const here = (top && textAt(top, WORKFLOW_PATH)) ?? text;
  const woken = JSON.stringify(parseWorkflow(here)?.on ?? '');
  const missed = (top ? ciWorkflows(top) : [])
    .map(({ name }) => name)
    .filter((name) => !woken.includes(workflowPattern(name)));
  return [
    missed.length > 0 && `The end of ${listed(missed)} does not wake the workflow.`,
    !woken.includes(workflowPattern(branch)) && `A push to ${branch} does not wake the workflow.`,
    label && !text.includes(quotedLabel(label)) && `The label "${label}" does not wake the workflow.`,
    config.github?.jobs && !/actions: write/.test(text) && 'The workflow may not start agent jobs.',
    !actionIn(text) && formatReadBy(runner ?? '') < FORMAT && `${RUNNER_PATH} is missing, or from an older release.`,
  ].filter((part) => typeof part === 'string' && part !== '') as string[];
}

async function programFault({ repo }: Session, { remote, workflows }: Installed) {
  const commit = /LOOPX_PROGRAM: *["']?(\w+)/.exec(workflows.get(AGENT_WORKFLOW_PATH) ?? '')?.[1];
  if (!commit || (await repo.git.maybe(['ls-remote', '--', remote, programRef(commit)], { network: true })))
    return undefined;
  const message = `The agent workflow runs loopx from ${programRef(commit)}, which ${remote} lacks. A fork or a mirror push leaves it out.`;
  return check('workflow', 'fail', message, ...SET_UP_AGAIN);
}

export async function workflowChecks(
  session: Session,
  github: GitHub,
  installed: Installed,
  label?: string,
): Promise<SetupCheck[]> {
  const { branch, workflows } = installed;
  const main = await stateFault(session, github, installed, WORKFLOW_PATH);
  if (eventsOf(parseWorkflow(workflows.get(WORKFLOW_PATH) ?? '') ?? {}).includes('pull_request_target')) {
    const message = `The workflow on ${branch} is from an older release. It relies on pull_request_target, which public repositories block, its schedule can get it turned off, and it cannot read what "loopx run" writes.`;
    return [check('workflow', 'warn', message, ...SET_UP_AGAIN), ...(main ? [main] : [])];
  }
  if (main?.status === 'fail') return [main];
  const hasAgents = !!session.config.github?.jobs;
  const outdated = outdatedParts(session, installed, label).join(' ');
  const faults = [
    main,
    outdated ? check('workflow', 'warn', outdated, ...SET_UP_AGAIN) : undefined,
    await stateFault(session, github, installed, SCHEDULE_WORKFLOW_PATH),
    hasAgents ? await stateFault(session, github, installed, AGENT_WORKFLOW_PATH) : undefined,
    hasAgents ? await programFault(session, installed) : undefined,
  ].filter((fault) => fault !== undefined);
  return faultsOr(faults, 'workflow', `The workflows on ${branch} are active.`);
}
