/** What has gone wrong in a Goal, though nobody may have been asked about it yet. */

import { kindOfStored, wasStopped } from '../core/error-codes.ts';
import { Frontier } from '../core/frontier.ts';
import { byAge, describeProblem, type GoalState, type Receipt, type Turn, unique } from '../core/model.ts';
import { agentStatus, type GoalStatus } from '../core/status.ts';
import { oneLine, plural, quotedIds } from '../core/text.ts';
import { liveClaim } from '../core/todo/lease.ts';
import { newestFailure } from '../core/todo/note.ts';
import type { PastTurn } from './turns.ts';

export interface Trouble {
  goal_id: string;
  /** Names it within its Goal. */
  key: string;
  label: string;
  what: string;
  /** When the agent behind it was last heard from. */
  heard_at?: string;
  todo?: string;
  url?: string;
}

export interface AgentRow {
  id: string;
  host_surface?: string;
  /** `silent`: the lease of its turn or claim ran out. `failing`: its last turns led nowhere. */
  state: (typeof AGENT_STATES)[number];
  heard_at?: string;
  turn?: Pick<Turn, 'kind'>;
  claims: { todo: string; title: string; since: string; expires_at: string }[];
  /** Its latest turns, as far as they led nowhere. */
  failed: PastTurn[];
}

/** Worst first. */
const AGENT_STATES = ['silent', 'failing', 'working', 'idle'] as const;

/** One failed turn is ordinary: the next one reads the failure and mends it. */
const FAILURES_IN_A_ROW = 2;

const saysNothing = ({ ended_at, failure }: PastTurn) => !ended_at || wasStopped(kindOfStored(failure?.code));

/** The turns that led nowhere, on work that no later turn has brought forward. Oldest first. */
function unresolvedTurns(g: GoalState, turns: PastTurn[]): PastTurn[] {
  const unresolved = new Map<string, PastTurn[]>();
  for (const turn of turns.filter((each) => !saysNothing(each))) {
    const work = turn.todo ?? '';
    // A turn that ends with a question makes no progress either, and counts against nothing.
    const isFruitless = turn.outcome === 'no_progress' && !!g.todos.get(work)?.strikes;
    if (turn.failure || isFruitless) unresolved.set(work, [...(unresolved.get(work) ?? []), turn]);
    else for (const resolved of [work, '']) unresolved.delete(resolved);
  }
  const stillOpen = [...unresolved].filter(([work]) => !work || g.todos.get(work)?.status === 'open');
  const found = new Set(stillOpen.flatMap(([, each]) => each));
  return turns.filter((turn) => found.has(turn));
}

/** Whether the work of a turn that went silent still waits. Another agent may have done it since. */
function isLeftUndone(g: GoalState, { id, kind, todo }: Turn, turns: PastTurn[]): boolean {
  const later = turns.slice(turns.findIndex((each) => each.id === id) + 1).filter((each) => each.id !== id);
  const isOpen = !todo || g.todos.get(todo)?.status === 'open';
  return isOpen && !later.some((each) => each.kind === kind && each.todo === todo);
}

/** The agents of a Goal, those in trouble first. `receipts` are the Goal's own, oldest first. */
export function agentRows(g: GoalState, receipts: Receipt[], turns: PastTurn[], now: string): AgentRow[] {
  const frontier = new Frontier(g, now);
  const claimed = [...g.todos.values()].filter(({ claim }) => claim);
  const unresolved = new Set(unresolvedTurns(g, turns));
  const rows = [...g.agents.values()].sort(byAge).map((agent): AgentRow => {
    const { id, host_surface, activity, turn } = agentStatus(agent, now);
    const held = claimed.filter(({ claim }) => claim?.agent_id === id);
    const own = turns.filter((each) => each.agent === id && !saysNothing(each));
    const failed = own.slice(own.findLastIndex((each) => !unresolved.has(each)) + 1);
    const isBusy = activity === 'working' || held.some((todo) => liveClaim(todo, now));
    const isFailing = failed.length >= FAILURES_IN_A_ROW;
    const hasLeftTurn = activity === 'lapsed' && !!turn && isLeftUndone(g, turn, turns);
    // A claim may run out while its Todo is blocked, or after failed turns, without the agent having gone.
    const hasLapsed = hasLeftTurn || (!isFailing && held.some((todo) => frontier.stateOf(todo) === 'ready'));
    const lastWrite = receipts.findLast(({ actor }) => actor.kind === 'agent' && actor.id === id);
    return {
      id,
      host_surface,
      state: hasLapsed ? 'silent' : isFailing ? 'failing' : isBusy ? 'working' : 'idle',
      heard_at: lastWrite?.at ?? turn?.started_at ?? held[0]?.claim?.since,
      turn: turn && (hasLeftTurn || activity === 'working') ? { kind: turn.kind } : undefined,
      claims: held.flatMap(({ id, title, claim }) =>
        claim ? { todo: id, title, since: claim.since, expires_at: claim.expires_at } : [],
      ),
      failed,
    };
  });
  return rows.sort((a, b) => AGENT_STATES.indexOf(a.state) - AGENT_STATES.indexOf(b.state));
}

type TroubleInGoal = Omit<Trouble, 'goal_id'>;

function fruitless(subject: string, turns: PastTurn[]): Pick<Trouble, 'label' | 'what' | 'todo'> {
  const [count, { failure, todo } = {} as PastTurn] = [plural(turns.length, 'turn'), turns.at(-1)];
  return failure
    ? { label: 'failing', what: `${subject} has failed ${count} in a row. ${failure.message}`, todo }
    : { label: 'no progress', what: `${subject} has made no progress in ${count} in a row.`, todo };
}

function* agentTroubles(agents: AgentRow[], now: string): Generator<TroubleInGoal> {
  for (const { id, state, heard_at, turn, claims, failed } of agents) {
    const key = `agent_${id}`;
    const todo = (claims.find(({ expires_at }) => expires_at <= now) ?? claims[0])?.todo;
    if (state === 'silent') {
      const work = turn && turn.kind !== 'todo' ? `the ${turn.kind}` : todo ? `Todo "${todo}"` : 'its turn';
      yield { key, label: 'went silent', what: `Agent "${id}" let its lease on ${work} run out.`, heard_at, todo };
    } else if (state === 'failing') yield { key, heard_at, ...fruitless(`Agent "${id}"`, failed) };
  }
}

/** The jobs of a run take a Todo in turn, so it can keep failing while none of them does. */
function* todoTroubles(g: GoalState, turns: PastTurn[], agents: AgentRow[]): Generator<TroubleInGoal> {
  const unresolved = unresolvedTurns(g, turns);
  const named = agents.flatMap(({ state, failed }) => (state === 'failing' ? [failed.at(-1)?.todo] : []));
  for (const id of unique(unresolved.flatMap(({ todo }) => todo ?? []))) {
    const own = unresolved.filter(({ todo }) => todo === id);
    if (own.length >= FAILURES_IN_A_ROW && !named.includes(id))
      yield { key: `todo_${id}`, ...fruitless(`The work on Todo "${id}"`, own) };
  }
  for (const { id, status, notes } of g.todos.values()) {
    const last = status === 'open' ? newestFailure({ notes }) : undefined;
    // Only a failure at landing has no code. A conflict has no output, and is ordinary.
    if (last?.failure?.output && !last.failure.code)
      yield { key: `landing_${id}`, label: 'did not land', what: `Todo "${id}": ${last.text}`, todo: id };
  }
}

function* workTroubles(g: GoalState, { unpushed, failing_base }: GoalStatus): Generator<TroubleInGoal> {
  for (const { id, evidence } of g.todos.values())
    for (const ref of evidence.filter(({ check, result }) => check && result === 'failed'))
      yield { key: ref.id, label: 'check failed', what: `Todo "${id}": ${ref.summary}`, todo: id, url: ref.url };
  for (const { id, state, dismissed, ci, url } of g.pulls.values()) {
    if (state !== 'open' || dismissed || ci?.status !== 'failed') continue;
    const what = `CI fails on PR #${id}${ci.failed?.length ? `: ${oneLine(ci.failed.join(', '))}` : '.'}`;
    yield { key: `pr_${id}`, label: 'CI failed', what, url: ci.url ?? url };
  }
  if (failing_base) {
    const what = `${g.goal.base} fails the checks by itself at ${failing_base.slice(0, 8)}, so it is not merged in.`;
    yield { key: 'base', label: 'base fails', what };
  }
  if (unpushed) {
    const what = `The code of ${quotedIds(unpushed.todos)} had reached no remote when it was checked.`;
    yield { key: 'unpushed', label: 'not pushed', what };
  }
}

/** Turns that led nowhere end in a question of loopx's own, which then says the same and can be answered. */
const isAskedAbout = (g: GoalState, { label, todo }: TroubleInGoal) =>
  (label === 'failing' || label === 'no progress') &&
  [...g.gates.values()].some(
    ({ status, origin }) => status === 'open' && origin?.kind === 'stuck' && origin.key === todo,
  );

/** `g` is unset for a Goal whose records cannot be read. */
export function troublesOf(
  status: GoalStatus,
  g: GoalState | undefined,
  agents: AgentRow[],
  turns: PastTurn[],
  now: string,
): Trouble[] {
  const broken = (status.problems ?? []).map((problem, index) => ({
    key: `problem_${index}`,
    label: 'broken record',
    what: describeProblem(problem),
  }));
  const found =
    g && g.goal.status !== 'closed'
      ? [...agentTroubles(agents, now), ...todoTroubles(g, turns, agents), ...workTroubles(g, status)].filter(
          (trouble) => !isAskedAbout(g, trouble),
        )
      : broken;
  return found.map((trouble) => ({ goal_id: status.goal_id, ...trouble }));
}
