import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { recordEvidence } from '../evidence.ts';
import { isForge } from '../forge.ts';
import { pauseGoal, setStatus } from '../goal/status.ts';
import { typedId } from '../ids.ts';
import { raisedBudget } from '../limits/usage.ts';
import { type Answer, type Gate, type GoalState, lastOrder, unique } from '../model.ts';
import { requirePerson } from '../people.ts';
import { replanAfterRejection, requestReplan } from '../replan.ts';
import { answerRequests, openRequests } from '../steering/requests.ts';
import { clip, shellWord } from '../text.ts';
import { dropTodos } from '../todo/retire.ts';
import { pullWaitKey } from '../wait/outside.ts';
import { coveredTodos, inScope } from './blocking.ts';
import { needsAdvice, planFacts } from './empty-replan.ts';
import { requireOpen, withdrawGate } from './open.ts';
import { isRejected, pausesOnRejection, redirects, rejectedInWords, takesInstead } from './rejection.ts';

export const choicesOf = (gate: Gate) => [...(gate.options.length ? gate.options : ['approve']), 'reject'];

export const answerCommands = (g: GoalState, gate: Gate) =>
  choicesOf(gate).map((choice) => `loopx gate answer ${gate.id} ${shellWord(choice)} --goal-id ${g.goal.id}`);

export type AnswerInput = Pick<Answer, 'choice' | 'note' | 'instead' | 'via' | 'comment_id' | 'url'>;

export const insteadCommand = (g: GoalState, id: string) =>
  `loopx gate answer ${id} reject --instead "WHAT TO DO" --goal-id ${g.goal.id}`;

/** What the person wants done in place of the rejected work, if they said so. */
function insteadOf(g: GoalState, gate: Gate, choice: string, typed: string | undefined): string | undefined {
  if (typed === undefined) return undefined;
  if (!takesInstead(gate)) {
    const earlier = gate.origin?.kind === 'rejected' && gate.origin.key;
    throw invalid(
      'invalid_answer',
      earlier
        ? `Gate "${gate.id}" asks about the rejection of Gate "${earlier}". To have something else done, correct that answer.`
        : `Gate "${gate.id}" asks only whether to go on, so nothing can be done instead.`,
      ...(earlier ? [`${insteadCommand(g, earlier)} --replace`] : answerCommands(g, gate)),
    );
  }
  const next = `${insteadCommand(g, gate.id)}${gate.answer ? ' --replace' : ''}`;
  if (choice !== 'reject') {
    const message = `Only a rejection can say what to do instead, and this answer is "${choice}". Give it a note, or reject.`;
    throw invalid('invalid_answer', message, next);
  }
  if (!typed.trim()) throw invalid('invalid_answer', 'Say what to do instead: that text is empty.', next);
  return typed.trim();
}

/** The answer of the person who acts in this draft. A channel that knows roles checks the authority first. */
export function answerFrom(tx: Draft, g: GoalState, gate: Gate, input: AnswerInput): Answer {
  requirePerson(tx, `answer Gate "${gate.id}"`);
  if (!isForge(input.via) && tx.state.settings.github?.answers === 'github-only') {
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
  if (choice === 'approve' && !note && needsAdvice(g, gate)) {
    throw invalid(
      'invalid_answer',
      `Gate "${gate.id}" has been approved before, and nothing has changed since, so it would only come back. Say what to do.`,
      `loopx gate answer ${gate.id} approve --note "WHAT TO DO" --goal-id ${g.goal.id}`,
      `loopx steer "WHAT YOU WANT" --goal-id ${g.goal.id}`,
    );
  }
  const instead = insteadOf(g, gate, choice, input.instead);
  return {
    ...input,
    choice,
    note,
    instead,
    by: tx.actor.id,
    at: tx.now,
    revision: tx.revision,
    last_gate: lastOrder(g.gates),
  };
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
  if (gate.origin?.kind === 'plan') g.goal.approve_plan = false;
}

/** Once a person has looked at stuck work, its counts start again. */
function restartCounts(g: GoalState, gate: Gate) {
  const kind = gate.origin?.kind;
  if (kind === 'stuck' || kind === 'turns')
    for (const todo of coveredTodos(g, gate)) Object.assign(todo, { strikes: undefined, turns: undefined });
  if (kind === 'audit') g.progress.failed_audits = undefined;
}

/** What an answer sets in motion. */
export function applyAnswer(tx: Draft, g: GoalState, gate: Gate) {
  const { kind, key } = gate.origin ?? {};
  restartCounts(g, gate);
  if (isRejected(gate)) {
    if (pausesOnRejection(gate)) pauseGoal(tx, g, rejectedInWords(gate), gate);
    else replanAfterRejection(tx, g, gate);
  } else if (kind === 'stop') {
    if (g.goal.status === 'paused') setStatus(tx, g, 'active');
  } else if (kind === 'budget') {
    const limit = g.goal.budget_usd === undefined ? 'ceiling_usd' : 'budget_usd';
    const old = g.goal[limit];
    if (old !== undefined) g.goal[limit] = Math.max(old, gate.origin?.offered_usd ?? raisedBudget(g));
  } else if (kind === 'plan') {
    g.goal.approve_plan = false;
  } else if (kind === 'empty_replan') {
    const passedOver = openRequests(g).filter(({ id }) => gate.origin?.requests?.includes(id));
    if (gate.answer?.note) requestReplan(tx, g, `Gate "${gate.id}" was answered`);
    else answerRequests(tx, g, passedOver, 'The plan stays as it is.');
  } else if (kind === 'audit') {
    // The audit failed on facts that a person has changed since.
    if (!gate.answer?.note && key !== planFacts(g) && !g.progress.replan?.rejected) g.progress.replan = undefined;
  } else if (kind && gate.answer?.choice === 'drop') {
    dropTodos(tx, g, coveredTodos(g, gate), `answer to Gate "${gate.id}"`);
    const pull = [...g.pulls.values()].find((each) => pullWaitKey(each) === key);
    if (pull) pull.dismissed = true;
  }
}
