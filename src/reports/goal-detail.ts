import type { Draft } from '../core/draft.ts';
import { Frontier, type TodoState } from '../core/frontier.ts';
import { choicesOf } from '../core/gate/answer.ts';
import { takesInstead } from '../core/gate/rejection.ts';
import { isAudited } from '../core/goal/verdict.ts';
import { type HandOver, handOverOf } from '../core/hand-over/hand-over.ts';
import { byAge, type Code, type Evidence, type Gate, type GoalState, type Todo } from '../core/model.ts';
import { type TodoView, todoView } from '../core/todo/view.ts';
import { failedLogName } from '../system/failed-logs.ts';
import { freshnessIn } from './freshness.ts';
import type { Past } from './overview.ts';
import { usageOf } from './run-usage.ts';
import { type Timeline, timelineOf } from './timeline.ts';
import { type PastTurn, turnsOf } from './turns.ts';
import { asksAboutPlan, gateVersion } from './versions.ts';

export interface BoardGate extends Gate {
  choices: string[];
  takes_instead: boolean;
  seen: string;
}

export interface BoardEvidence extends Evidence {
  fresh?: boolean;
  /** For a failed check: the name of its log, on the machine that ran it. */
  log?: string;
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
  /** Newest first. */
  turns: PastTurn[];
  timeline: Timeline;
  /** Set from the first audit that finds no fault. */
  hand_over?: HandOver;
}

const ORDER: TodoState[] = ['claimed', 'in_review', 'ready', 'blocked', 'deferred'];

const newestFinishedFirst = (a: Todo, b: Todo) =>
  (b.finished_at ?? '').localeCompare(a.finished_at ?? '') || byAge(b, a);

/** `code` is the work tree's, which evidence is compared with unless the Goal has a commit on offer. */
export function goalDetail(
  tx: Draft,
  g: GoalState,
  { receipts }: Past,
  { withHistory, code }: { withHistory: boolean; code?: Code },
): GoalDetail {
  const frontier = new Frontier(g, tx.now);
  const awaitsApproval = [...g.gates.values()].some(asksAboutPlan);
  const viewOf = (todo: Todo) => {
    const view = todoView(frontier, g, todo);
    const why = awaitsApproval && view.state === 'ready' ? 'starts once the plan is approved' : view.why;
    // The board lays out the parts of a failure by itself.
    return { ...view, why, notes: todo.notes };
  };
  const live = [...g.todos.values()]
    .map(viewOf)
    .sort((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state) || a.priority - b.priority || byAge(a, b));
  const finished = withHistory ? tx.allFinished(g) : g.progress.recent.flatMap(({ id }) => tx.finished(g, id) ?? []);
  const todos = [...live, ...finished.sort(newestFinishedFirst).map(viewOf)];
  const isFresh = freshnessIn(g, code);
  const evidenceView = (record: Evidence): BoardEvidence => ({
    ...record,
    fresh: isFresh(record),
    log: record.result === 'failed' && record.digest ? failedLogName(record.digest) : undefined,
  });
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
        seen: gateVersion(g, gate),
      })),
    pulls: Object.fromEntries(g.pulls),
    evidence: withHistory ? tx.allEvidence(g).reverse().map(evidenceView) : undefined,
    hand_over: isAudited(g) || g.progress.handover ? handOverOf(tx, g, usageOf(g, own)) : undefined,
    turns: turnsOf(g, own, tx.now).reverse(),
    timeline: timelineOf(tx, g, own, receipts[0]?.at),
  };
}
