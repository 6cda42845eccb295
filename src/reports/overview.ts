import { status } from '../app/goal/status.ts';
import type { Session } from '../app/session/session.ts';
import { receiptsUpTo } from '../app/state/past.ts';
import type { Draft } from '../core/draft.ts';
import { isCurrent } from '../core/evidence.ts';
import { Frontier } from '../core/frontier.ts';
import { byAge, type Code, type EvidenceRef, type Receipt, type Todo } from '../core/model.ts';
import type { GoalStatus } from '../core/status.ts';
import { todoView } from '../core/todo/view.ts';
import { asksOf } from '../core/wait/inbox.ts';
import { readWorkTree } from '../git/worktree.ts';
import { timelineOf } from './timeline.ts';

/** The timeline goes back this many transitions, so that a board costs what is open and not what is past. */
const TRANSITIONS = 2000;

/** Everything that the board shows. */
export async function overview(session: Session) {
  const { goals, ...reply } = await status(session);
  const [receipts, code] = await Promise.all([
    receiptsUpTo(session, reply.revision, TRANSITIONS),
    readWorkTree(session.repo),
  ]);
  return session.with({ clock: () => reply.now }).view(reply.revision, (tx) => ({
    ...reply,
    asks: asksOf(tx, goals),
    goals: goals.map((goal) => ({ ...goal, detail: detailOf(tx, goal, receipts, code) })),
  }));
}

function detailOf(tx: Draft, { goal_id }: GoalStatus, receipts: Receipt[], code: Code) {
  const g = tx.state.goals.get(goal_id);
  if (!g) return undefined;
  const frontier = new Frontier(g, tx.now);
  const live = [...g.todos.values()].sort((a, b) => a.priority - b.priority || byAge(a, b));
  const recent = g.progress.recent.toReversed().flatMap(({ id }) => tx.finished(g, id) ?? []);
  const own = receipts.filter(({ goal }) => goal === goal_id);
  // A Todo's pointer leaves out the PR. Evidence from CI is the kind that names a commit and no tree.
  const isFresh = (todo: Todo, ref: EvidenceRef) =>
    isCurrent(g, { ...ref, by: '', at: '', pr: ref.commit && !ref.tree ? todo.pr : undefined }, code);
  return {
    /** All that are live, then the few that finished last. */
    todos: [...live, ...recent].map((todo) => ({
      ...todoView(frontier, g, todo),
      evidence: todo.evidence.map((ref) => ({ ...ref, fresh: isFresh(todo, ref) })),
    })),
    gates: [...g.gates.values()].sort(byAge),
    timeline: timelineOf(tx, g, own, receipts[0]?.at),
  };
}

export type Overview = Awaited<ReturnType<typeof overview>>;
export type GoalOverview = Overview['goals'][number];
export type GoalDetail = NonNullable<GoalOverview['detail']>;
