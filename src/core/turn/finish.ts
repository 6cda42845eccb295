import { requireAgent } from '../agent.ts';
import { deliveryOf } from '../delivery.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import type { CheckRun } from '../evidence.ts';
import { Frontier } from '../frontier.ts';
import { maxTurnsOf } from '../limits/max-turns.ts';
import type { TurnUsage, Usage } from '../limits/usage.ts';
import { chargeTurn } from '../limits/usage.ts';
import type { Agent, GoalState, Todo, Turn } from '../model.ts';
import { hasSlot, quotaOf, spend } from '../quota.ts';
import { countTurn, endReplan, resumeCutPlan } from '../replan.ts';
import { renewClaim } from '../todo/claim.ts';
import { type Failure, type Submission, submitWork } from '../todo/done.ts';
import { findTodo } from '../todo/find.ts';
import { leaseEnd } from '../todo/lease.ts';
import { addNote, noteFailure } from '../todo/note.ts';
import { hasCode, recordCode, type Work } from '../todo/work.ts';
import { openTurn, strike } from './open.ts';
import { type Outcome, STUCK } from './outcome.ts';

export interface TurnEnd {
  outcome: 'done' | 'in_review' | 'progress' | 'no_progress';
  spent: 0 | 1;
  todo?: string;
  failure?: Failure;
  usage?: Usage;
}

export interface OwnTurn {
  agent: Agent;
  turn: Turn;
  /** The turn's Todo, while there is still work to judge on it. */
  todo?: Todo;
}

/**
 * The turn that began in this work tree, if it may still write back. One whose lease has ended may, unless its Todo or
 * its quota slot has gone to another turn.
 */
export function ownTurn(tx: Draft, g: GoalState, known: string[]): OwnTurn {
  const agent = requireAgent(tx, g);
  const { turn } = agent;
  const start = `loopx turn start --goal-id ${g.goal.id} --agent-id ${agent.id}`;
  if (!turn) throw refused('no_open_turn', `Agent "${agent.id}" has no open turn.`, start);
  if (!known.includes(turn.id)) {
    throw refused(
      'stale_turn',
      `The open turn of "${agent.id}", "${turn.id}", began in another work tree.`,
      'loopx status',
      `${start} --resume`,
    );
  }
  const todo = turn.state === 'completed' ? undefined : g.todos.get(turn.todo ?? '');
  if (turn.state === 'fenced' || (todo && todo.epoch !== turn.epoch)) {
    const keep = turn.todo ? [`loopx todo note ${turn.todo} "WHAT YOU LEARNED"`] : [];
    throw refused(
      'stale_epoch',
      `Turn "${turn.id}" can no longer write back: ${turn.fenced_because ?? 'the claim has moved'}.`,
      ...keep,
      start,
    );
  }
  if (!openTurn(agent, tx.now) && turn.kind !== 'audit' && !hasSlot(quotaOf(g, tx.now))) {
    throw refused(
      'turn_expired',
      `The lease of turn "${turn.id}" ended at ${turn.expires_at}, and its quota slot has been used since.`,
      start,
    );
  }
  return { agent, turn, todo };
}

export function renewTurn(tx: Draft, g: GoalState, { turn, todo }: OwnTurn, lease?: string) {
  if (todo?.claim) renewClaim(tx, g, todo, lease);
  else tx.emit(g, 'turn_renewed', { turn: turn.id });
  turn.expires_at = leaseEnd(tx, lease);
  if (turn.state === 'lapsed') turn.state = 'open';
}

/** Whether finishing judges the work. A Todo that was parked or reworded in mid-turn only takes the summary as a note. */
export const isJudged = (tx: Draft, g: GoalState, { todo, agent }: OwnTurn, done?: boolean) =>
  !!todo && !agent.turn?.outdated && (!!done || !new Frontier(g, tx.now).blockFor(todo, agent.id));

/** `work` is given whenever the turn has a Todo to judge. */
export function finishTurn(
  tx: Draft,
  g: GoalState,
  own: OwnTurn,
  offer: Omit<Submission, 'work'> & { usage?: TurnUsage; wip?: boolean; outcome?: Outcome; escalates?: boolean },
  work: Work | undefined,
  runs: CheckRun[],
): TurnEnd {
  const { todo } = own;
  const judged = isJudged(tx, g, own, offer.done);
  const isStuck = offer.outcome === 'stuck';
  const isSubmitted = judged && !isStuck;
  const failure = todo && work && isSubmitted ? submitWork(tx, g, todo, { ...offer, work }, runs) : undefined;
  if (todo && work && !isSubmitted && hasCode(todo, work)) recordCode(g, todo, work);
  if (todo && work?.changed && !(offer.done && judged)) todo.unfinished = 'said';
  if (todo && own.turn.outdated)
    tx.warnings.push(`Todo "${todo.id}" has changed since this turn began, so its work goes on with the new words.`);
  const mustBePushed = offer.wip && !own.turn.runner && deliveryOf(g.goal) !== 'work_tree';
  if (mustBePushed && work?.changed && (work.uncommitted.length > 0 || !work.code.pushed))
    tx.warnings.push(
      'The unfinished work is only in this clone. Commit and push it, or no other clone can go on with it.',
    );
  return endTurn(tx, g, own, {
    summary: offer.summary,
    stillFailing: offer.wip ? failure : undefined,
    usage: offer.usage,
    failure: isStuck && judged ? STUCK : offer.wip ? undefined : failure,
    changedCode: todo && work?.changed,
    parked: !judged,
    escalates: offer.escalates,
  });
}

/**
 * Ends a turn whose agent crashed, timed out or left work that cannot be judged. An `excused` failure says nothing
 * about the Todo or the plan, and so counts against neither.
 */
export const failTurn = (
  tx: Draft,
  g: GoalState,
  own: OwnTurn,
  failure: Failure,
  { agentSaid = '', ...how }: { excused?: boolean; usage?: TurnUsage; agentSaid?: string } = {},
) => endTurn(tx, g, own, { summary: agentSaid, failure, ...how, parked: !isJudged(tx, g, own) });

function endTurn(
  tx: Draft,
  g: GoalState,
  { agent, turn }: OwnTurn,
  end: {
    summary: string;
    failure?: Failure;
    /** A failure of work that was offered as unfinished. It is noted, and counts for nothing. */
    stillFailing?: Failure;
    changedCode?: boolean;
    parked: boolean;
    excused?: boolean;
    /** The runner has an agent for the role `escalate`. */
    escalates?: boolean;
    usage?: TurnUsage;
  },
): TurnEnd {
  const { summary, failure } = end;
  const todo = turn.todo ? findTodo(tx, g, turn.todo) : undefined;
  const completed = turn.state === 'completed';
  const progress = !!(completed || (!failure && (turn.changed_plan || end.changedCode)));
  if (todo && failure) noteFailure(tx, g, todo, failure, { agentSaid: summary === todo.summary ? undefined : summary });
  else if (todo && todo.summary !== summary) addNote(tx, g, todo, summary);
  if (todo && end.stillFailing) noteFailure(tx, g, todo, end.stillFailing, { unfinished: true });
  const counts = !end.excused && !(todo && end.parked);
  if (todo && counts && !completed && turn.state !== 'lapsed' && (failure || !end.changedCode)) strike(todo);
  // A resolution that takes more than one turn must not hold up those behind it.
  if (todo?.conflict && counts && !completed) todo.conflict = undefined;
  if (todo && counts && maxTurnsOf(g) && g.todos.has(todo.id)) todo.turns = (todo.turns ?? 0) + 1;
  if (turn.kind === 'replan') {
    if (!failure || turn.changed_plan)
      endReplan(tx, g, turn, summary, { hasFailed: !!failure, escalates: end.escalates });
    if (end.excused) resumeCutPlan(tx, g, turn);
  } else if (progress || counts) countTurn(tx, g, progress);
  if (progress) spend(tx, g, agent);
  // A runner gives no usage for a turn in which no agent worked.
  const usage = end.usage || !turn.runner ? chargeTurn(g, turn, end.usage ?? {}) : undefined;
  agent.turn = undefined;
  const outcome = !completed
    ? progress
      ? 'progress'
      : 'no_progress'
    : todo?.status === 'in_review'
      ? 'in_review'
      : 'done';
  tx.emit(g, 'turn_ended', {
    agent: agent.id,
    work: turn.kind,
    todo: todo?.id,
    ...(failure?.code === 'usage_limit'
      ? { outcome: 'stopped', summary: failure.message }
      : { outcome, summary, failure: failure?.message }),
  });
  return { outcome, spent: progress ? 1 : 0, todo: todo?.id, failure, usage };
}
