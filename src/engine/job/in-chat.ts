/**
 * An agent that lives in a chat can work only in the user's own tree. Its turn is like any other: it is shown the
 * job's files there, and what it leaves is carried over to the job's work tree and judged there.
 */

import { RELAY_FILE } from '../../app/session/relay.ts';
import type { Session } from '../../app/session/session.ts';
import { beginClaimedWork } from '../../app/todo/changes.ts';
import { notingEdits } from '../../app/todo/left-edits.ts';
import { pauseWork } from '../../app/todo/work-record.ts';
import { deliveryOf } from '../../core/delivery.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import { listed } from '../../core/text.ts';
import { versionsBefore } from '../../git/changes.ts';
import { commitTree } from '../../git/merge.ts';
import { applyChange, ignoredNow, takeSnapshot, treeWithVersions } from '../../git/snapshot.ts';
import { pathsBetween, readWorkTree } from '../../git/worktree.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import { requireUserClone } from '../clone/user-clone-gone.ts';
import { commitOfSnapshot, copyToUser } from '../delivery/user-clone.ts';
import { keepTaken, requireSameCheckout, returnFromEarlierTurn, withHeadAt } from './chat-head.ts';
import type { JobTurn } from './job-turn.ts';
import type { PlacedWork } from './stages.ts';

export const isInChat = ({ spec }: Pick<JobTurn, 'spec'>) => 'driver' in spec && !!spec.livesInChat;

/** Whether what the agent does is in the user's tree already, and stays there however the turn ends. */
export const staysInUserTree = (job: JobTurn) => isInChat(job) && deliveryOf(job.goal) === 'work_tree';

const notOurs = (what: string) =>
  new LoopxError(
    'work_tree_dirty',
    `${what} An agent in a chat works in this very tree, so commit, stash or ignore that, or give the chat a work tree of its own.`,
    { next: ['git status', 'git worktree add --detach ../chat'] },
  );

/** Makes the files of the user's tree those of the job's, and gives their tree. `from` is what the user's holds now. */
async function showInUserTree({ served }: JobTurn, { repo }: Session, tree: WorkTree, from: string) {
  const files = await tree.stage();
  if (files === from) return files;
  const message = 'The files that a chat is shown\n';
  await copyToUser(served.run, await commitTree(served.session.repo, { tree: files, parents: [], message }));
  const obstacle = await applyChange(repo, from, files);
  if (obstacle) throw notOurs(`A file of yours is in the way of this turn (${obstacle}).`);
  return files;
}

/** Puts the user's tree back to its HEAD. After a turn without a Todo, only the files that were shown go back. */
async function takeOutOfUserTree({ served, todo }: JobTurn, { repo }: Session, shown: string, left: string) {
  const { committed = left } = await readWorkTree(repo);
  const edits = todo ? [] : await versionsBefore(repo.git, left, shown);
  const obstacle = await applyChange(repo, left, await treeWithVersions(repo, committed, edits));
  if (obstacle) served.run.notice(`The turn's files could not be taken out of your work tree: ${obstacle}`);
}

/** Has the user's tree remember whose edits these are, as it does for a chat with no runner. */
async function asWorkOf<T>({ served, todo, agentId }: JobTurn, user: Session, work: () => Promise<T>): Promise<T> {
  if (!todo) return notingEdits(user, served.id, agentId, work);
  const revision = await user.store.head({ offline: true });
  await beginClaimedWork(user, { goal_id: served.id, revision }, { todo: todo.id, agent: agentId });
  return work().finally(() => pauseWork(user.repo, served.id, todo.id));
}

/** A work tree, and what its turn started from. */
export type Workplace = Pick<PlacedWork, 'tree' | 'parents' | 'earlier' | 'snapshot'>;

/** The agent may have edited the config too. A check must run as it is pinned now, which may take a new work tree. */
async function carryOver({ served, treeName, todo }: JobTurn, place: Workplace, left: string) {
  if (todo) await served.reloadConfig().catch((error: unknown) => served.run.notice(messageOf(error)));
  const tree = served.tree(treeName);
  if (tree !== place.tree) await tree.checkOut(place.parents[0]);
  await tree.takeFilesOf(left);
  place.tree = tree;
}

/** Runs `agent` in the user's tree. Afterwards `place.tree` holds the files that it left. */
export async function workInChat<T>(
  job: JobTurn,
  user: Session,
  place: Workplace,
  mailbox: string,
  agent: () => Promise<T>,
): Promise<T> {
  const { run, git, id } = job.served;
  const { repo, local } = user;
  const [start] = place.parents;
  const staysInTree = staysInUserTree(job);
  await returnFromEarlierTurn(user, (text) => run.notice(text));
  const seen = staysInTree ? undefined : await readWorkTree(repo);
  const uncommitted = seen ? await pathsBetween(repo, seen.committed, seen.tree) : [];
  if (uncommitted.length)
    throw notOurs(
      `A change to ${listed(uncommitted)} is not committed. It may be yours, or that of a turn that was killed.`,
    );
  const wasIgnored = await ignoredNow(repo);

  const takeTurn = async () => {
    // The start also holds what `before_turn` has changed, and the user's tree does not yet.
    const from = (seen ?? place.snapshot)?.tree ?? (await git.text(['rev-parse', `${start}^{tree}`]));
    const shown = await showInUserTree(job, user, place.tree, from);
    // The agent's own commands must know of this turn, which was written from the private clone.
    await user.store.head().catch(() => undefined);
    const head = place.earlier ?? start;
    const movesHead = seen && seen.commit !== head;
    if (movesHead) await copyToUser(run, head);
    local.write(RELAY_FILE, { goal: id, agent: job.agentId, folder: mailbox, pid: process.pid });
    try {
      return await (movesHead ? withHeadAt(run, user, { seen, at: head }, agent) : agent());
    } finally {
      requireUserClone(user);
      local.write(RELAY_FILE, null);
      if (seen) await requireSameCheckout(repo.git, { seen, at: head });
      const snapshot = await takeSnapshot(repo, { isLeftOut: wasIgnored, storesLargeFiles: !staysInTree });
      const commit = await commitOfSnapshot(run, snapshot);
      if (!staysInTree) {
        if (snapshot.tree !== shown) await keepTaken(repo.git, commit);
        await takeOutOfUserTree(job, user, shown, snapshot.tree);
      }
      await carryOver(job, place, commit);
    }
  };
  return staysInTree ? asWorkOf(job, user, takeTurn) : takeTurn();
}
