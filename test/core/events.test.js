import { expect, test } from 'vitest';
import { ENGINE_EVENTS } from '../../src/core/events/agent-jobs.ts';
import { BRANCH_EVENTS } from '../../src/core/events/branch.ts';
import { eventSentence } from '../../src/core/events/events.ts';
import { GATE_EVENTS } from '../../src/core/events/gate.ts';
import { GOAL_EVENTS } from '../../src/core/events/goal.ts';
import { LANDING_EVENTS } from '../../src/core/events/landing.ts';
import { PULL_EVENTS } from '../../src/core/events/pull.ts';
import { STEERING_EVENTS } from '../../src/core/events/steering.ts';
import { TODO_EVENTS } from '../../src/core/events/todo.ts';
import { TURN_EVENTS } from '../../src/core/events/turn.ts';

const KINDS = [
  GOAL_EVENTS,
  TODO_EVENTS,
  GATE_EVENTS,
  TURN_EVENTS,
  PULL_EVENTS,
  BRANCH_EVENTS,
  LANDING_EVENTS,
  ENGINE_EVENTS,
  STEERING_EVENTS,
].flatMap(Object.keys);

/** A fact reads as its own name in capitals, unless its value matters to the sentence. */
const VALUES = {
  commit: '0123456789abcdef',
  commits: ['0123456789abcdef'],
  failed: ['lint'],
  notify: ['maintainer'],
  pinned: ['test'],
  count: 2,
  added: 1,
  outcome: 'no_progress',
};
const OPTIONAL = {
  reason: undefined,
  pinned: undefined,
  failure: undefined,
  takenFrom: undefined,
  from: undefined,
  lands: undefined,
  failed: [],
  notify: [],
};

const sentenceOf = (kind, values) =>
  eventSentence(
    new Proxy({ ...values, kind }, { get: (facts, name) => (name in facts ? facts[name] : name.toUpperCase()) }),
  );

test('no two tables name the same kind of event', () => {
  expect(KINDS).toEqual([...new Set(KINDS)]);
});

test('each kind of event has its sentence, with and without its optional facts', async () => {
  const lines = KINDS.flatMap((kind) => {
    const sentences = new Set([sentenceOf(kind, VALUES), sentenceOf(kind, { ...VALUES, ...OPTIONAL })]);
    return [...sentences].map((sentence) => `${kind.padEnd(24)} ${sentence}\n`);
  });
  await expect(lines.join('')).toMatchFileSnapshot('event-sentences.txt');
});
