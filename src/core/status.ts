import { cadenceStatus } from './cadence.ts';
import { canRunInWords, type Decision, decide, type Mode, startCommand, unhealthy } from './decision.ts';
import type { Draft } from './draft.ts';
import { Frontier, type TodoState } from './frontier.ts';
import { lastChange } from './goal/last-change.ts';
import { brokenGoalIds, selectGoalId } from './goal/select.ts';
import { activeLimits } from './limits/usage-limit.ts';
import type { Todo, UsageTotal } from './model.ts';
import { type Agent, byAge, type Goal, type GoalState, type Progress, type StateProblem } from './model.ts';
import type { Quota } from './quota.ts';
import { oneLine } from './text.ts';
import { type TodoRow, todoRow } from './todo/view.ts';
import { isAboutMachine } from './turn/job.ts';
import { openTurn } from './turn/open.ts';
import { readySince } from './wait/outside.ts';
import type { NextActor, Wait } from './wait/waits.ts';
import { actorFor, awaitedInWords, describeWait } from './wait/waits.ts';

export interface AgentStatus extends Pick<Agent, 'id' | 'host_surface' | 'capabilities' | 'cadence'> {
  /** `lapsed`: its lease ended in mid-turn, so the agent or its runner has probably died. */
  activity: 'working' | 'lapsed' | 'idle';
  turn?: Agent['turn'];
  /** For a host that wakes on a heartbeat: whether its schedule is the hinted one. */
  cadence_status?: 'confirmed' | 'unconfirmed';
}

export interface GoalStatus {
  goal_id: string;
  status: Goal['status'] | 'blocked_health';
  outcome?: Goal['outcome'];
  objective?: string;
  mode: Mode;
  /** Where work stands, as a sentence that starts with the Todo if there is one. */
  stopped_at: string;
  waiting_on: Wait[];
  next_actor: NextActor;
  counts: Partial<Record<TodoState, number>>;
  /** The Todos that finished last, then the live ones that matter most. */
  todos: Pick<TodoRow, 'id' | 'title' | 'state' | 'claim' | 'why' | 'pr' | 'self_reported' | 'proof'>[];
  agents: AgentStatus[];
  quota?: Quota;
  unpushed?: Progress['unpushed'];
  into?: string;
  /** A commit of the base branch that was not merged in, because it fails the checks by itself. */
  failing_base?: string;
  usage?: UsageTotal;
  /** What is spent. Unset while that is unknown. */
  cost_usd?: number;
  budget_usd?: number;
  /** Set in place of a budget, until a person gives one. */
  ceiling_usd?: number;
  problems?: StateProblem[];
}

const MOST_ROWS = 20;

export function agentStatus(agent: Agent, now: string): AgentStatus {
  const { id, host_surface, capabilities, cadence, turn } = agent;
  const activity = openTurn(agent, now) ? 'working' : turn && turn.state !== 'fenced' ? 'lapsed' : 'idle';
  return { id, host_surface, capabilities, cadence, activity, turn: activity === 'idle' ? undefined : turn };
}

/**
 * The decision that `status` shows: the one for a new agent. If a Gate or a usage limit stops every agent that the
 * Goal has, one of their decisions is shown instead, since "work can run" would hide that nobody will run it.
 */
function decisionToShow(tx: Draft, g: GoalState, frontier: Frontier): Decision {
  const agents = [...g.agents.values()].sort(byAge);
  const own = agents.every(({ id }) => frontier.gates.ofAgent(id).length || activeLimits(g, tx.now, id).length)
    ? agents.map((agent) => decide(tx, g, agent))
    : [];
  return own.find(({ should_run }) => should_run) ?? own[0] ?? decide(tx, g, undefined);
}

export function goalStatus(tx: Draft, g: GoalState): GoalStatus {
  const frontier = new Frontier(g, tx.now);
  const decision = decisionToShow(tx, g, frontier);
  const { done, superseded, dropped, recent, unpushed } = g.progress;
  const counts: GoalStatus['counts'] = { done, superseded, dropped };
  const held = new Set(decision.waiting_on.flatMap((wait) => wait.todos));
  const ranked = [...g.todos.values()].map((todo) => {
    const state = frontier.stateOf(todo);
    counts[state] = (counts[state] ?? 0) + 1;
    return { todo, rank: held.has(todo.id) || todo.id === decision.todo?.id ? 0 : state === 'ready' ? 1 : 2 };
  });
  const shown = ranked
    .sort((a, b) => a.rank - b.rank || a.todo.priority - b.todo.priority || byAge(a.todo, b.todo))
    .slice(0, MOST_ROWS);
  return {
    goal_id: g.goal.id,
    status: g.goal.status,
    outcome: g.goal.outcome,
    objective: g.goal.objective,
    mode: decision.mode,
    ...whereStopped(tx, g, decision),
    counts,
    todos: [
      ...recent.map(({ id, title, status, self_reported, proof }) => ({
        id,
        title,
        state: status,
        self_reported,
        proof: proof ?? (self_reported ? ('self_reported' as const) : undefined),
      })),
      ...shown
        .map(({ todo }) => todo)
        .sort(byAge)
        .map((todo) => todoRow(frontier, todo)),
    ],
    agents: [...g.agents.values()].sort(byAge).map((agent) => ({
      ...agentStatus(agent, tx.now),
      cadence_status: cadenceStatus(agent, () => decide(tx, g, agent).scheduler),
    })),
    quota: decision.quota,
    unpushed,
    into: g.goal.into,
    failing_base: g.progress.failing_base,
    usage: g.progress.usage,
    cost_usd: g.progress.usage?.cost_usd,
    budget_usd: g.goal.budget_usd,
    ceiling_usd: g.goal.ceiling_usd,
  };
}

function stoppedAtTodo(todo: Todo, decision: Decision, now: string): string {
  const subject = `Todo "${todo.id}" (${oneLine(todo.title, 100)})`;
  const [wait] = decision.waiting_on;
  if (decision.todo) return `${subject} ${canRunInWords(todo, decision.mode, now)}`;
  if (!decision.should_run && wait?.todos.length === 1) return `${subject} waits for ${awaitedInWords(wait)}`;
  return `${subject}: ${decision.reason}`;
}

/** Where the Goal has stopped, and who must act. Work that could start counts as a wait too: for an agent to take it. */
function whereStopped(
  tx: Draft,
  g: GoalState,
  decision: Decision,
): Pick<GoalStatus, 'stopped_at' | 'waiting_on' | 'next_actor'> {
  const waiting_on = [...decision.waiting_on];
  // A run starts no turn on a machine that waits for a person. Unless another machine is at work, the answer comes next.
  const held = waiting_on.find(({ kind, id }) => kind === 'gate' && isAboutMachine(g.gates.get(id)));
  if (held && decision.should_run && ![...g.agents.values()].some((agent) => openTurn(agent, tx.now)))
    return { stopped_at: describeWait(held), waiting_on, next_actor: actorFor(g, held) };
  const todo = g.todos.get(
    decision.todo?.id ?? (decision.mode === 'goal_inactive' ? '' : (waiting_on[0]?.todos[0] ?? '')),
  );
  const stopped_at = todo ? stoppedAtTodo(todo, decision, tx.now) : decision.reason;
  let { next_actor } = decision;
  const since = todo ? readySince(g, todo, tx.now) : (lastChange(g) ?? tx.now);
  const unattended = waiting_on.find(({ kind }) => kind === 'runner');
  if (unattended) next_actor = actorFor(g, unattended);
  else if (decision.should_run) {
    const agent = g.agents.get(todo?.last_agent ?? '');
    if (agent) next_actor = { kind: 'agent', who: agent.id, action: startCommand(g, agent) };
    const id = todo?.id ?? (decision.mode === 'terminal_audit' ? 'audit' : 'replan');
    waiting_on.push({
      kind: 'agent',
      id,
      who: next_actor.who,
      since,
      what: todo ? `a turn on Todo "${id}"` : `a turn to ${id}`,
      todos: todo ? [id] : [],
      action: next_actor.action,
    });
  } else if (g.goal.status === 'paused' && !waiting_on.some((wait) => wait.action === next_actor.action)) {
    waiting_on.unshift({
      kind: 'gate',
      id: 'paused',
      who: next_actor.who,
      since: g.goal.updated_at ?? since,
      what: 'the Goal to be resumed',
      todos: [],
      action: next_actor.action,
    });
  }
  return { stopped_at, waiting_on, next_actor };
}

function brokenStatus(goal_id: string, problems: StateProblem[]): GoalStatus {
  const { mode, reason, waiting_on, next_actor } = unhealthy(goal_id, problems[0] as StateProblem);
  return {
    goal_id,
    status: 'blocked_health',
    mode,
    stopped_at: reason,
    waiting_on,
    next_actor,
    counts: {},
    todos: [],
    agents: [],
    problems,
  };
}

/** One Goal, or all of them with the open ones first. */
export function statusOf(tx: Draft, goalId?: string): GoalStatus[] {
  const { goals, problems } = tx.state;
  const ids =
    goalId === undefined ? [...goals.keys(), ...brokenGoalIds(tx.state)].sort() : [selectGoalId(tx.state, goalId)];
  const all = ids.map((id) => {
    const g = goals.get(id);
    return g ? goalStatus(tx, g) : brokenStatus(id, problems.filter(({ goal }) => goal === id).slice(0, 20));
  });
  return all.sort((a, b) => Number(a.status === 'closed') - Number(b.status === 'closed'));
}
