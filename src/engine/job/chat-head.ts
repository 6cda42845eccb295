/**
 * A chat's turn may start from another commit than the one that the user is on. HEAD is then detached there for the
 * turn, so that what the agent tags, logs or compares is the code that it has been shown.
 */

import type { Session } from '../../app/session/session.ts';
import { LoopxError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { gitMessage } from '../../git/git.ts';
import type { WorkTreeState } from '../../git/worktree.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { requireUserClone } from '../clone/user-clone-gone.ts';

const FILE = 'chat-head.json';

interface Detached {
  /** The branch, or else the commit, that the user was on. */
  from: string;
  at: string;
}

/** Does the work with HEAD and the index at a commit, and then puts both back. It changes no file of the work tree. */
export async function withHeadAt<T>(user: Session, seen: WorkTreeState, at: string, work: () => Promise<T>) {
  const { git } = user.repo;
  const from = seen.branch ?? seen.commit ?? at;
  const detach = (commit: string, why: string) => git.text(['update-ref', '--no-deref', '-m', why, 'HEAD', commit]);
  const stage = (tree: string) => git.text(['read-tree', '--reset', '--no-recurse-submodules', tree]);
  const staged = await git.text(['write-tree']);
  user.local.write(FILE, { from, at } satisfies Detached);
  try {
    await stage(at);
    await detach(at, 'loopx: start of a turn');
    return await work();
  } finally {
    requireUserClone(user);
    const why = 'loopx: end of a turn';
    await (seen.branch ? git.text(['symbolic-ref', '-m', why, 'HEAD', branchRef(from)]) : detach(from, why));
    await stage(staged);
    user.local.write(FILE, null);
  }
}

/** Goes back to the user's branch after a turn that was killed, since that branch decides where work is pushed. */
export async function returnFromKilledTurn({ repo: { git }, local }: Session) {
  const left = local.read<Detached>(FILE);
  if (!left) return;
  const isStillThere =
    !(await git.maybe(['symbolic-ref', '-q', 'HEAD'])) &&
    (await git.run(['merge-base', '--is-ancestor', left.at, 'HEAD'])).ok;
  const back = isStillThere ? await git.run(['checkout', '-q', '--no-overwrite-ignore', left.from, '--']) : undefined;
  if (back && !back.ok)
    throw new LoopxError(
      'work_tree_dirty',
      `A turn in a chat was killed, and your work tree cannot go back to ${left.from}: ${gitMessage(back.stderr)}`,
      { next: ['git status', `git stash -u && git checkout ${shellWord(left.from)}`] },
    );
  local.write(FILE, null);
}
