import type { EventFacts, EventKind, StateEvent } from './events/events.ts';
import { randomId } from './ids.ts';
import type { ActorRef, Evidence, GoalState, State, Todo } from './model.ts';

export interface Actor extends ActorRef {
  /** A person said so, on a terminal, with `--as-person`, or through a channel that proves who they are. */
  confirmed?: boolean;
  /** The agent host that runs this command, if any. */
  host?: string;
  /** Only the work tree's binding makes this an agent, and a person may share that folder. */
  shared?: boolean;
  /** The digest of the caller's thread, where `start-goal` bound that thread to this agent. */
  thread?: string;
}

/** What lies behind the live state. It is read only when a rule asks for it. */
export interface History {
  finished(goal: string, id: string): Todo | undefined;
  allFinished(goal: string): Todo[];
  allEvidence(goal: string): Evidence[];
}

export const NO_HISTORY: History = { finished: () => undefined, allFinished: () => [], allEvidence: () => [] };

/** What asking the outside world about a Condition gave. */
export type Verdict = 'met' | 'pending' | 'impossible';

export interface Context {
  now: string;
  actor: Actor;
  random: () => number;
  /** The digest of each check that the work tree defines. */
  checks?: Map<string, string>;
}

/**
 * A private copy of the state, with the time and the actor. A rule changes it in place or throws.
 * The store commits the difference; a read throws it away.
 */
export class Draft {
  readonly now: string;
  /** What happened. The first event becomes the subject of the commit. */
  readonly events: StateEvent[] = [];
  readonly warnings: string[] = [];
  /** Outside Conditions that were just read back. */
  readonly observed = new Map<string, Verdict>();
  /** Todos that enter history or, as `undefined`, leave it. Keyed by Goal, then id. */
  readonly archive = new Map<string, Map<string, Todo | undefined>>();
  readonly evidence: { goal: string; record: Evidence }[] = [];
  /** It becomes a proposal, which holds only the plan. What follows from an edit comes when that is accepted. */
  isProposal = false;

  constructor(
    readonly state: State,
    readonly revision: string | undefined,
    private readonly history: History,
    readonly context: Context,
  ) {
    this.now = context.now;
  }

  get actor(): Actor {
    return this.context.actor;
  }

  /** For a rule that itself finds out who acts. The receipt names this actor. */
  actAs(actor: Actor) {
    this.context.actor = actor;
  }

  emit<Kind extends EventKind>(g: GoalState | undefined, kind: Kind, facts: EventFacts<Kind>): StateEvent {
    const event = { ...facts, kind, goal: g?.goal.id } as unknown as StateEvent;
    this.events.push(event);
    return event;
  }

  /** Runs rules, and returns the events that they emitted. */
  eventsFrom(rules: () => void): StateEvent[] {
    const before = this.events.length;
    rules();
    return this.events.slice(before);
  }

  /** Notes what was read back from outside, for rules to draw the consequences. */
  observe(verdicts: Iterable<[condition: string, verdict: Verdict]>) {
    for (const [condition, verdict] of verdicts) this.observed.set(condition, verdict);
  }

  newId(kind: string, taken: (id: string) => boolean, length?: number): string {
    for (;;) {
      const id = randomId(kind, this.context.random, length);
      if (!taken(id)) return id;
    }
  }

  finished(g: GoalState, id: string): Todo | undefined {
    const moved = this.archive.get(g.goal.id);
    return moved?.has(id) ? moved.get(id) : this.history.finished(g.goal.id, id);
  }

  allFinished(g: GoalState): Todo[] {
    const moved = this.archive.get(g.goal.id) ?? new Map<string, Todo | undefined>();
    const stored = this.history.allFinished(g.goal.id).filter((todo) => !moved.has(todo.id));
    return [...stored, ...[...moved.values()].filter((todo) => todo !== undefined)];
  }

  /** The live Todos, then the finished ones. It reads all of history. */
  allTodos(g: GoalState): Todo[] {
    return [...g.todos.values(), ...this.allFinished(g)];
  }

  setFinished(g: GoalState, id: string, todo: Todo | undefined) {
    this.archive.set(g.goal.id, (this.archive.get(g.goal.id) ?? new Map()).set(id, todo));
  }

  /** Oldest first. */
  allEvidence(g: GoalState): Evidence[] {
    const added = this.evidence.filter(({ goal }) => goal === g.goal.id).map(({ record }) => record);
    return [...this.history.allEvidence(g.goal.id), ...added].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  }
}
