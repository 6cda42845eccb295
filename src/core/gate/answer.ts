import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { recordEvidence } from '../evidence.ts';
import { pauseGoal, setStatus } from '../goal/status.ts';
import { typedId } from '../ids.ts';
import { raisedBudget } from '../limits/usage.ts';
import type { GateOrigin } from '../model.ts';
import { type Answer, type Gate, type GoalState, lastOrder, unique } from '../model.ts';
import { requirePerson } from '../people.ts';
import { requestReplan } from '../replan.ts';
import { rejectedInWords } from '../stored-marks.ts';
import { clip, oneLine, shellWord } from '../text.ts';
import { dropTodo } from '../todo/retire.ts';
import { coveredTodos, inScope, isRejected, redirects } from './blocking.ts';
import { requireOpen, withdrawGate } from './open.ts';

export const choicesOf = (gate: Gate) => [...(gate.options.length ? gate.options : ['approve']), 'reject'];

export const answerCommands = (g: GoalState, gate: Gate) =>
  choicesOf(gate).map((choice) => `loopx gate answer ${gate.id} ${shellWord(choice)} --goal-id ${g.goal.id}`);

export type AnswerInput = Pick<Answer, 'choice' | 'note' | 'via' | 'comment_id' | 'url'>;

export const INSTEAD_HINT =
  'To have something else done, reject with a note such as "Do X instead". With the word "instead", you are not asked again.';

/** Whether a rejection leads to a replan that the person's note can steer. */
export const takesInstead = (gate: Gate) => gate.kind === 'user_gate' && !gate.origin;

/** The answer of the person who acts in this draft. A channel that knows roles checks the authority first. */
export function answerFrom(tx: Draft, g: GoalState, gate: Gate, input: AnswerInput): Answer {
  requirePerson(tx, `answer Gate "${gate.id}"`);
  if (input.via !== 'github' && tx.state.settings.github?.answers === 'github-only') {
    throw refused(
      'github_only',
      `This repository takes answers only as GitHub comments${gate.delivery.url ? `: ${gate.delivery.url}` : ''}.`,
      `loopx gate show ${gate.id}`,
    );
  }
  const choice = choicesOf(gate).find((each) => typedId(each) === typedId(input.choice));
  if (!choice) {
    throw invalid(
      'invalid_answer',
      `"${clip(input.choice, 80)}" does not answer Gate "${gate.id}". The answers are ${choicesOf(gate).join(', ')}.`,
      ...answerCommands(g, gate),
    );
  }
  const note = input.note?.trim() || undefined;
  return { ...input, choice, note, by: tx.actor.id, at: tx.now, revision: tx.revision, last_gate: lastOrder(g.gates) };
}

export function recordAnswer(tx: Draft, g: GoalState, gate: Gate, answer: Answer) {
  Object.assign(gate, { status: 'answered', answer });
  const summary = `${answer.by} answered Gate ${gate.id}: ${answer.choice}`;
  const [first] = gate.blocks.flatMap((id) => g.todos.get(id) ?? []);
  recordEvidence(tx, g, { tier: 'validated', kind: 'answer', summary, url: answer.url }, first);
  if (!redirects(gate)) return;
  // The Todos that are in the scope now are listed by id, so they stay blocked, and a later Todo in that scope does
  // not.
  const scoped = [...g.todos.values()].filter((todo) => inScope(gate, todo));
  gate.blocks = unique([...gate.blocks, ...scoped.map(({ id }) => id)]);
}

export function answerGate(tx: Draft, g: GoalState, gate: Gate, input: AnswerInput) {
  requirePerson(tx, `answer Gate "${gate.id}"`);
  requireOpen(gate);
  const answer = answerFrom(tx, g, gate, input);
  tx.emit(g, 'gate_answered', { gate: gate.id, choice: answer.choice });
  recordAnswer(tx, g, gate, answer);
  applyAnswer(tx, g, gate);
}

export function withdrawByPerson(tx: Draft, g: GoalState, gate: Gate) {
  requirePerson(tx, `withdraw Gate "${gate.id}"`);
  requireOpen(gate);
  withdrawGate(tx, g, gate);
  restartCounts(g, gate);
}

/** Once a person has looked at stuck work, its counts start again. */
function restartCounts(g: GoalState, gate: Gate) {
  const kind = gate.origin?.kind;
  if (kind === 'stuck' || kind === 'turns')
    for (const todo of coveredTodos(g, gate)) Object.assign(todo, { strikes: undefined, turns: undefined });
  if (kind === 'audit') g.progress.failed_audits = undefined;
}

/** Rejecting one of these questions pauses the Goal and calls no replan, since each asks whether to go on at all. */
const PAUSE_ON_REJECTION: (GateOrigin['kind'] | undefined)[] = [
  'budget',
  'unmetered',
  'audit',
  'start',
  'landing',
  'runner',
  'dispatch',
];

export const rejectionReason = (gate: Gate) => `${rejectedInWords(gate)}: ${oneLine(gate.question, 120)}`;

/** What an answer sets in motion. */
export function applyAnswer(tx: Draft, g: GoalState, gate: Gate) {
  const { kind, key } = gate.origin ?? {};
  restartCounts(g, gate);
  if (kind === 'stop') {
    if (!isRejected(gate) && g.goal.status === 'paused') setStatus(tx, g, 'active');
  } else if (
    isRejected(gate) &&
    (PAUSE_ON_REJECTION.includes(kind) || (kind === 'empty_replan' && key === 'audit')) &&
    !gate.blocks_lane
  ) {
    pauseGoal(tx, g, rejectedInWords(gate));
  } else if (kind === 'budget') {
    g.goal.budget_usd = raisedBudget(g);
  } else if (isRejected(gate)) {
    requestReplan(tx, g, rejectionReason(gate));
  } else if (kind === 'empty_replan') {
    requestReplan(tx, g, `Gate "${gate.id}" was answered`);
  } else if (kind && gate.answer?.choice === 'drop') {
    for (const todo of coveredTodos(g, gate)) dropTodo(tx, g, todo, `answer to Gate "${gate.id}"`);
    const pull = g.pulls.get(key?.match(/^pr:(\d+)/)?.[1] ?? '');
    if (pull) pull.dismissed = true;
  }
}
