/** A push by a workflow's own token starts no `on: push` workflow, so such CI never judges an agent's pull request. */

import type { Session } from '../../app/session/session.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { workflowRuns } from './api/ci.ts';
import { ifAllowed, type Requests } from './api/requests.ts';
import { WORKFLOW_FOLDER } from './setup/files.ts';
import { type CiWorkflow, ciWorkflowsAmong, pushOnlyCi } from './setup/read-workflows.ts';

async function ciOnDefaultBranch({ repo }: Session): Promise<CiWorkflow[]> {
  const remote = await CodeRemote.read(repo);
  const tip = await remote.fetch(remote.defaultBranch);
  if (!tip) return [];
  const listed = await repo.git.text(['ls-tree', '-z', '--full-tree', '--name-only', tip, `${WORKFLOW_FOLDER}/`]);
  const paths = listed.split('\0').filter(Boolean);
  return ciWorkflowsAmong(paths, (path) => repo.git.blobs([`${tip}:${path}`])[0]);
}

export async function unstartedCi(session: Session, github: Requests, commit: string): Promise<string[]> {
  const awaited = pushOnlyCi(await ciOnDefaultBranch(session));
  if (awaited.length === 0) return [];
  const runs = (await ifAllowed(workflowRuns(github, commit))) ?? [];
  const unstarted = awaited.filter(({ path }) => !runs.some((run) => run.path.split('@')[0] === path));
  // One that names its branches may be meant for others, so it is missed only where none has run.
  const missed = unstarted.length === awaited.length ? unstarted : unstarted.filter(({ pushes }) => pushes === 'all');
  return missed.map(({ name }) => name);
}
