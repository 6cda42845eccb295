import { pinNewChecks } from './checks.ts';
import { discardFutureLeases, warnOfLongGap } from './clock.ts';
import { confirmEffects } from './condition/effects.ts';
import { markMonitors } from './condition/monitor.ts';
import type { Draft } from './draft.ts';
import { reviewQuestions } from './gate/questions.ts';
import { closeIfMerged } from './goal/close.ts';
import { stopIfConditionMet } from './goal/status.ts';
import { chargeLostTurns } from './limits/usage.ts';
import type { GoalState } from './model.ts';
import { watchPulls } from './pull/standing.ts';
import { fireVisionTriggers, resumeLapsedPlans } from './replan.ts';
import { parkWaitingWork } from './todo/claim.ts';
import { resumeDeferred } from './todo/defer.ts';
import { completeIfLanded } from './todo/done.ts';
import { countLapsedTurns } from './turn/open.ts';

/**
 * Draws every consequence of the state, the clock and what was just read back. It runs before and after each
 * command, and on the private copy of each read, so that all of them see the same Goal without an idle write.
 */
export function settle(tx: Draft) {
  for (const g of tx.state.goals.values()) if (g.goal.status !== 'closed') settleGoal(tx, g);
}

/** A chain of Conditions takes at most a round for each Todo and monitor. Rules that need more would never stop. */
const SPARE_ROUNDS = 100;

function settleGoal(tx: Draft, g: GoalState) {
  discardFutureLeases(tx, g);
  watchPulls(tx, g);
  countLapsedTurns(tx, g);
  resumeLapsedPlans(tx, g);
  chargeLostTurns(tx, g);
  // One event can meet the Condition of another rule, so the rules run again until they emit none.
  let roundsLeft = SPARE_ROUNDS + g.todos.size + g.monitors.size;
  while (tx.eventsFrom(() => drawConsequences(tx, g)).length > 0)
    if (roundsLeft-- === 0)
      throw new Error(`the rules undo each other in Goal "${g.goal.id}": ${tx.events.at(-1)?.kind}`);
  parkWaitingWork(g, tx.now);
  pinNewChecks(tx, g);
  closeIfMerged(tx, g);
}

function drawConsequences(tx: Draft, g: GoalState) {
  markMonitors(tx, g);
  confirmEffects(tx, g);
  for (const todo of g.todos.values()) if (todo.status === 'in_review') completeIfLanded(tx, g, todo);
  resumeDeferred(tx, g);
  fireVisionTriggers(tx, g);
  stopIfConditionMet(tx, g);
  if (g.goal.status === 'active') reviewQuestions(tx, g);
}

/** Runs a command's rule between two settlings. The command's own events come first, to lead the commit message. */
export function settledAround<Result>(tx: Draft, rule: (tx: Draft) => Result): Result {
  warnOfLongGap(tx);
  settle(tx);
  const earlier = tx.events.splice(0);
  const result = rule(tx);
  tx.events.push(...earlier);
  settle(tx);
  return result;
}
