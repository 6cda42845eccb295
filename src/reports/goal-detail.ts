import type { Draft } from '../core/draft.ts';
import { isCurrent } from '../core/evidence.ts';
import { Frontier, type TodoState } from '../core/frontier.ts';
import { choicesOf } from '../core/gate/answer.ts';
import { takesInstead } from '../core/gate/rejection.ts';
import { byAge, type Code, type Evidence, type Gate, type GoalState, type Todo } from '../core/model.ts';
import { type TodoView, todoView } from '../core/todo/view.ts';
import type { Past } from './overview.ts';
import { type Timeline, timelineOf } from './timeline.ts';
import { gateVersion } from './versions.ts';

export interface BoardGate extends Gate {
  choices: string[];
  takes_instead: boolean;
  seen: string;
}

export interface BoardEvidence extends Evidence {
  fresh?: boolean;
}

/** All of one Goal that the board shows. */
export interface GoalDetail extends Pick<GoalState, 'goal' | 'progress'> {
  /** Live ones first, then the finished ones, newest first. */
  todos: TodoView[];
  /** Newest first. */
  gates: BoardGate[];
  pulls: Record<string, ReturnType<GoalState['pulls']['get']>>;
  /** Newest first. Unset when history was left unread; then `todos` has only the few that finished last. */
  evidence?: BoardEvidence[];
  timeline: Timeline;
}

const ORDER: TodoState[] = ['claimed', 'in_review', 'ready', 'blocked', 'deferred'];

const newestFinishedFirst = (a: Todo, b: Todo) =>
  (b.finished_at ?? '').localeCompare(a.finished_at ?? '') || byAge(b, a);

/** `code` is the work tree's, which evidence is compared with unless the Goal gathers its work on a branch. */
export function goalDetail(
  tx: Draft,
  g: GoalState,
  { receipts }: Past,
  { withHistory, code }: { withHistory: boolean; code?: Code },
): GoalDetail {
  const frontier = new Frontier(g, tx.now);
  const viewOf = (todo: Todo) => todoView(frontier, g, todo);
  const live = [...g.todos.values()]
    .map(viewOf)
    .sort((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state) || a.priority - b.priority || byAge(a, b));
  const finished = withHistory ? tx.allFinished(g) : g.progress.recent.flatMap(({ id }) => tx.finished(g, id) ?? []);
  const todos = [...live, ...finished.sort(newestFinishedFirst).map(viewOf)];
  const byId = new Map(todos.map((todo) => [todo.id, todo]));
  const evidenceView = (record: Evidence): BoardEvidence => {
    const todo = byId.get(record.todo ?? '');
    return { ...record, fresh: isCurrent(g, record, g.goal.into ? todo?.code : code) };
  };
  const own = receipts.filter(({ goal }) => goal === g.goal.id);
  return {
    goal: g.goal,
    progress: g.progress,
    todos,
    gates: [...g.gates.values()]
      .sort((a, b) => byAge(b, a))
      .map((gate) => ({
        ...gate,
        choices: choicesOf(gate),
        takes_instead: takesInstead(gate),
        seen: gateVersion(gate),
      })),
    pulls: Object.fromEntries(g.pulls),
    evidence: withHistory ? tx.allEvidence(g).reverse().map(evidenceView) : undefined,
    timeline: timelineOf(tx, g, own, receipts[0]?.at),
  };
}
