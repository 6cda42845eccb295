import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { recordEvidence } from '../evidence.ts';
import { pauseGoal, setStatus } from '../goal/status.ts';
import { typedId } from '../ids.ts';
import { raisedBudget } from '../limits/usage.ts';
import type { GateOrigin } from '../model.ts';
import { type Answer, type Gate, type GoalState, lastOrder } from '../model.ts';
import { requirePerson } from '../people.ts';
import { requestReplan } from '../replan.ts';
import { clip, oneLine, shellWord } from '../text.ts';
import { dropTodo } from '../todo/retire.ts';
import { coveredTodos, isRejected } from './blocking.ts';
import { requireOpen, withdrawGate } from './open.ts';

export const choicesOf = (gate: Gate) => [...(gate.options.length ? gate.options : ['approve']), 'reject'];

export const answerCommands = (g: GoalState, gate: Gate) =>
  choicesOf(gate).map((choice) => `loopx gate answer ${gate.id} ${shellWord(choice)} --goal-id ${g.goal.id}`);

export type AnswerInput = Pick<Answer, 'choice' | 'note' | 'via' | 'comment_id' | 'url'>;

/** Records the answer of the person who acts in this draft. A channel that knows roles checks the authority first. */
export function answerGate(tx: Draft, g: GoalState, gate: Gate, input: AnswerInput) {
  requirePerson(tx, `answer Gate "${gate.id}"`);
  requireOpen(gate);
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
  gate.status = 'answered';
  gate.answer = {
    ...input,
    choice,
    note,
    by: tx.actor.id,
    at: tx.now,
    revision: tx.revision,
    last_gate: lastOrder(g.gates),
  };
  tx.emit(g, 'gate_answered', { gate: gate.id, choice });
  const summary = `${tx.actor.id} answered Gate ${gate.id}: ${choice}`;
  const [first] = gate.blocks.flatMap((id) => g.todos.get(id) ?? []);
  recordEvidence(tx, g, { tier: 'validated', summary, url: input.url }, first);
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

/** These questions ask whether to go on at all, so no other plan would answer a rejection. */
const PAUSE_ON_REJECTION: (GateOrigin['kind'] | undefined)[] = [
  'budget',
  'unmetered',
  'audit',
  'start',
  'landing',
  'runner',
];

/** What an answer sets in motion. */
function applyAnswer(tx: Draft, g: GoalState, gate: Gate) {
  const { kind, key } = gate.origin ?? {};
  restartCounts(g, gate);
  if (kind === 'stop') {
    if (!isRejected(gate) && g.goal.status === 'paused') setStatus(tx, g, 'active');
  } else if (isRejected(gate) && PAUSE_ON_REJECTION.includes(kind) && !gate.blocks_lane) {
    pauseGoal(tx, g, `Gate "${gate.id}" was rejected`);
  } else if (kind === 'budget') {
    g.goal.budget_usd = raisedBudget(g);
  } else if (isRejected(gate)) {
    requestReplan(tx, g, `Gate "${gate.id}" was rejected: ${oneLine(gate.question, 120)}`);
  } else if (kind === 'empty_replan') {
    requestReplan(tx, g, `Gate "${gate.id}" was answered`);
  } else if (kind && gate.answer?.choice === 'drop') {
    for (const todo of coveredTodos(g, gate)) dropTodo(tx, g, todo, `answer to Gate "${gate.id}"`);
    const pull = g.pulls.get(key?.match(/^pr:(\d+)/)?.[1] ?? '');
    if (pull) pull.dismissed = true;
  }
}
