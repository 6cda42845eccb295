/** The questions that end a run of turns which would otherwise go on for ever, or past the budget. */

import type { Draft } from '../draft.ts';
import type { Question } from '../gate/ask.ts';
import { ask, gatesAbout, openQuestion } from '../gate/ask.ts';
import { planFacts } from '../gate/empty-replan.ts';
import { isRejected } from '../gate/rejection.ts';
import { lastCause } from '../gate/stuck.ts';
import { itemsToTry } from '../goal/audit.ts';
import { awaitedHandover } from '../landing/standing.ts';
import type { GoalState } from '../model.ts';
import { oneLine } from '../text.ts';
import { hasWork } from '../wait/work.ts';
import { type Budget, countedUsd, spendingLimitOf } from './ceiling.ts';
import { maxTurnsOf } from './max-turns.ts';
import { dollars, isBudgetSpent, raisedBudget } from './usage.ts';

const MOST_FAILED_AUDITS = 2;

const UNMETERED = { kind: 'unmetered', key: 'budget' } as const;

/** Whether a person has yet to agree that turns of unknown cost go on under the budget. */
const needsConsentToUnmetered = (g: GoalState) =>
  g.goal.budget_usd !== undefined && !gatesAbout(g, UNMETERED).some((gate) => gate.answer && !isRejected(gate));

const unmeteredQuestion = (g: GoalState): Question => ({
  question: `The agent reports no cost, so the budget of ${dollars(g.goal.budget_usd ?? 0)} cannot stop it. Approve to go on without counting its turns, or reject to pause the Goal.`,
  origin: UNMETERED,
});

/** For an agent that is known, before it runs, to report no cost. */
export function askAboutUnmetered(tx: Draft, g: GoalState) {
  if (needsConsentToUnmetered(g)) ask(tx, g, unmeteredQuestion(g));
}

const budgetOrigin = (usd: number) => ({ kind: 'budget', key: String(usd) }) as const;

/** A budget from a command line or plan, unless a person has raised it since. So the same command can be given again. */
export const unlessRaised = <T extends Budget>(g: GoalState, usd: T | undefined) =>
  typeof usd === 'number' && gatesAbout(g, budgetOrigin(usd)).some((gate) => gate.answer && !isRejected(gate))
    ? undefined
    : usd;

function budgetQuestion(g: GoalState): Question {
  const [limit = 0, offered_usd] = [spendingLimitOf(g.goal), raisedBudget(g)];
  const isDefault = g.goal.budget_usd === undefined;
  const question = `The ${isDefault ? 'default ' : ''}budget of ${dollars(limit)} is spent (${dollars(countedUsd(g))} so far), and work remains. Approve to raise it to ${dollars(offered_usd)}, or reject to pause the Goal.`;
  const origin = isDefault ? ({ kind: 'budget', key: `default ${limit}` } as const) : budgetOrigin(limit);
  return { question, origin: { ...origin, offered_usd } };
}

/** An audit that needs an agent costs money too. */
const awaitsAuditor = (g: GoalState) =>
  g.todos.size === 0 && itemsToTry(g).length > 0 && !awaitedHandover(g) && !openQuestion(g, 'acceptance');

export function* limitQuestions(tx: Draft, g: GoalState): Generator<Question> {
  const max_turns = maxTurnsOf(g) ?? 0;
  if (isBudgetSpent(g) && (hasWork(g, tx.now) || awaitsAuditor(g))) yield budgetQuestion(g);
  const wasAsked = openQuestion(g, 'unmetered');
  if (needsConsentToUnmetered(g) && (wasAsked || (g.progress.usage?.unmetered_turns && hasWork(g, tx.now))))
    yield unmeteredQuestion(g);
  for (const todo of max_turns ? g.todos.values() : []) {
    if (todo.status !== 'open' || (todo.turns ?? 0) < max_turns) continue;
    const cause = lastCause(todo);
    const question = `Todo "${todo.id}" (${oneLine(todo.title, 100)}) has had ${todo.turns} turns, and is not done.${cause && `\n${cause}`}\nApprove to give it ${max_turns} more, with advice as a note, or reject to have it replanned.`;
    yield { question, blocks: [todo.id], origin: { kind: 'turns', key: todo.id } };
  }
}

/** Counts a failed audit, and asks in place of a further replan once that has been tried. */
export function countFailedAudit(tx: Draft, g: GoalState, why: string) {
  g.progress.failed_audits = (g.progress.failed_audits ?? 0) + 1;
  if (g.progress.failed_audits < MOST_FAILED_AUDITS) return;
  const question = `The final audit has failed ${g.progress.failed_audits} times: ${oneLine(why, 2000)}\nApprove to have it planned again, with advice as a note, or reject to pause the Goal. If you correct the acceptance first and give no note, it is audited again instead.`;
  ask(tx, g, { question, origin: { kind: 'audit', key: planFacts(g) } });
}
