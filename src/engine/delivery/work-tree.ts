/**
 * Delivery into the user's work tree. A turn starts from a snapshot of that tree, and its change is put there,
 * uncommitted, once it is finished. Until then it is on the Todo's work branch in the user's clone, and on no remote.
 */

import type { Session } from '../../app/session/session.ts';
import { beginClaimedWork, changesOf } from '../../app/todo/changes.ts';
import { endWork, pauseWork, workRecords } from '../../app/todo/work-record.ts';
import { LoopxError } from '../../core/errors.ts';
import { workBranchName } from '../../core/landing/standing.ts';
import type { Todo } from '../../core/model.ts';
import { listed, shellWord } from '../../core/text.ts';
import { versionsBefore } from '../../git/changes.ts';
import { applyChange, takeSnapshot } from '../../git/snapshot.ts';
import { codeOf, type WorkTreeState } from '../../git/worktree.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { forgetHeldWork, heldWork } from '../job/held-work.ts';
import { isInChat } from '../job/in-chat.ts';
import type { JobTurn } from '../job/job-turn.ts';
import type { Offered } from '../job/stages.ts';
import { requireDeliverable } from '../job/write-back.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import type { Deliverer } from './deliverer.ts';
import { runPublishStep } from './own-steps.ts';
import { commitOfSnapshot, copyFromUser, copyToUser } from './user-clone.ts';

/** Has the Todo answer for edits that a plan turn or a dropped Todo left in the user's tree, and for no later ones. */
async function settleRecords(user: Session, goal_id: string, { id }: Todo, agent: string) {
  if (workRecords(user.repo, goal_id).some(({ todo }) => todo !== id)) {
    const revision = await user.store.head({ offline: true });
    await beginClaimedWork(user, { goal_id, revision }, { todo: id, agent });
  }
  await pauseWork(user.repo, goal_id, id);
}

/** What was done on the Todo in the user's tree itself: in a chat, or by a delivery that was then sent back. */
async function changedInPlace(user: Session, goalId: string, todo: Todo, seen: WorkTreeState) {
  if (!todo.changed_files && workRecords(user.repo, goalId).length === 0) return undefined;
  return (await changesOf(user, goalId, todo, { seen, infer: false })).record;
}

/** The next turn gets past a newer edit. Any other obstacle, such as an ignored file, stays until a person moves it. */
async function notApplied({ repo }: Session, { placed, captured }: Offered, branch: string, obstacle: string) {
  const hints = { next: [`git show ${shellWord(branch)}`] };
  const { tree } = await takeSnapshot(repo);
  if (tree === placed.snapshot?.tree)
    return new LoopxError(
      'unwritable_file',
      `The finished work cannot be put into your work tree (${obstacle}), so it is kept on the branch ${branch}. Move what is in the way, and the next turn delivers it.`,
      hints,
    );
  const changedIn = async (to: string) => (await versionsBefore(repo.git, placed.base, to)).map(({ path }) => path);
  const edited = new Set(await changedIn(tree));
  const inBoth = (await changedIn(captured.tree)).filter((path) => edited.has(path));
  return new LoopxError(
    'newer_edit',
    `The finished work would overwrite a newer edit in your work tree (${listed(inBoth) || obstacle}), so it is kept on the branch ${branch}. The next turn merges the two.`,
    hints,
  );
}

/** The turns whose work has gone into the user's tree. */
const delivered = new WeakSet<JobTurn>();

/** Where the Todo's branch in the user's clone stood when each turn began. */
const tipAtStart = new WeakMap<JobTurn, string | undefined>();

export function toWorkTree(served: ServedGoal, user: Session): Deliverer {
  const { run, id } = served;
  const branchOf = (todo: Todo) => workBranchName(id, todo.id);

  const tipOf = (todo: Todo) => user.repo.git.maybe(['rev-parse', '-q', '--verify', branchRef(branchOf(todo))]);

  /** Gives the commit once the private clone has it, and nothing if neither clone does. */
  async function fetched(commit: string | undefined): Promise<string | undefined> {
    if (!commit || (await served.git.has(commit))) return commit;
    return (await user.repo.git.has(commit)) ? copyFromUser(run, commit).then(() => commit) : undefined;
  }

  /** The commit to go on from, and the snapshot on which loopx last kept work. A person's commit on the branch counts. */
  async function earlierWork(job: JobTurn, todo: Todo) {
    const recorded = todo.code?.branch === branchOf(todo) ? todo.code.commit : undefined;
    const [kept, tip] = await Promise.all([fetched(heldWork(served, todo)?.commit ?? recorded), tipOf(todo)]);
    tipAtStart.set(job, tip);
    const byHand = recorded && tip !== recorded ? await fetched(tip) : undefined;
    return { earlier: byHand ?? kept, lastSnapshot: kept && (await served.git.text(['rev-parse', `${kept}^`])) };
  }

  async function dropKeptWork(todo: Todo) {
    forgetHeldWork(served, todo);
    if (todo.code?.branch !== branchOf(todo)) return;
    // A person may have added a commit of their own.
    if ((await tipOf(todo)) === todo.code.commit) await user.repo.git.run(['branch', '--quiet', '-D', branchOf(todo)]);
  }

  return {
    async goalCode() {
      const snapshot = await takeSnapshot(user.repo);
      const { seen, largeFiles } = snapshot;
      return { commit: await commitOfSnapshot(run, snapshot), code: codeOf(seen), largeFiles };
    },

    async start(job, todo) {
      await settleRecords(user, id, todo, job.agentId);
      const [snapshot, { earlier, lastSnapshot }] = await Promise.all([
        takeSnapshot(user.repo),
        earlierWork(job, todo),
      ]);
      const { seen, largeFiles } = snapshot;
      const record = await changedInPlace(user, id, todo, seen);
      return {
        // With the last snapshot as a parent, a merge with the earlier work brings in only what the person has changed.
        parents: [await commitOfSnapshot(run, snapshot, lastSnapshot)],
        earlier,
        isEarlierWorkLost: todo.code?.branch === branchOf(todo) && !earlier,
        changedBefore: record?.before,
        unjudged: record?.unjudged,
        branch: seen.branch,
        snapshot,
        largeFiles,
      };
    },

    commonStart: async (job, _, { snapshot, changedBefore }) =>
      snapshot && !isInChat(job) && !changedBefore?.length ? { id: snapshot.tree, hasMoved: false } : undefined,

    keptCode: (job, todo, { branch, snapshot }, { commit, tree }) =>
      commit && !isInChat(job)
        ? { branch: branchOf(todo), commit, tree }
        : { branch, commit: snapshot?.seen.commit, tree },

    async keep({ job, todo, captured }, conclusion) {
      if (isInChat(job) || delivered.has(job)) {
        const onWritten = async () => {
          await dropKeptWork(todo);
          await conclusion.onWritten?.();
        };
        return { ...conclusion, onWritten };
      }
      if (!captured.commit) return conclusion;
      // A commit that a person has put there during the turn stays, and the next turn goes on from it.
      const tip = await tipOf(todo);
      const mayMove = !tip || tip === tipAtStart.get(job);
      await copyToUser(run, captured.commit, mayMove ? branchRef(branchOf(todo)) : undefined);
      return conclusion;
    },

    async deliver(offered, { wouldComplete }) {
      const { job, todo, placed, captured, work } = offered;
      if (served.steps.publish?.run && captured.commit) {
        // Only a chat's work gets this far with such a fault, since it is in the user's tree already.
        if (captured.unpushable) throw new LoopxError(captured.unpushable.code, captured.unpushable.message);
        await runPublishStep(offered);
      }
      if (!wouldComplete) return { work };
      if (captured.commit && !isInChat(job)) {
        await Promise.all([requireDeliverable(job), copyToUser(run, captured.commit)]);
        const obstacle = await applyChange(user.repo, placed.base, captured.tree);
        if (obstacle) throw await notApplied(user, offered, branchOf(todo), obstacle);
      }
      delivered.add(job);
      const code = { branch: placed.branch, commit: placed.snapshot?.seen.commit, tree: captured.tree };
      const record = { todo: todo.id, base: code, before: [], unjudged: [], replaces: [] };
      endWork(user.repo, id, record, { isComplete: true });
      return { work: { ...work, code } };
    },
  };
}
