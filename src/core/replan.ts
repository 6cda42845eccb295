import { isCondition, judge } from './condition/condition.ts';
import type { Draft } from './draft.ts';
import { ask, openQuestion } from './gate/ask.ts';
import { coveredTodos, openGates } from './gate/blocking.ts';
import { askAboutEmptyReplan, askAboutPassedOver } from './gate/empty-replan.ts';
import { redirects, rejectedInWords } from './gate/rejection.ts';
import { stuckQuestion } from './gate/stuck.ts';
import { FAILED_TURNS_BEFORE_ESCALATING } from './limits/roles.ts';
import { type Gate, type GoalState, type Todo, type Turn, unique } from './model.ts';
import { answerRequests, hasConsequences, openRequests, requestsOfTurn, requestsToPlan } from './steering/requests.ts';
import { clip, oneLine } from './text.ts';
import { reached } from './time.ts';
import { openTurn } from './turn/open.ts';

const IDLE_LIMIT = 3;

export function requestReplan(tx: Draft, g: GoalState, reason: string) {
  const old = g.progress.replan;
  if (old?.reason?.includes(reason)) return;
  const all = clip(old?.reason ? `${reason}; ${old.reason}` : reason, 1000);
  g.progress.replan = { rejected: old?.rejected, reason: all, since: old?.since ?? tx.now };
}

export function replanAfterRejection(tx: Draft, g: GoalState, gate: Gate) {
  const old = g.progress.replan;
  const rejected = unique([gate.id, ...(old?.rejected ?? [])]);
  g.progress.replan = { rejected, reason: old?.reason, since: old?.since ?? tx.now };
}

/** Takes back the replan that a rejection called for, unless it has another cause too. */
export function takeBackReplan(g: GoalState, gate: Gate) {
  const { replan } = g.progress;
  if (!replan) return;
  const rejected = replan.rejected?.filter((id) => id !== gate.id) ?? [];
  replan.rejected = rejected.length ? rejected : undefined;
  if (!replan.rejected && !replan.reason) g.progress.replan = undefined;
}

/** A turn that is planning has read an answer that no longer stands, so its end does not settle the replan. */
export function outdatePlanning(g: GoalState) {
  for (const { turn } of g.agents.values()) if (turn?.kind === 'replan') turn.reason = undefined;
}

/** Every cause of the replan that has been called for, in words. */
export function requestedReplan({ progress: { replan }, gates }: GoalState): string | undefined {
  if (!replan) return undefined;
  const rejections = (replan.rejected ?? []).map(
    (id) => `${rejectedInWords({ id })}: ${oneLine(gates.get(id)?.question ?? '', 120)}`,
  );
  return [
    ...(rejections.length ? [clip(rejections.join('; '), 1000)] : []),
    ...(replan.reason ? [replan.reason] : []),
  ].join('; ');
}

export const hasNoTodoYet = ({ todos, progress }: GoalState) =>
  todos.size + progress.done + progress.superseded + progress.dropped === 0;

/** A question about money is asked because work remains, so it must not make that work seem to be gone. */
const delaysFirstPlan = ({ kind, origin }: Gate) =>
  kind === 'user_gate' && origin?.kind !== 'budget' && origin?.kind !== 'unmetered';

/** Why the plan needs an agent's attention, unless a person is being asked about it. */
export function replanReason(g: GoalState): string | undefined {
  if (openQuestion(g, 'empty_replan', 'audit')) return undefined;
  if (g.progress.replan) return requestedReplan(g);
  if (openRequests(g).length) return 'a person has asked for a change';
  return hasNoTodoYet(g) && !openGates(g).some(delaysFirstPlan) ? 'the Goal has no Todo yet' : undefined;
}

export function countTurn(tx: Draft, g: GoalState, progress: boolean) {
  g.progress.idle_turns = progress ? 0 : g.progress.idle_turns + 1;
  if (g.progress.idle_turns >= IDLE_LIMIT) requestReplan(tx, g, `${IDLE_LIMIT} turns in a row made no progress`);
}

/**
 * Answers the requests of a plan turn, and gives those that it has passed over. The last words of a runner's agent may
 * be anything, such as a question, so alone they answer nothing.
 */
function answerPlanned(tx: Draft, g: GoalState, turn: Turn, summary: string) {
  const isAnswered = turn.changed_plan || !turn.runner;
  const answered = requestsOfTurn(g, turn).filter((request) => isAnswered || hasConsequences(request));
  answerRequests(tx, g, answered, summary);
  return requestsOfTurn(g, turn);
}

/** Whether a plain rejection still blocks work, about which a Gate of its own asks once the replan is over. */
function stillBlocks(g: GoalState, id: string): boolean {
  const gate = g.gates.get(id);
  if (gate?.kind !== 'user_gate' || redirects(gate)) return false;
  return !!gate.blocks_goal || !!gate.blocks_lane || coveredTodos(g, gate).length > 0;
}

/** `escalates`: a stronger agent takes the next turn of a Todo that has failed twice. */
export function endReplan(
  tx: Draft,
  g: GoalState,
  turn: Turn,
  summary: string,
  { hasFailed = false, escalates = false } = {},
) {
  const [reason, { replan, idle_turns }] = [replanReason(g), g.progress];
  g.progress.idle_turns = 0;
  // The planner goes on once it has its answer.
  if (turn.asked) return;
  const passedOver = hasFailed ? [] : answerPlanned(tx, g, turn, summary);
  // A trigger that fired during the turn has not been looked at.
  if (replan && requestedReplan(g) !== turn.reason) return;
  g.progress.replan = undefined;
  // A request that came during the turn may be just what the planner lacked.
  if (passedOver.length && requestsToPlan(g).every((request) => passedOver.includes(request)))
    return askAboutPassedOver(tx, g, passedOver, summary);
  // A plan that was cut short may have been whole already, so nothing need change.
  if (turn.changed_plan || !reason || replan?.only_cut_short || turn.requests || openRequests(g).length) return;
  const least = idle_turns >= IDLE_LIMIT ? 2 : IDLE_LIMIT;
  const stuck = [...g.todos.values()].filter(({ status, strikes = 0 }) => status === 'open' && strikes >= least);
  // A Gate would stop a turn that is being paid for, or keep the Todo from the agent that is there for such a case.
  const isUnderWay = ({ id }: Todo) => [...g.agents.values()].some((agent) => openTurn(agent, tx.now)?.todo === id);
  const awaitsStronger = ({ strikes }: Todo) => escalates && strikes === FAILED_TURNS_BEFORE_ESCALATING;
  for (const todo of stuck) if (!isUnderWay(todo) && !awaitsStronger(todo)) ask(tx, g, stuckQuestion(todo, summary));
  const isAskedAnyway = !replan?.reason && replan?.rejected?.every((id) => stillBlocks(g, id));
  if (stuck.length === 0 && !isAskedAnyway) askAboutEmptyReplan(tx, g, reason, summary);
}

/** A planner that was stopped midway may have added only some of its Todos, and they must not pass for the whole plan. */
export function resumeCutPlan(tx: Draft, g: GoalState, { kind, changed_plan }: Turn) {
  if (kind !== 'replan' || !changed_plan) return;
  const reason = 'the last turn that planned was cut short';
  if (g.progress.replan) requestReplan(tx, g, reason);
  else g.progress.replan = { reason, since: tx.now, only_cut_short: true };
}

/** A runner whose machine is lost ends no turn, so only the end of its lease shows that its plan was cut short. */
export function resumeLapsedPlans(tx: Draft, g: GoalState) {
  for (const { id, turn } of g.agents.values()) {
    if (turn?.kind !== 'replan' || !turn.runner || !turn.changed_plan) continue;
    if (turn.state !== 'open' || !reached(turn.expires_at, tx.now)) continue;
    turn.state = 'lapsed';
    resumeCutPlan(tx, g, turn);
    tx.emit(g, 'turn_lapsed', { agent: id });
  }
}

export function fireVisionTriggers(tx: Draft, g: GoalState) {
  for (const { id, vision } of g.agents.values()) {
    const trigger = vision?.replan_when;
    if (!trigger || vision.fired || !isCondition(trigger) || judge(tx, g, trigger) !== 'met') continue;
    vision.fired = true;
    requestReplan(tx, g, `the trigger ${trigger} in the Vision of "${id}" fired`);
    tx.emit(g, 'replan_triggered', { condition: trigger });
  }
}
