/** Moving branches by compare-and-swap, on a remote or in this repository. */
import { existsSync } from 'node:fs';
import { EXIT, LoopxError } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { QUIET_FETCH, unreachable } from './fetch.ts';
import { type GitResult, gitMessage } from './git.ts';
import { clearLocksOf, type Pushed, push, type RefUpdate, refusedRefs, wasBusy, wordsAbout } from './push.ts';
import { type Repo, readRefs } from './repo.ts';

export type { RefUpdate };

/** The commit at each ref that exists. */
type Tips = Map<string, string>;

/** How often a push is repeated while a ref is locked. */
export const BUSY_TRIES = 5;

const branchName = (ref: string) => ref.replace(/^refs\/heads\//, '');

export const branchMoved = (ref: string, head: string | undefined) =>
  new LoopxError('branch_moved', `Someone else moved ${branchName(ref)} just now, so it was left alone. Look again.`, {
    exit: EXIT.refused,
    facts: { ref, head },
  });

export function branchRefused(remote: string | undefined, ref: string, said: string): LoopxError {
  const who = remote ? `The remote ${redacted(remote)}` : 'Git';
  return new LoopxError('push_refused', `${who} refused to move ${branchName(ref)}: ${said}`, {
    exit: EXIT.unreachable,
    facts: { ref },
  });
}

export function outcomeUnknown(remote: string, result: GitResult): LoopxError {
  const why = result.timedOut ? 'timed out' : `broke off (${gitMessage(result.stderr)})`;
  return new LoopxError(
    'outcome_unknown',
    `The push to ${redacted(remote)} ${why}. It did not read back, but it may still land.`,
    { exit: EXIT.unknown },
  );
}

/** The updates that have not taken effect. It throws for one whose ref is not where the update expects it. */
export function stillToDo(updates: RefUpdate[], tips: Tips): RefUpdate[] {
  const open = updates.filter(({ ref, to }) => tips.get(ref) !== to);
  const moved = open.find(({ ref, from }) => from !== undefined && tips.get(ref) !== (from ?? undefined));
  if (moved) throw branchMoved(moved.ref, tips.get(moved.ref));
  return open;
}

export async function remoteTips({ git }: Repo, remote: string, updates: RefUpdate[]): Promise<Tips> {
  const result = await git.run(['ls-remote', '--', remote, ...updates.map(({ ref }) => ref)], { network: true });
  if (!result.ok) throw unreachable(remote, result);
  return new Map(
    [...result.stdout.toString().matchAll(/^(\w+)\t(\S+)$/gm)].map(([, oid = '', ref = '']) => [ref, oid]),
  );
}

/** The updates without the deletions that may be why a push failed. A branch that cannot be deleted just stays. */
export function withoutRefusedDeletions(updates: RefUpdate[], pushed: Pushed): RefUpdate[] {
  const refused = refusedRefs(pushed);
  return updates.filter(({ ref, to }) => to || (refused.length > 0 && !refused.includes(ref)));
}

/** The ref that a remote objects to. A hook that declines a whole push turns down every ref, but mostly names one. */
export function refToBlame(updates: RefUpdate[], pushed: Pushed): string {
  const [all, refused] = [updates.map(({ ref }) => ref), refusedRefs(pushed)];
  const suspects = all.some((ref) => refused.includes(ref)) ? all.filter((ref) => refused.includes(ref)) : all;
  const words = new Set(pushed.stderr.match(/[\w/.-]*\w/g));
  return suspects.find((ref) => words.has(ref) || words.has(branchName(ref))) ?? (suspects[0] as string);
}

/**
 * Moves branches on a remote, all or none where the remote can do that. It throws `branch_moved` for a ref that is not
 * at its `from`, and `push_refused` for one that the remote will not move. Both have `facts.ref`. A ref that is already
 * at its `to` counts as moved, and a deletion that the remote refuses is left out. After any failure the refs are read
 * back, since a push can land and lose its reply.
 */
export async function pushRefs(repo: Repo, remote: string, updates: RefUpdate[]): Promise<void> {
  let [open, atomic, tries] = [updates, true, 0];
  while (open.length > 0) {
    const pushed = await push(repo, remote, open, atomic && open.length > 1 ? ['--atomic'] : []);
    if (pushed.ok) return;
    if (pushed.lacksAtomic && atomic) {
      atomic = false;
      // Git would move the other refs even if one is not at its `from`.
      open = stillToDo(open, await remoteTips(repo, remote, open));
      continue;
    }
    const answered = pushed.rejected.size > 0 || pushed.denied;
    const tips = await remoteTips(repo, remote, open).catch((error: unknown) => {
      if (pushed.denied) throw branchRefused(remote, refToBlame(open, pushed), gitMessage(pushed.stderr));
      throw pushed.sent ? outcomeUnknown(remote, pushed) : error;
    });
    const tried = open.length;
    open = stillToDo(await withoutOvertaken(repo, remote, open, pushed, tips), tips);
    if (open.length < tried) continue;
    if (!answered) throw pushed.sent || pushed.timedOut ? outcomeUnknown(remote, pushed) : unreachable(remote, pushed);
    const ref = refToBlame(open, pushed);
    const locked = await clearLocksOf(repo, remote, pushed);
    if ((locked || wasBusy(wordsAbout(pushed, ref))) && ++tries <= BUSY_TRIES) continue;
    const rest = withoutRefusedDeletions(open, pushed);
    if (rest.length === open.length) throw branchRefused(remote, ref, wordsAbout(pushed, ref));
    open = rest;
  }
}

/** Leaves out the updates that landed without a reply, and on which someone else has built since. */
async function withoutOvertaken(
  repo: Repo,
  remote: string,
  updates: RefUpdate[],
  pushed: Pushed,
  tips: Tips,
): Promise<RefUpdate[]> {
  if (!pushed.sent || pushed.rejected.size > 0) return updates;
  const open: RefUpdate[] = [];
  for (const update of updates) {
    const { ref, to, from } = update;
    const tip = tips.get(ref);
    const elsewhere = to && tip && tip !== to && tip !== from;
    if (elsewhere) await repo.git.run([...QUIET_FETCH, '--', remote, ref], { network: true });
    if (!elsewhere || !(await repo.git.contains(tip, to))) open.push(update);
  }
  return open;
}

/** Lines for `git update-ref --stdin` that make these updates in this repository, under the rules of `pushRefs`. */
export async function localUpdateLines(repo: Repo, updates: RefUpdate[]): Promise<string[]> {
  if (updates.length === 0) return [];
  const names = updates.map(({ ref }) => ref);
  const [tips, workTrees] = [await readRefs(repo, names), await readRefs(repo, names, '%(worktreepath)')];
  return stillToDo(updates, tips).flatMap(({ ref, to }) => {
    const folder = workTrees.get(ref);
    if (!folder || !existsSync(folder))
      return to ? `update ${ref} ${to} ${tips.get(ref) ?? '0'.repeat(to.length)}` : `delete ${ref} ${tips.get(ref)}`;
    if (to) throw branchRefused(undefined, ref, `it is checked out in ${folder}`);
    return [];
  });
}
