import type { Draft } from '../draft.ts';
import { derivedId } from '../ids.ts';
import type { Gate, GateOrigin, GoalState, Todo } from '../model.ts';
import { byAge } from '../model.ts';
import { oneLine, quotedIds } from '../text.ts';
import { openGates } from './blocking.ts';
import { putGate } from './open.ts';

/** A Gate that loopx opens by itself, so that no loop spins and no wait lasts for ever. */
export type Question = Pick<Gate, 'question'> & Partial<Gate> & { origin: GateOrigin };

export const gatesAbout = (g: GoalState, { kind, key }: GateOrigin) =>
  [...g.gates.values()].filter(({ origin }) => origin?.kind === kind && origin.key === key).sort(byAge);

/** Asks, unless that question is open. The id is derived, so that a read and the write after it agree on it. */
export function ask(tx: Draft, g: GoalState, question: Question): Gate {
  const earlier = gatesAbout(g, question.origin);
  const open = earlier.find((gate) => gate.status === 'open');
  const id = derivedId('g', `${g.goal.id} ${question.origin.kind} ${question.origin.key} ${earlier.length}`);
  return open ?? putGate(tx, g, { id, opened_by: 'loopx', ...question });
}

export function askAboutDropped(tx: Draft, g: GoalState, dropped: Todo) {
  const blocks = [...g.todos.values()].filter((todo) => todo.depends_on.includes(dropped.id)).map((todo) => todo.id);
  if (blocks.length === 0) return;
  const question = `"${dropped.id}" (${oneLine(dropped.title, 100)}) was dropped. Should ${quotedIds(blocks)} go on without it?\nAnswer "proceed" to let that work go on, "drop" to give it up too, or reject to have it replanned.`;
  ask(tx, g, { question, blocks, options: ['proceed', 'drop'], origin: { kind: 'dropped', key: dropped.id } });
}

/** The open Gate that loopx itself opened for one of these reasons. */
export const openQuestion = (g: GoalState, ...kinds: GateOrigin['kind'][]) =>
  openGates(g).find(({ origin }) => origin && kinds.includes(origin.kind));

/** The open question, if any, until whose answer no new turn starts. Turns that are running go on. */
export const questionHoldingTurns = (g: GoalState) => openQuestion(g, 'budget', 'unmetered', 'start');
