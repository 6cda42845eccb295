/** Moves commits between the user's clone and the private one. */

import { QUIET_FETCH } from '../../git/fetch.ts';
import { isPartial, isShallow } from '../../git/repo.ts';
import { authorVariables } from '../../git/settings.ts';
import type { Snapshot } from '../../git/snapshot.ts';
import type { RunContext } from '../supervisor/context.ts';

export async function copyFromUser({ clone }: RunContext, commit: string) {
  await clone.repo.git.text([...QUIET_FETCH, '--', clone.user.commonDir, commit]);
}

/** With `ref`, that ref of the user's clone is moved to the commit. */
export async function copyToUser({ clone }: RunContext, commit: string, ref?: string) {
  const refspec = ref ? `+${commit}:${ref}` : commit;
  await clone.user.git.text([...QUIET_FETCH, '--', clone.repo.commonDir, refspec]);
}

/** A commit in the private clone with the files of a snapshot. It follows the user's HEAD, and also `after`. */
export async function commitOfSnapshot(run: RunContext, { seen, tree }: Snapshot, after?: string): Promise<string> {
  const { user, repo, author } = run.clone;
  // The private clone must stay complete, so it takes no history that has gaps.
  const head = isShallow(user) || isPartial(user) ? undefined : seen.commit;
  const parents = [...new Set([head, after])].flatMap((parent) => parent ?? []);
  if (head && tree === seen.committed && parents.length === 1) {
    if (!(await repo.git.has(head))) await copyFromUser(run, head);
    return head;
  }
  if (after && !(await user.git.has(after))) await copyToUser(run, after);
  const words = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  const commit = await user.git.text(words, { input: 'The work tree as it was\n', env: authorVariables(author) });
  await copyFromUser(run, commit);
  return commit;
}
