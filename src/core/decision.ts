import type { Draft } from './draft.ts';
import { Frontier } from './frontier.ts';
import { questionHoldingTurns } from './gate/ask.ts';
import { holdPlanning } from './gate/blocking.ts';
import { itemsToTry } from './goal/audit.ts';
import { stillOpen } from './goal/still-open.ts';
import { unreservedUsd } from './limits/usage.ts';
import { activeLimits, limitId } from './limits/usage-limit.ts';
import { type Agent, describeProblem, type GoalState, type StateProblem, type Todo, type Turn } from './model.ts';
import { hasSlot, type Quota, quotaOf } from './quota.ts';
import { replanReason } from './replan.ts';
import { backOff, RUN_NOW, type SchedulerHint, STOP, waitFor } from './scheduler.ts';
import { isPlanUnsettled } from './steering/requests.ts';
import { oneLine } from './text.ts';
import { liveClaim } from './todo/lease.ts';
import { type TodoRow, todoRow } from './todo/view.ts';
import { openTurn } from './turn/open.ts';
import { readySince } from './wait/outside.ts';
import { actorFor, describeWait, type NextActor, type Wait, waitsOf } from './wait/waits.ts';

export type Mode =
  | 'blocked_health'
  | 'goal_inactive'
  | 'quota_exhausted'
  | 'autonomous_replan'
  | 'scoped_user_gate_fallback'
  | 'bounded_delivery'
  | 'terminal_audit'
  | 'user_gate'
  | 'agent_scope_wait'
  | 'monitor_quiet_skip';

export interface Decision {
  goal_id: string;
  should_run: boolean;
  mode: Mode;
  reason: string;
  todo?: TodoRow;
  waiting_on: Wait[];
  next_actor: NextActor;
  quota: Quota;
  scheduler: SchedulerHint;
}

const MOST_WAITS = 50;

/** The agent's open turn, unless the agent has lost its claim on the Todo since, as when a Gate blocked it. */
export function resumableTurn(g: GoalState, agent: Agent, now: string): Turn | undefined {
  const turn = openTurn(agent, now);
  return turn?.kind !== 'todo' || g.todos.get(turn.todo ?? '')?.claim?.agent_id === agent.id ? turn : undefined;
}

export const unhealthy = (goal_id: string, problem: StateProblem | string): Decision => ({
  goal_id,
  should_run: false,
  mode: 'blocked_health',
  reason: typeof problem === 'string' ? problem : describeProblem(problem),
  waiting_on: [],
  next_actor: { kind: 'user', who: 'maintainer', action: 'loopx doctor' },
  quota: { slots: 0, window: '24h', spent: 0, open_turns: 0 },
  scheduler: waitFor(3600),
});

type AvailableWork = { mode: Mode; reason: string; todo?: Todo };

/** The end of a sentence about a Todo that is free to start. */
export function canRunInWords(todo: Todo, mode: Mode, now: string, agent?: Agent): string {
  const beside = mode === 'scoped_user_gate_fallback' ? ' while a Gate blocks other work' : '';
  const holder = liveClaim(todo, now) ? undefined : todo.claim?.agent_id;
  return `can run${beside}${holder && holder !== agent?.id ? `; the lease of "${holder}" has ended` : ''}`;
}

/** The work that an agent could do now, quota aside. With no agent given, the work that a new agent could do. */
function availableWork(
  g: GoalState,
  frontier: Frontier,
  agent: Agent | undefined,
  now: string,
): AvailableWork | undefined {
  const own = agent && resumableTurn(g, agent, now);
  const stopped = holdPlanning([...frontier.gates.ofAgent(agent?.id), ...frontier.gates.ofGoal()]);
  const free = (kind: Turn['kind']) =>
    !stopped && ![...g.agents.values()].some((other) => other !== agent && openTurn(other, now)?.kind === kind);
  const replan = replanReason(g);
  if (own ? own.kind === 'replan' : replan && free('replan'))
    return { mode: 'autonomous_replan', reason: `Replan: ${replan?.split('\n')[0] ?? 'its turn is still open'}` };
  const todo = own?.todo ? g.todos.get(own.todo) : isPlanUnsettled(g) ? undefined : frontier.next(agent);
  if (todo) {
    const beside =
      [...g.gates.values()].find((gate) => gate.status === 'open' && gate.kind === 'user_gate') ??
      [...g.todos.values()].find((other) => frontier.gates.of(other).length);
    const mode = beside ? 'scoped_user_gate_fallback' : 'bounded_delivery';
    return { mode, reason: `Todo "${todo.id}" ${canRunInWords(todo, mode, now, agent)}`, todo };
  }
  return !replan && stillOpen(g).length === 0 && free('audit')
    ? { mode: 'terminal_audit', reason: 'Nothing is open: run the final audit' }
    : undefined;
}

/** The wait that keeps a new turn from starting though there is work: the budget, or a usage limit. */
function holdOnNewTurns(tx: Draft, g: GoalState, agent: Agent | undefined, work: AvailableWork, waits: Wait[]) {
  if (work.mode === 'terminal_audit' && itemsToTry(g).length === 0) return undefined;
  const [question, [limit]] = [questionHoldingTurns(g), activeLimits(g, tx.now, agent?.id)];
  const known = waits.find(({ kind, id }) =>
    question ? kind === 'gate' && id === question.id : limit && id === limitId(limit.name),
  );
  if (known || work.mode === 'terminal_audit' || unreservedUsd(g, tx.now, agent) > 0) return known;
  const what = 'the budget, which open turns have reserved';
  waits.push({
    kind: 'quota',
    id: 'budget',
    who: 'another agent',
    since: tx.now,
    what,
    todos: [],
    action: 'loopx status',
  });
  return waits.at(-1);
}

/** The agents of `loopx run` are only names for its jobs, so none of them is the one to act. */
const anyAgent = ({ agents, goal }: GoalState) =>
  !goal.config && agents.size > 0 && agents.size < 5 ? [...agents.keys()].sort().join(' or ') : 'any agent';

export function startCommand(g: GoalState, agent: Agent | undefined) {
  const goal = `--goal-id ${g.goal.id}`;
  if (g.goal.config) return `loopx run ${goal}`;
  if (!agent && g.agents.size === 0) return `loopx start-goal ${goal} --host-surface shell --agent-id NAME`;
  return `loopx turn start ${goal} --agent-id ${agent?.id ?? (g.agents.size === 1 ? [...g.agents.keys()][0] : 'NAME')}`;
}

/** The decision table: a pure function of state, agent and time. The first row that applies wins. */
export function decide(tx: Draft, g: GoalState, agent: Agent | undefined): Decision {
  const { id: goal_id, status } = g.goal;
  const frontier = new Frontier(g, tx.now);
  const quota = quotaOf(g, tx.now);
  const waits = waitsOf(tx, g).filter((wait) => wait.kind !== 'agent' || wait.who !== agent?.id);
  const result = (
    mode: Mode,
    reason: string,
    next_actor: NextActor,
    scheduler: SchedulerHint,
    todo?: Todo,
  ): Decision => ({
    goal_id,
    should_run: scheduler.action === 'run_now',
    mode,
    reason,
    todo: todo && todoRow(frontier, todo),
    waiting_on: waits.slice(0, MOST_WAITS),
    next_actor,
    quota,
    scheduler,
  });
  const waiting = (mode: Mode, wait: Wait) => {
    waits.unshift(...waits.splice(waits.indexOf(wait), 1));
    return result(mode, describeWait(wait), actorFor(g, wait), backOff(tx, g));
  };

  if (status !== 'active') {
    const stop = waits.find((wait) => g.gates.get(wait.id)?.origin?.kind === 'stop');
    const resume: NextActor = {
      kind: 'user',
      who: g.goal.status_by?.kind === 'person' ? g.goal.status_by.id : 'maintainer',
      action: `loopx goal resume --goal-id ${goal_id}`,
    };
    const actor: NextActor =
      status === 'closed' ? { kind: 'none', who: 'nobody', action: '' } : stop ? actorFor(g, stop) : resume;
    return result(
      'goal_inactive',
      `The Goal is ${status}${g.goal.reason ? ` (${oneLine(g.goal.reason, 200)})` : ''}`,
      actor,
      STOP,
    );
  }

  const step = availableWork(g, frontier, agent, tx.now);
  const hold = step && !(agent && resumableTurn(g, agent, tx.now)) && holdOnNewTurns(tx, g, agent, step, waits);
  if (hold) return waiting(hold.kind === 'gate' ? 'user_gate' : 'quota_exhausted', hold);
  if (step) {
    // An open turn holds a quota slot. The agent's own is not counted, since its next turn takes that one's place.
    const own = agent && openTurn(agent, tx.now);
    const slot = hasSlot({ ...quota, open_turns: quota.open_turns - (own && own.kind !== 'audit' ? 1 : 0) });
    const blocker =
      waits.find(({ kind }) => kind === 'quota') ?? waits.find(({ kind, action }) => kind === 'agent' && !action);
    if (slot || step.mode === 'terminal_audit' || (agent && resumableTurn(g, agent, tx.now))) {
      const action =
        step.mode === 'terminal_audit' && itemsToTry(g).length === 0
          ? `loopx goal close --goal-id ${goal_id}`
          : startCommand(g, agent);
      return result(
        step.mode,
        step.reason,
        { kind: 'agent', who: agent?.id ?? anyAgent(g), action },
        RUN_NOW,
        step.todo,
      );
    }
    if (blocker?.kind === 'quota') return waiting('quota_exhausted', blocker);
    const what = 'a slot, which open turns hold';
    waits.push({
      kind: 'quota',
      id: 'quota',
      who: blocker?.who ?? 'another agent',
      since: blocker?.since ?? tx.now,
      what,
      todos: [],
      action: 'loopx quota show',
    });
    return waiting('quota_exhausted', waits.at(-1) as Wait);
  }

  // Work that only another agent can take is a wait too, though nobody holds it yet.
  for (const other of g.agents.values()) {
    const theirs =
      other === agent || waits.some((wait) => wait.who === other.id)
        ? undefined
        : availableWork(g, frontier, other, tx.now);
    const since = theirs?.todo ? readySince(g, theirs.todo, tx.now) : (g.progress.replan?.since ?? tx.now);
    if (theirs)
      waits.push({
        kind: 'agent',
        id: theirs.todo?.id ?? 'replan',
        who: other.id,
        since,
        what: `agent "${other.id}" to start`,
        todos: theirs.todo ? [theirs.todo.id] : [],
        action: startCommand(g, other),
      });
  }
  const person = waits.find(({ kind }) => kind === 'gate' || kind === 'review');
  if (person) return waiting('user_gate', person);
  const otherAgent = waits.find(({ kind }) => kind === 'agent');
  if (otherAgent) return waiting('agent_scope_wait', otherAgent);
  if (waits[0]) return waiting('monitor_quiet_skip', waits[0]);
  return { ...unhealthy(goal_id, 'Work is open, but nothing can run and nothing is waited for'), quota };
}
