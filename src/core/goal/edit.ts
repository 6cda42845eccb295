import { namedChecks } from '../checks.ts';
import { conditionOrProse, isCondition } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { chosenId } from '../ids.ts';
import { type Budget, DEFAULT_CEILING_USD, setBudget, spendingLimitOf } from '../limits/ceiling.ts';
import { maxTurnsOf } from '../limits/max-turns.ts';
import {
  type AcceptanceItem,
  emptyGoalState,
  type Goal,
  type GoalPlan,
  type GoalState,
  given,
  same,
} from '../model.ts';
import { byAgent, requirePerson } from '../people.ts';
import { DEFAULT_QUOTA, setQuota } from '../quota.ts';
import { noteConsequence, plansForMaintainer, requirePersonOrRequest } from '../steering/requests.ts';
import { oneLine, required } from '../text.ts';
import { parseDuration } from '../time.ts';
import { notePlanChange } from '../turn/open.ts';

/** How far the code of a Todo must get, from least to most. */
const DONE_WHEN = ['validated', 'pushed', 'merged'];

export const lowersDoneWhen = (old: Goal['done_when'], now: Goal['done_when']) =>
  DONE_WHEN.indexOf(now) < DONE_WHEN.indexOf(old);

/** No limit at all is higher than any. */
export const raisesLimit = (old: number | undefined, now: number | undefined) =>
  old !== undefined && (now === undefined || now > old);

/** Once `into` exists, finished Todos are on it and nowhere else, so it stays. Work reaches it by being pushed. */
function setInto(tx: Draft, { goal, progress }: GoalState, into: string) {
  if (into === goal.into) return;
  if (progress.tip) {
    const message = `The work of Goal "${goal.id}" gathers on ${goal.into} already, and cannot move to ${into}.`;
    throw refused('into_fixed', message, `loopx run --goal-id ${goal.id}`);
  }
  if (byAgent(tx.actor)) requirePerson(tx, 'choose the branch on which work lands');
  Object.assign(goal, { into, done_when: 'pushed' });
}

/** The audit tries the objective itself, so a runner's agent cannot reword it. Planners often restate it, which is no fault. */
function setObjective(tx: Draft, { goal, agents }: GoalState, objective: string) {
  if (tx.actor.kind !== 'agent' || !agents.get(tx.actor.id)?.turn?.runner) goal.objective = objective;
  else if (objective !== goal.objective) tx.warnings.push('The objective stays in the words that it was given in.');
}

/**
 * Adds a bare Goal; `editGoal` sets the rest. A person's quota is set here, since `editGoal` would take it for a raise
 * of the default one, which needs confirming.
 */
export function createGoal(tx: Draft, input: GoalPlan): GoalState {
  const id = input.id === undefined ? tx.newId('goal', (each) => tx.state.goals.has(each)) : chosenId(input.id);
  const objective = required(input.objective, `The objective of the new Goal "${id}"`);
  const chosen = byAgent(tx.actor)
    ? {}
    : given({ slots: input.quota?.slots, window: input.quota?.window && parseDuration(input.quota.window) });
  const quota = { ...DEFAULT_QUOTA, ...chosen };
  const g = emptyGoalState({
    id,
    status: 'active',
    objective,
    acceptance: [],
    checks: [],
    done_when: 'validated',
    quota,
    ceiling_usd: input.budget_usd === undefined ? DEFAULT_CEILING_USD : undefined,
    created_at: tx.now,
  });
  tx.state.goals.set(id, g);
  tx.emit(g, 'goal_created', { objective });
  return g;
}

export type GoalEdit = Omit<GoalPlan, 'budget_usd'> & { budget_usd?: Budget };

/** Sets the plan fields that are given. Returns whether anything changed. */
export function editGoal(tx: Draft, g: GoalState, input: GoalEdit): boolean {
  const { goal } = g;
  const old = { ...goal };
  if (input.objective !== undefined) setObjective(tx, g, required(input.objective, 'The objective'));
  if (input.acceptance) goal.acceptance = input.acceptance.map((item) => acceptanceItem(tx, g, item));
  if (input.assumptions) {
    const assumptions = input.assumptions.map((text) => text.trim()).filter(Boolean);
    goal.assumptions = assumptions.length ? assumptions : undefined;
  }
  if (input.stop_condition !== undefined) goal.stop_condition = conditionOrProse(tx, g, input.stop_condition);
  if (input.checks) goal.checks = namedChecks(tx, g, input.checks.filter(Boolean));
  if (input.done_when) goal.done_when = input.done_when;
  if (input.into) setInto(tx, g, input.into);
  if (input.budget_usd !== undefined) setBudget(goal, input.budget_usd);
  if (input.max_turns !== undefined) goal.max_turns = input.max_turns;
  if (input.stall) goal.stall = parseDuration(input.stall);
  if (input.overdue_after) goal.overdue_after = parseDuration(input.overdue_after);
  if (input.card) goal.card = { ...goal.card, ...given(input.card) };
  if (input.quota) setQuota(tx, g, input.quota);
  guardLoosening(tx, old, g);
  const removed = itemsOnlyIn(old, goal);
  for (const text of removed)
    requirePersonOrRequest(tx, g, `remove or change the acceptance item "${oneLine(text, 60)}"`);
  noteConsequence(tx, g, 'acceptance_removed', removed);
  noteConsequence(tx, g, 'acceptance_added', itemsOnlyIn(goal, old));
  if (!same(old.acceptance, goal.acceptance)) goal.acceptance_by_agent = byAgent(tx.actor) || undefined;
  if (same(old, goal)) return false;
  notePlanChange(tx, g);
  return true;
}

function acceptanceItem(tx: Draft, g: GoalState, item: string | AcceptanceItem): AcceptanceItem {
  const { text, check } = typeof item === 'string' ? { text: item, check: undefined } : item;
  // A planner that gives the whole list anew does not mean to untie an item from its check.
  const kept = !check && plansForMaintainer(tx, g) && g.goal.acceptance.find((old) => old.text === text.trim());
  if (kept) return kept;
  return { text: required(text, 'An acceptance item'), check: check && namedChecks(tx, g, [check])[0] };
}

const itemsOnlyIn = (goal: Goal, other: Goal) =>
  goal.acceptance.filter((item) => !other.acceptance.some((each) => same(each, item))).map(({ text }) => text);

function guardLoosening(tx: Draft, old: Goal, g: GoalState) {
  const { goal } = g;
  const check = old.checks.find((name) => !goal.checks.includes(name));
  if (check) requirePerson(tx, `remove the check "${check}" from the Goal`);
  if (lowersDoneWhen(old.done_when, goal.done_when) && old.into === goal.into)
    requirePerson(tx, `lower done_when to ${goal.done_when}`);
  if (raisesLimit(spendingLimitOf(old), spendingLimitOf(goal))) requirePerson(tx, 'raise the budget');
  if (raisesLimit(maxTurnsOf({ ...g, goal: old }), maxTurnsOf(g))) requirePerson(tx, 'raise max_turns');
  if (isCondition(old.stop_condition ?? '') && old.stop_condition !== goal.stop_condition)
    requirePerson(tx, 'change the stop condition');
}
