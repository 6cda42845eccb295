// What may happen in any world, each step with its weight. Most steps may be refused; the promises must hold either way.

import { answerGate, choicesOf, withdrawByPerson } from '../../src/core/gate/answer.ts';
import { openGates } from '../../src/core/gate/blocking.ts';
import { openGate } from '../../src/core/gate/open.ts';
import { pauseGoal, resumeGoal } from '../../src/core/goal/status.ts';
import { steer } from '../../src/core/steering/steer.ts';
import { deferTodo } from '../../src/core/todo/defer.ts';
import { addTodo } from '../../src/core/todo/edit.ts';
import { findTodo, liveTodo } from '../../src/core/todo/find.ts';
import { dropTodo, reopenTodo, supersedeTodo } from '../../src/core/todo/retire.ts';
import { MINUTE, PERSON } from './world.js';

const anyone = (w) => (w.chance(0.5) ? PERSON : w.anyAgent());
export const someTodo = (w, tx, g) => liveTodo(tx, g, w.pick([...g.todos.keys()]) ?? 'none');
export const onTodo = (w, actor, rule) => w.change(actor, (tx, g) => rule(tx, g, someTodo(w, tx, g)));
const maybe = (w, odds, value) => (w.chance(odds) ? value : undefined);

const condition = (w, g) =>
  w.pick([
    `at:${new Date(w.machine.time + 300 * MINUTE).toISOString()}`,
    'release:v1',
    'release:never',
    `todo_done:${w.pick([...g.todos.keys()]) ?? 'a'}`,
  ]);

export const COMMON_STEPS = {
  time: [6, (w) => Object.assign(w.machine, { time: w.machine.time + w.pick([1, 10, 50, 300, 1500]) * MINUTE })],
  add: [
    4,
    (w) =>
      w.change(anyone(w), (tx, g) => {
        if (g.todos.size >= 8) return;
        addTodo(tx, g, {
          title: 'Work',
          priority: w.pick([0, 2, 4]),
          depends_on: maybe(w, g.todos.size ? 0.4 : 0, [w.pick([...g.todos.keys()])]),
          checks: maybe(w, 0.6, ['test']),
          scopes: maybe(w, 0.2, ['api']),
          write_scope: maybe(w, 0.3, [w.pick(['src', 'docs'])]),
          capabilities: maybe(w, 0.15, [w.pick(['gpu', 'nobody-has-it'])]),
          effects: maybe(w, 0.15, [w.pick(['release:v1', condition(w, g)])]),
          defer_until: maybe(w, 0.15, condition(w, g)),
        });
      }),
  ],
  defer: [1, (w) => onTodo(w, anyone(w), (tx, g, todo) => deferTodo(tx, g, todo, condition(w, g)))],
  supersede: [1, (w) => onTodo(w, anyone(w), (tx, g, todo) => supersedeTodo(tx, g, todo, someTodo(w, tx, g)))],
  drop: [1, (w) => onTodo(w, PERSON, dropTodo)],
  reopen: [
    1,
    (w) =>
      w.change(PERSON, (tx, g) =>
        reopenTodo(tx, g, findTodo(tx, g, w.pick([...g.progress.recent, ...g.todos.values()])?.id ?? 'none')),
      ),
  ],
  steer: [
    1,
    (w) => w.change(PERSON, (tx, g) => steer(tx, g, { text: `Wish ${++w.serial}`, adds_only: maybe(w, 0.3, true) })),
  ],
  pause: [1, (w) => w.change(PERSON, w.chance(0.25) ? pauseGoal : resumeGoal)],

  ask: [
    2,
    (w) =>
      onTodo(w, anyone(w), (tx, g, { id }) =>
        openGate(tx, g, {
          question: 'May we?',
          ...w.pick([
            { blocks: [id] },
            { blocks: [id] },
            { scope: 'api' },
            { blocks_lane: w.anyAgent().id },
            { blocks_goal: true },
            { kind: 'user_action' },
          ]),
        }),
      ),
  ],
  answer: [
    6,
    (w) =>
      w.change(PERSON, (tx, g) => {
        const gate = w.pick(openGates(g));
        if (gate && w.chance(0.1)) withdrawByPerson(tx, g, gate);
        else if (gate)
          answerGate(tx, g, gate, { choice: w.chance(0.6) ? choicesOf(gate)[0] : w.pick(choicesOf(gate)), via: 'cli' });
      }),
  ],
  reconcile: [6, (w) => w.reconcile({ deliver: w.chance(0.7) })],
  release_tag: [1, (w) => w.happened.add(w.pick(['release:v1', 'release:v1', 'release:v2']))],
};
