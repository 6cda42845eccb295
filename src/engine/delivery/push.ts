/**
 * Delivery by a push, with or without a pull request. Each turn whose work passes the checks adds a commit to the
 * Todo's branch, which is never rewritten. Work that fails stays in the private clone.
 */

import { missingFrom } from '../../app/todo/work.ts';
import { LoopxError } from '../../core/errors.ts';
import { finishedRepairs, hasMetFailingTip } from '../../core/landing/failing-tip.ts';
import { workBranchName } from '../../core/landing/standing.ts';
import type { Todo } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { type Prerequisite, prerequisitesIn, prerequisitesOf } from '../../core/todo/work.ts';
import { mergeTrees, treeOf } from '../../git/merge.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { ownCommit } from '../commit/own-commit.ts';
import { earlierWork, forgetHeldWork, heldWork } from '../job/held-work.ts';
import type { Delivered, Offered } from '../job/stages.ts';
import { requireDeliverable } from '../job/write-back.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import type { Deliverer } from './deliverer.ts';
import { withLockFiles } from './lock-files.ts';
import { pushedByOwnStep } from './own-steps.ts';
import { openTodoPull } from './todo-pull.ts';
import { copyToUser } from './user-clone.ts';

interface Merged {
  commit: string;
  /** The first work that conflicts, with the files, and what was to follow it. */
  conflict?: { commit: string; files: string[] };
  missing: Prerequisite[];
}

/** Merges finished work into a commit, as far as that goes without a conflict. No ref moves. */
async function withWork(served: ServedGoal, start: string, needed: Prerequisite[]): Promise<Merged> {
  const { repo } = served.session;
  const [next, ...rest] = await missingFrom(repo, start, needed);
  const other = next?.commits[0];
  if (!next || !other) return { commit: start, missing: [] };
  const { branches } = served.run;
  if (!(await branches.fetch(other, next.branch)) && !(await branches.fetch(other, undefined)))
    throw new LoopxError('code_missing', `The remote no longer has the finished work of "${next.todo}".`);
  if (await repo.git.contains(other, start)) return withWork(served, other, rest);
  const { tree, conflicts } = await withLockFiles(served, await mergeTrees(repo.git, start, other));
  if (conflicts.length) return { commit: start, conflict: { commit: other, files: conflicts }, missing: rest };
  const message = `Merge the work of ${next.todo}\n`;
  return withWork(served, await ownCommit(served, { tree, parents: [start, other], message }), rest);
}

export async function defaultTip({ run }: ServedGoal): Promise<{ branch: string; tip: string }> {
  await run.branches.look(['main', 'master']);
  const branch = run.branches.defaultBranch ?? ['main', 'master'].find((name) => run.branches.tip(name));
  const tip = branch && (await run.branches.freshTip(branch));
  if (branch && tip) return { branch, tip };
  throw new LoopxError('no_commits', 'The remote has no commit to start from.', { next: ['git push -u origin HEAD'] });
}

async function pushCommit({ job, todo, placed, work }: Offered, commit: string, branch: string): Promise<Delivered> {
  const { served } = job;
  const { run } = served;
  const from = (await run.persist(() => run.branches.freshTip(branch))) ?? null;
  // Only the branch on which unfinished work is set aside may lose a commit.
  const isAside = branch !== placed.branch;
  if (from && !isAside && !(await served.git.contains(commit, from)))
    throw new LoopxError('branch_moved', `${branch} has moved. The work is merged with it and checked again.`);
  await run.persist(() => run.branches.push([{ ref: branchRef(branch), from, to: commit }]));
  const aside = workBranchName(served.id, todo.id);
  if (branch !== aside && run.branches.tip(aside) && todo.code?.branch === aside)
    await run.branches.push([{ ref: branchRef(aside) }]).catch(() => undefined);
  return { work: { ...work, code: { branch, commit, tree: work.code.tree, pushed: true }, isAside } };
}

/** `sharedBranch` takes the finished work of every Todo that names no branch. Without one, each Todo gets its own. */
export function byPush(served: ServedGoal, sharedBranch: string | undefined): Deliverer {
  const { run, session } = served;
  const branchOf = (todo: Todo) => todo.branch ?? sharedBranch ?? workBranchName(served.id, todo.id);
  const isShared = (todo: Todo) => !todo.branch && !!sharedBranch;
  /** The unfinished work that an earlier turn has pushed beside the shared branch. */
  const asideOf = (todo: Todo) =>
    isShared(todo) && todo.code?.branch === workBranchName(served.id, todo.id) ? todo.code : undefined;
  /** Only what the remote has counts. Work for the user's tree is kept under that name too, with their uncommitted files. */
  async function fetchAside(todo: Todo) {
    const { commit, branch } = asideOf(todo) ?? {};
    const tip = branch && (await run.branches.freshTip(branch));
    return commit && tip && (await served.git.contains(tip, commit)) ? commit : undefined;
  }
  return {
    async goalCode({ turn }) {
      const needed = await session.peek((tx) => prerequisitesIn(session.goal(tx), tx.allFinished(session.goal(tx))));
      const sharedTip = sharedBranch && (await run.branches.freshTip(sharedBranch));
      const { branch, tip } = sharedTip ? { branch: sharedBranch, tip: sharedTip } : await defaultTip(served);
      const { commit, conflict } = await withWork(served, tip, needed);
      if (conflict && turn.kind === 'audit')
        throw new LoopxError(
          'merge_conflict',
          `The finished Todos conflict in ${listed(conflict.files, 20)}. Merge their branches into ${branch}, so that they can be audited together.`,
        );
      // The closing Gate names this commit in a command for the person.
      if (turn.kind === 'audit') await copyToUser(run, commit);
      const tree = await treeOf(served.git, commit);
      return { commit, code: { branch: commit === tip ? branch : undefined, commit, tree } };
    },

    async start(_, todo) {
      const branch = branchOf(todo);
      const own = await run.branches.freshTip(branch);
      const awaitedRepair = branch !== sharedBranch && hasMetFailingTip(todo);
      const needsBase = todo.repair?.kind === 'conflict' || awaitedRepair;
      const base = !own || needsBase ? await defaultTip(served) : undefined;
      // Held work goes on from the very commit that it was made on, so that a conflict that it resolved stays resolved.
      const held = heldWork(served, todo)?.commit;
      const heldOn = held && (await served.git.maybe(['rev-parse', '-q', '--verify', `${held}^`]));
      const isCurrent = heldOn && (!own || (await served.git.contains(heldOn, own)));
      const needed = [
        ...(base && needsBase ? [{ todo: base.branch, commits: [base.tip], branch: base.branch }] : []),
        ...(await session.peek((tx) => [
          ...(base && awaitedRepair ? finishedRepairs(tx, session.goal(tx), base.tip) : []),
          ...prerequisitesOf(tx, session.goal(tx), todo),
        ])),
      ];
      const { commit, conflict, missing } = await withWork(
        served,
        isCurrent ? heldOn : (own ?? base?.tip ?? ''),
        needed,
      );
      const earlier = (await earlierWork(served, todo)) ?? (await fetchAside(todo));
      return {
        parents: conflict ? [commit, conflict.commit] : [commit],
        earlier: earlier && !(await served.git.contains(commit, earlier)) ? earlier : undefined,
        isEarlierWorkLost: !!todo.code && !earlier,
        changedBefore: todo.changed_files,
        missing,
        branch,
      };
    },

    async commonStart(_, todo, { parents: [id] }) {
      const branch = branchOf(todo) === sharedBranch ? sharedBranch : (await defaultTip(served)).branch;
      const tip = await run.branches.freshTip(branch);
      return tip && (await served.git.contains(tip, id)) ? { branch, id, hasMoved: tip !== id } : undefined;
    },

    // Work that an earlier turn has set aside on the remote stays on record, so that another machine goes on from it.
    keptCode(_, todo, placed, { tree }) {
      const { branch, commit } = asideOf(todo) ?? { branch: placed.branch, commit: placed.parents[0] };
      return { branch, commit, tree };
    },

    isFinal: isShared,

    keep: async (_, conclusion) => conclusion,

    async deliver(offered, { wouldComplete }) {
      const { todo, placed, captured, work } = offered;
      const commit = captured.commit ?? (todo.code && placed.parents[0]);
      if (!commit) return { work };
      await requireDeliverable(offered.job);
      const branch = isShared(todo) && !wouldComplete ? workBranchName(served.id, todo.id) : branchOf(todo);
      const hasOwnStep = !!served.steps.publish?.run;
      const delivered = hasOwnStep ? await pushedByOwnStep(offered) : await pushCommit(offered, commit, branch);
      forgetHeldWork(served, todo);
      if (!wouldComplete || isShared(todo) || hasOwnStep) return delivered;
      const base = (await defaultTip(served)).branch;
      return { ...delivered, pr: branch === base ? undefined : await openTodoPull(offered, { branch, base }) };
    },
  };
}
