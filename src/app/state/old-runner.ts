/** The GitHub workflow runs a copy of loopx that is committed with the code, and an upgrade leaves that copy behind. */

import { FORMAT, formatReadBy } from '../../core/format.ts';
import { RUNNER_PATH, WORKFLOW_PATH } from '../../core/layout.ts';
import type { Session } from '../session/session.ts';

export const OLD_RUNNER_CURE = [
  'loopx github setup',
  'git add .github && git commit -m "Update the loopx workflow"',
  'git push',
];

/** Says so if the workflow's runner cannot read the state. It looks at the default branch as it was last fetched. */
export function oldRunnerFault({ repo, store }: Session): string | undefined {
  const { remote } = store.authority;
  if (!remote) return undefined;
  // A repository that was pushed and never cloned has no note of its remote's default branch.
  const branches = ['HEAD', 'main', 'master'].map((name) => `refs/remotes/${remote}/${name}`);
  const candidates = [...branches, 'HEAD'];
  const workflows = repo.git.blobs(candidates.map((ref) => `${ref}:${WORKFLOW_PATH}`));
  const at = workflows.findIndex((text) => text !== undefined);
  if (!workflows[at]?.includes(RUNNER_PATH)) return undefined;
  const [runner] = repo.git.blobs([`${candidates[at]}:${RUNNER_PATH}`]);
  if (runner === undefined || formatReadBy(runner) >= FORMAT) return undefined;
  return `The committed ${RUNNER_PATH} is too old to read format ${FORMAT}, which this loopx writes. From the first such write on, the GitHub workflow posts no question and takes no answer.`;
}

export function oldRunnerWarning(session: Session): string | undefined {
  const fault = oldRunnerFault(session);
  return fault && `${fault} Run "loopx github setup", and push the files that it names to the default branch.`;
}
