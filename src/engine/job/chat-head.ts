/**
 * A chat's turn may start from another commit than the one that the user is on. HEAD is then detached there for the
 * turn, so that what the agent tags, logs or compares is the code that it has been shown. The user and the agent can
 * both use git meanwhile, and their commands cannot be told apart.
 */

import type { Session } from '../../app/session/session.ts';
import { LoopxError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { type Git, gitMessage } from '../../git/git.ts';
import { authorVariables } from '../../git/settings.ts';
import { REFLOG, type WorkTreeState } from '../../git/worktree.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { requireUserClone } from '../clone/user-clone-gone.ts';
import type { RunContext } from '../supervisor/context.ts';

const FILE = 'chat-head.json';

/** Its reflog keeps whatever was taken out of the user's tree, since some of that may have been a person's work. */
const TAKEN_REF = 'refs/loopx/taken';

export const keepTaken = (git: Git, commit: string) => git.text(['update-ref', '--create-reflog', TAKEN_REF, commit]);

interface Detached {
  /** The branch, or else the commit, that the user was on. */
  from: string;
  at: string;
}

/** What the user's tree was like before the turn, and the commit that the turn starts from. */
export interface TurnStart {
  seen: WorkTreeState;
  at: string;
}

type Notice = (text: string) => void;

const short = (commit: string) => commit.slice(0, 10);
const stage = (git: Git, tree: string) => git.text(['read-tree', '--reset', '--no-recurse-submodules', tree]);
const detach = (git: Git, commit: string, why: string) =>
  git.text(['update-ref', '--no-deref', '--create-reflog', '-m', why, 'HEAD', commit]);

/** Whether somebody has checked out a commit that is neither the turn's start nor one that was made in the turn. */
async function isOtherCodeCheckedOut(git: Git, { seen, at }: TurnStart): Promise<boolean> {
  const moves = (await git.maybe([...REFLOG, 'HEAD', '--']))?.split('\n').reverse() ?? [];
  const ofTurn = new Set([at]);
  let isOther = false;
  for (const move of moves.slice(moves.lastIndexOf(seen.lastMove ?? '') + 1)) {
    const [commit = ''] = move.split(' ');
    if (move.includes('\tcheckout: ')) isOther = !ofTurn.has(commit);
    else if (!isOther) ofTurn.add(commit);
  }
  return isOther;
}

/** After such a checkout the files differ from the turn's start in ways that are nobody's work on this turn. */
export async function requireSameCheckout(git: Git, start: TurnStart) {
  if (!(await isOtherCodeCheckedOut(git, start))) return;
  const from = start.seen.branch ?? start.seen.commit ?? start.at;
  const now = (await git.maybe(['symbolic-ref', '-q', '--short', 'HEAD'])) ?? 'another commit';
  throw new LoopxError(
    'work_tree_dirty',
    `Somebody checked out ${now} during the chat's turn, so nothing of that turn is delivered. Your work tree is left as it is, with any edits that the agent made.`,
    { next: ['git status', ...(now === from ? [] : [`git checkout ${shellWord(from)}`])] },
  );
}

/** Puts HEAD and the index back. The user's branch may have moved or gone since the turn started. */
async function goBack(git: Git, { seen, at }: TurnStart, staged: string, notice: Notice) {
  const { branch, commit: before = at } = seen;
  const [left, tip] = await Promise.all([
    git.text(['rev-parse', 'HEAD']),
    branch && git.maybe(['rev-parse', '-q', '--verify', branchRef(branch)]),
  ]);
  if (left !== at) await keepTaken(git, left);
  // The index goes first. If it is locked, HEAD stays with it, and the next turn takes both back.
  await stage(git, staged);
  if (tip && tip !== before && !(await git.run(['read-tree', '-i', '-m', before, tip])).ok) await stage(git, tip);
  const why = 'loopx: end of a turn';
  const isGone = !!branch && !tip && !!seen.commit;
  await (branch && !isGone
    ? git.text(['symbolic-ref', '-m', why, 'HEAD', branchRef(branch)])
    : detach(git, before, why));
  if (isGone) notice(`Your branch ${branch} is gone, so HEAD is detached at ${short(before)}.`);
  if (left !== at)
    notice(
      `What was committed during the turn counts as its work, and is not on ${branch ?? short(before)}. If a commit was yours, see: git log ${short(at)}..${short(left)}`,
    );
}

/** Does the work with HEAD and the index at the turn's start, and then puts both back. It changes no file. */
export async function withHeadAt<T>(run: RunContext, user: Session, start: TurnStart, work: () => Promise<T>) {
  const notice = (text: string) => run.notice(text);
  const env = authorVariables(run.clone.author);
  const { git } = user.repo;
  const { seen, at } = start;
  const from = seen.branch ?? seen.commit ?? at;
  const staged = await git.text(['write-tree']);
  // A change that is only in the index must outlast a kill.
  if (staged !== seen.committed)
    await keepTaken(
      git,
      await git.text(['commit-tree', '--no-gpg-sign', '-m', 'The index as it was', staged], { env }),
    );
  user.local.write(FILE, { from, at } satisfies Detached);
  await stage(git, at);
  try {
    await detach(git, at, 'loopx: start of a turn');
    notice(`HEAD is detached at ${short(at)} for this turn, and then goes back to ${seen.branch ?? short(from)}.`);
    return await work();
  } finally {
    requireUserClone(user);
    if (!(await isOtherCodeCheckedOut(git, start))) await goBack(git, start, staged, notice);
    user.local.write(FILE, null);
  }
}

/** Goes back to the user's branch, which decides where work is pushed, if a turn was killed or could not do so. */
export async function returnFromEarlierTurn({ repo: { git }, local }: Session, notice: Notice) {
  const left = local.read<Detached>(FILE);
  if (!left) return;
  const { from, at } = left;
  const head = await git.maybe(['rev-parse', 'HEAD']);
  const isStillThere =
    head !== from && !(await git.maybe(['symbolic-ref', '-q', 'HEAD'])) && (await git.contains('HEAD', at));
  if (isStillThere) {
    const checkout = `git checkout ${shellWord(from)}`;
    const cannot = (why: string, ...next: string[]) =>
      new LoopxError(
        'work_tree_dirty',
        `A turn in a chat was cut short while HEAD was detached, and your work tree cannot go back to ${from}: ${why}`,
        { next },
      );
    if (head !== at)
      throw cannot(
        'commits have been made there, which would be left behind.',
        `git log ${short(at)}..HEAD`,
        `git branch NAME && ${checkout}`,
      );
    const back = await git.run(['checkout', '-q', '--no-overwrite-ignore', from, '--']);
    if (!back.ok) throw cannot(gitMessage(back.stderr), 'git status', `git stash -u && ${checkout}`);
    notice(`A turn in a chat was cut short while HEAD was detached. You are back on ${from}.`);
  }
  local.write(FILE, null);
}
