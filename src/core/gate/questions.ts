import type { Draft } from '../draft.ts';
import { limitQuestions } from '../limits/questions.ts';
import { byAge, type Gate, type GateOrigin, type GoalState } from '../model.ts';
import { planQuestions } from '../steering/plan-approval.ts';
import { oneLine, quotedIds } from '../text.ts';
import { after, durationMs, reached } from '../time.ts';
import { isStuckAgain } from '../turn/outcome.ts';
import { outsideWaits } from '../wait/outside.ts';
import type { Question } from './ask.ts';
import { ask, gatesAbout, openQuestion } from './ask.ts';
import { blockingGates, coveredTodos, openGates } from './blocking.ts';
import { withdrawGate } from './open.ts';
import { isRejected } from './rejection.ts';
import { stuckQuestion } from './stuck.ts';

const STRIKE_LIMIT = 6;

/** Questions of these kinds are withdrawn once the state no longer calls for them. */
const PASSING: (GateOrigin['kind'] | undefined)[] = ['wait', 'rejected', 'budget', 'unmetered', 'turns', 'plan'];

/** When a wait that began at `since` is overdue. Answering "wait" starts the clock again. */
export function dueAt(g: GoalState, key: string, since: string, impossible = false): string {
  const last = gatesAbout(g, { kind: 'wait', key }).findLast((gate) => gate.status !== 'open');
  const asked = last?.answer?.at ?? last?.withdrawn_at;
  const renewed = asked && reached(since, asked) ? asked : undefined;
  return impossible && !renewed ? since : after(renewed ?? since, durationMs(g.goal.overdue_after ?? '24h'));
}

function* wanted(tx: Draft, g: GoalState): Generator<Question> {
  yield* limitQuestions(tx, g);
  yield* planQuestions(tx, g);
  const blocking = blockingGates(g);
  for (const todo of g.todos.values()) {
    if ((todo.strikes ?? 0) < STRIKE_LIMIT && !isStuckAgain(todo)) continue;
    if (
      openGates(g).some(
        (gate) => gate.origin?.kind === 'stuck' && gate.origin.key !== todo.id && gate.blocks.includes(todo.id),
      )
    )
      continue;
    yield stuckQuestion(todo);
  }
  for (const { key, what, since, impossible, endless, todos, pr } of outsideWaits(tx, g)) {
    const due = dueAt(g, key, since, impossible);
    if (!(endless || impossible) || !reached(due, tx.now) || todos.some((todo) => blocking.of(todo).some(isRejected)))
      continue;
    const subject = todos.length ? quotedIds(todos.map((todo) => todo.id)) : 'The Goal';
    const question = `${subject} waits for ${what}, which ${impossible ? 'can no longer happen' : 'is overdue'}. Wait on, or drop it?\nAnswer "wait" to be asked again in ${g.goal.overdue_after ?? '24h'}, "drop" to give that work up, or reject to have it replanned.`;
    yield {
      question,
      pr,
      options: ['wait', 'drop'],
      blocks: todos.map((todo) => todo.id),
      opened_at: impossible ? tx.now : due,
      origin: { kind: 'wait', key },
    };
  }
  if (g.progress.replan || openQuestion(g, 'empty_replan')) return;
  // The replan is over and rejected work is still there: only a person can free it or drop it.
  for (const gate of g.gates.values()) {
    if (!isRejected(gate)) continue;
    const lastWord = (gates: Gate[]) => {
      const others = gates.filter(
        (each) => each.origin?.kind !== 'rejected' || each.origin.key !== gate.id || each.answer,
      );
      return others.every(isRejected) && others.sort(byAge).at(-1) === gate;
    };
    const blocks = coveredTodos(g, gate)
      .filter((todo) => lastWord(blocking.of(todo)))
      .map((todo) => todo.id);
    const blocks_lane = lastWord(blocking.ofAgent(gate.blocks_lane)) ? gate.blocks_lane : undefined;
    const blocks_goal = lastWord(blocking.ofGoal()) || undefined;
    if (!blocks.length && !blocks_lane && !blocks_goal) continue;
    const what = blocks_goal ? 'The Goal' : blocks.length ? quotedIds(blocks) : `Agent "${blocks_lane}"`;
    const answers = blocks.length
      ? 'Answer "proceed" to let it go on, "drop" to give it up,'
      : 'Approve to let it go on,';
    const question = `${what} is still blocked, because Gate "${gate.id}" was rejected (${oneLine(gate.question, 100)}). Should it go on after all?\n${answers} or reject to pause the Goal.`;
    const options = blocks.length ? ['proceed', 'drop'] : [];
    yield {
      question,
      options,
      blocks,
      blocks_lane,
      blocks_goal,
      authority: gate.authority,
      origin: { kind: 'rejected', key: gate.id },
    };
  }
}

/** Opens the questions that the state calls for, and withdraws those whose cause has passed. */
export function reviewQuestions(tx: Draft, g: GoalState) {
  const current = [...wanted(tx, g)].map((question) => ask(tx, g, question));
  for (const gate of openGates(g)) {
    // A Todo's strikes are forgotten when a person gives it new words.
    const passed =
      gate.origin?.kind === 'stuck'
        ? coveredTodos(g, gate).every(({ strikes }) => !strikes)
        : PASSING.includes(gate.origin?.kind) && !current.includes(gate);
    const emptied =
      gate.kind === 'user_gate' &&
      gate.blocks.length > 0 &&
      !gate.blocks_lane &&
      !gate.blocks_goal &&
      coveredTodos(g, gate).length === 0;
    if (passed || emptied) withdrawGate(tx, g, gate);
  }
}
