import type { Draft } from '../draft.ts';
import { forgeOf } from '../forge.ts';
import { choicesOf } from '../gate/answer.ts';
import { hasRevertToDo, readyToLand } from '../landing/standing.ts';
import { activeLimits, limitId } from '../limits/usage-limit.ts';
import { byAge, type Delivery, type GoalState } from '../model.ts';
import { oneLine, quotedIds } from '../text.ts';
import { liveClaim } from '../todo/lease.ts';
import { openTurn } from '../turn/open.ts';
import { noticesOf } from './notices.ts';
import { outsideWaits } from './outside.ts';

export interface Wait {
  kind: 'gate' | 'review' | 'ci' | 'monitor' | 'effect' | 'agent' | 'time' | 'quota' | 'runner';
  id: string;
  who: string;
  since: string;
  /** Present exactly when the wait is for a person. */
  delivery?: Delivery;
  /** What is waited for, in words. */
  what: string;
  /** The first Todos that it holds up. */
  todos: string[];
  /** The command that ends it, where there is one. */
  action?: string;
  /** The answers that a Gate takes. */
  choices?: string[];
}

export interface NextActor {
  kind: 'agent' | 'user' | 'external' | 'none';
  who: string;
  action: string;
}

const firstIds = (todos: { id: string }[]) => todos.slice(0, 10).map(({ id }) => id);

/** Everything that the Goal waits for: people first, then the outside world, then agents at work. */
export function waitsOf(tx: Draft, g: GoalState): Wait[] {
  if (g.goal.status === 'closed') return [];
  const waits: Wait[] = [];
  for (const { kind, id, who, since, delivery, text, todos, commands, gate } of noticesOf(g, tx.now)) {
    waits.push({
      kind,
      id,
      who,
      since,
      delivery,
      what: oneLine(text, 300),
      todos: firstIds(todos),
      action: commands[0],
      choices: gate && choicesOf(gate),
    });
  }
  for (const { kind, id, who, since, what, todos, pr } of outsideWaits(tx, g)) {
    const join = `loopx start-goal --goal-id ${g.goal.id} --host-surface shell --new-peer --agent-id NAME`;
    const capabilities = todos[0]?.capabilities.map((name) => ` --capability ${name}`).join('');
    const action =
      kind === 'agent'
        ? `${join}${capabilities}`
        : pr
          ? `loopx ${forgeOf(tx.state.settings) ?? 'github'} sync`
          : kind === 'time'
            ? 'loopx turn wait'
            : 'loopx monitor poll';
    waits.push({ kind, id, who, since, what, todos: firstIds(todos), action });
  }
  for (const { name, since, until } of activeLimits(g, tx.now)) {
    const what = `the usage limit of "${name}" to reset at ${until}`;
    const action = g.goal.into ? `loopx run --goal-id ${g.goal.id}` : 'loopx turn wait';
    waits.push({ kind: 'time', id: limitId(name), who: 'the clock', since, what, todos: [], action });
  }
  if (hasRevertToDo(g)) {
    waits.push({
      kind: 'agent',
      id: 'revert',
      who: 'loopx run',
      since: g.goal.requests?.at(-1)?.at ?? tx.now,
      what: `the revert of ${quotedIds(g.progress.reverting ?? [])} on ${g.goal.into}`,
      todos: [],
      action: `loopx run --goal-id ${g.goal.id}`,
    });
  }
  for (const todo of readyToLand(g, tx.now)) {
    waits.push({
      kind: 'agent',
      id: todo.id,
      who: 'loopx run',
      since: todo.waiting_since ?? tx.now,
      what: `landing on ${g.goal.into}`,
      todos: [todo.id],
      action: `loopx run --goal-id ${g.goal.id}`,
    });
  }
  for (const todo of [...g.todos.values()].filter(({ claim }) => claim).sort(byAge)) {
    const claim = liveClaim(todo, tx.now);
    if (claim)
      waits.push({
        kind: 'agent',
        id: todo.id,
        who: claim.agent_id,
        since: claim.since,
        what: `work on Todo "${todo.id}", leased until ${claim.expires_at}`,
        todos: [todo.id],
      });
  }
  for (const agent of g.agents.values()) {
    const turn = openTurn(agent, tx.now);
    if (turn && turn.kind !== 'todo')
      waits.push({
        kind: 'agent',
        id: turn.kind,
        who: agent.id,
        since: turn.started_at,
        what: `the ${turn.kind}, leased until ${turn.expires_at}`,
        todos: [],
      });
  }
  return waits;
}

/** The party that a wait is for. */
export function actorFor(g: GoalState, wait: Wait): NextActor {
  const finish = `loopx turn finish --goal-id ${g.goal.id} --agent-id ${wait.who} --summary "WHAT WAS DONE"`;
  const kind = wait.delivery ? 'user' : wait.kind === 'agent' ? 'agent' : 'external';
  const done = `loopx todo done ${wait.id} --goal-id ${g.goal.id} --agent-id ${wait.who} --summary "WHAT WAS DONE"`;
  return { kind, who: wait.who, action: wait.action ?? (g.agents.get(wait.who)?.turn ? finish : done) };
}

/** What a wait is for, to follow the words "waits for". */
export function awaitedInWords({ kind, id, who, what, delivery, action }: Wait): string {
  if (kind === 'gate') return `an answer to Gate "${id}"`;
  if (delivery) return `${who}: ${what}`;
  return kind === 'agent' && !action ? `agent "${who}" to finish` : what;
}

export function describeWait(wait: Wait): string {
  const { todos } = wait;
  const subject =
    todos.length > 1 ? `Todos ${quotedIds(todos, 3)} wait` : todos[0] ? `Todo "${todos[0]}" waits` : 'the Goal waits';
  return `${subject} for ${awaitedInWords(wait)}`;
}
