/**
 * What rules report that they did. An event is a kind and a few facts. Code that follows a write looks at those, and
 * this folder alone puts them into words, for commit messages and the output of a sync.
 */

import { ENGINE_EVENTS } from './agent-jobs.ts';
import { BRANCH_EVENTS } from './branch.ts';
import { GATE_EVENTS } from './gate.ts';
import { GOAL_EVENTS } from './goal.ts';
import { LANDING_EVENTS } from './landing.ts';
import { PULL_EVENTS } from './pull.ts';
import { STEERING_EVENTS } from './steering.ts';
import { TODO_EVENTS } from './todo.ts';
import { TURN_EVENTS } from './turn.ts';

const SENTENCES = {
  ...GOAL_EVENTS,
  ...TODO_EVENTS,
  ...GATE_EVENTS,
  ...TURN_EVENTS,
  ...PULL_EVENTS,
  ...LANDING_EVENTS,
  ...BRANCH_EVENTS,
  ...ENGINE_EVENTS,
  ...STEERING_EVENTS,
};

export type EventKind = keyof typeof SENTENCES;

/** The facts of one kind of event are the first parameter of its sentence. The Goal's id is filled in for it. */
export type EventFacts<Kind extends EventKind> = Omit<Parameters<(typeof SENTENCES)[Kind]>[0], 'goal'>;

export type StateEvent<Kind extends EventKind = EventKind> = {
  [Each in Kind]: { kind: Each; goal?: string } & EventFacts<Each>;
}[Kind];

/** In a sentence, whatever follows the first ": " is left out of the receipt, so users' own text belongs there. */
export const eventSentence = (event: StateEvent) => (SENTENCES[event.kind] as (event: StateEvent) => string)(event);

export const eventsOfKind = <Kind extends EventKind>(events: StateEvent[], ...kinds: Kind[]) =>
  events.filter(({ kind }) => (kinds as EventKind[]).includes(kind)) as StateEvent<Kind>[];
