/** Correcting an answer: the old one stays on record, and the work that rested on it is looked at again. */

import type { Draft } from '../draft.ts';
import { setStatus } from '../goal/status.ts';
import type { Answer, Gate, GoalState, Todo } from '../model.ts';
import { unique } from '../model.ts';
import { takeRefusedChange } from '../proof/check-change.ts';
import { outdatePlanning, requestReplan, takeBackReplan } from '../replan.ts';
import { quotedIds } from '../text.ts';
import { reached } from '../time.ts';
import { builtOn } from '../todo/find.ts';
import { addNote } from '../todo/note.ts';
import { reopenTodo } from '../todo/retire.ts';
import { fenceTurns } from '../turn/open.ts';
import type { AnswerInput } from './answer.ts';
import { answerFrom, answerGate, applyAnswer, recordAnswer } from './answer.ts';
import { openQuestion } from './ask.ts';
import { coversTodo } from './blocking.ts';
import { withdrawGate } from './open.ts';
import { isRejected, redirects } from './rejection.ts';

/** Whether an agent has worked on a Todo, and may have done so after the answer. */
const workedOnSince = (todo: Todo, { at }: Answer) =>
  todo.status === 'done'
    ? reached(at, todo.finished_at ?? at)
    : todo.status === 'in_review' || (todo.status === 'open' && !!(todo.claim || todo.code));

/** The Todos that a Gate names, and those that have taken their place. */
function namedBy(gate: Gate, all: Todo[]): Todo[] {
  const ids = new Set(all.filter((todo) => coversTodo({ ...gate, blocks_goal: false }, todo)).map(({ id }) => id));
  const successors = new Map(all.map(({ id, successor }) => [id, successor]));
  for (const id of ids) ids.add(successors.get(id) ?? id);
  return all.filter(({ id }) => ids.has(id));
}

function lookAgain(tx: Draft, g: GoalState, todo: Todo, text: string) {
  if (todo.status !== 'open') reopenTodo(tx, g, todo);
  else fenceTurns(g, todo, 'a person has corrected an answer that it rests on');
  addNote(tx, g, todo, takeRefusedChange(g, todo) ?? text);
}

/** Sends the work that rested on the old answer back to an agent, and returns its ids. */
function revisitWork(tx: Draft, g: GoalState, gate: Gate, old: Answer): string[] {
  const all = tx.allTodos(g);
  const corrected = `The answer to Gate "${gate.id}" was corrected`;
  const named = namedBy(gate, all);
  if (gate.origin) {
    // loopx's own questions decide whether work goes on, and not what is built.
    const dropped = old.choice === 'drop' && gate.answer?.choice !== 'drop' ? named : [];
    const back = dropped.filter(({ status }) => status === 'dropped');
    for (const todo of back) lookAgain(tx, g, todo, `${corrected}, so this is no longer dropped.`);
    return back.map(({ id }) => id);
  }
  const isOnTodos = named.length > 0 && !gate.blocks_goal;
  const direct = (isOnTodos ? named : all).filter((todo) => workedOnSince(todo, old));
  const later = builtOn(direct, all).filter((todo) => workedOnSince(todo, old));
  const ids = (todos: Todo[]) => todos.map(({ id }) => id);
  const also = later.length ? ` ${quotedIds(ids(later), 20)} built on it: check that work too.` : '';
  if (isOnTodos) {
    const text = `${corrected} after work on this had begun. Make the work fit the new answer.${also}`;
    for (const todo of direct) lookAgain(tx, g, todo, text);
  }
  // The plan itself rests on an answer about the whole Goal, and on a rejection that it has been changed for.
  const wasReplanned = old.choice === 'reject' && named.some(({ status }) => status === 'superseded');
  if (wasReplanned || (!isOnTodos && all.length > 0)) {
    const work = direct.length ? ` and the work on ${quotedIds(ids(direct), 20)}` : '';
    requestReplan(tx, g, `${corrected}: make the plan${work} fit the new answer`);
  }
  return unique(ids([...direct, ...later]));
}

/** Takes back the pause or the replan that a rejection called for. */
function undoRejection(tx: Draft, g: GoalState, gate: Gate) {
  takeBackReplan(g, gate);
  if (g.progress.paused_by_gate === gate.id) setStatus(tx, g, 'active');
}

/** A redirection let the successors of the rejected work go on. The plain rejection that replaces it blocks them too. */
function blockSuccessors(tx: Draft, g: GoalState, gate: Gate) {
  const successors = namedBy(gate, tx.allTodos(g)).filter(({ id }) => g.todos.has(id));
  gate.blocks = unique([...gate.blocks, ...successors.map(({ id }) => id)]);
}

/** Replaces a Gate's answer. `revisit` names the Todos that rested on the old one. An open Gate is simply answered. */
export function correctAnswer(tx: Draft, g: GoalState, gate: Gate, input: AnswerInput): { revisit: string[] } {
  const old = gate.answer;
  if (!old) {
    answerGate(tx, g, gate, input);
    return { revisit: [] };
  }
  const answer = answerFrom(tx, g, gate, input);
  if (answer.choice === old.choice && answer.note === old.note && answer.instead === old.instead)
    return { revisit: [] };
  gate.replaced = [...(gate.replaced ?? []), old];
  tx.emit(g, 'gate_corrected', { gate: gate.id, choice: answer.choice });
  recordAnswer(tx, g, gate, answer);
  if (old.choice === 'reject' && !isRejected(gate)) undoRejection(tx, g, gate);
  const revisit = revisitWork(tx, g, gate, old);
  if (old.instead && isRejected(gate) && !redirects(gate)) blockSuccessors(tx, g, gate);
  // The closing Gate says that all work is finished, which no longer holds.
  const closing = revisit.length > 0 && openQuestion(g, 'acceptance');
  if (closing) withdrawGate(tx, g, closing);
  if (isRejected(gate)) outdatePlanning(g);
  if (answer.choice !== old.choice || isRejected(gate)) applyAnswer(tx, g, gate);
  return { revisit };
}
