// Everything that may happen next, with its weight. Most steps may be refused; the promises must hold either way.
import { strict as assert } from 'node:assert';
import { answerGate, choicesOf, withdrawByPerson } from '../../src/core/gate/answer.ts';
import { openGates } from '../../src/core/gate/blocking.ts';
import { openGate } from '../../src/core/gate/open.ts';
import { pauseGoal, resumeGoal } from '../../src/core/goal/status.ts';
import { claimTodo, handOff, releaseClaim, takeOver } from '../../src/core/todo/claim.ts';
import { deferTodo } from '../../src/core/todo/defer.ts';
import { addTodo } from '../../src/core/todo/edit.ts';
import { findTodo, liveTodo } from '../../src/core/todo/find.ts';
import { dropTodo, reopenTodo, supersedeTodo } from '../../src/core/todo/retire.ts';
import { ownTurn, renewTurn } from '../../src/core/turn/finish.ts';
import { LANES, PERSON } from './world.js';

const MINUTE = 60_000;

const tree = (w) => w.pick(w.trees);
/** Mostly a tree whose lane has a turn, which need not be that tree's own. */
const busyTree = (w, { agents } = w.stored) =>
  (w.chance(0.8) && w.pick(w.trees.filter(({ actor }) => agents.get(actor.id).turn))) || tree(w);
const anyone = (w) => (w.chance(0.5) ? PERSON : tree(w).actor);
const someTodo = (w, tx, g) => liveTodo(tx, g, w.pick([...g.todos.keys()]) ?? 'none');
const onTodo = (w, actor, rule) => w.change(actor, (tx, g) => rule(tx, g, someTodo(w, tx, g)));
const maybe = (w, odds, value) => (w.chance(odds) ? value : undefined);
const openPull = (w) => w.pick(w.pulls.filter(({ state }) => state === 'open')) ?? { reviews: [] };

const condition = (w, g) =>
  w.pick([
    `at:${new Date(w.machine.time + 300 * MINUTE).toISOString()}`,
    'release:v1',
    'release:never',
    `todo_done:${w.pick([...g.todos.keys()]) ?? 'a'}`,
  ]);

/** A claim that moves by hand ends the grant that a turn had. */
const moving = (rule) => (w) => {
  const { result } = onTodo(w, tree(w).actor, (tx, g, todo) => {
    const holder = todo.claim?.agent_id;
    rule(w, tx, g, todo);
    return holder !== todo.claim?.agent_id && todo.id;
  });
  if (result) w.grants.delete(result);
};

const STEPS = {
  start: [14, (w) => w.start(tree(w), w.chance(0.4))],
  finish: [
    14,
    (w) =>
      w.finish(busyTree(w), {
        done: w.chance(0.6),
        changed: w.chance(0.7),
        pushed: w.chance(0.75),
        passes: w.chance(0.6),
      }),
  ],
  renew: [1, (w, { actor, known } = tree(w)) => w.change(actor, (tx, g) => renewTurn(tx, g, ownTurn(tx, g, known)))],
  crash: [1, (w) => Object.assign(tree(w), { known: [], turn: undefined })],
  skew: [1, (w) => Object.assign(tree(w).actor, { skew: w.pick([-180, -30, 0, 0, 30, 180]) * MINUTE })],
  time: [6, (w) => Object.assign(w.machine, { time: w.machine.time + w.pick([1, 10, 50, 300, 1500]) * MINUTE })],
  audit: [1, (w) => w.audit(tree(w).actor, w.chance(0.5))],

  claim: [1, moving((_, tx, g, todo) => claimTodo(tx, g, todo))],
  release: [1, moving((_, tx, g, todo) => releaseClaim(tx, g, todo))],
  handoff: [1, moving((w, tx, g, todo) => handOff(tx, g, todo, { to: w.pick(LANES), note: 'Yours' }))],
  takeover: [1, moving((w, tx, g, todo) => takeOver(tx, g, todo, { reason: 'Mine', force: w.chance(0.5) }))],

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
            { blocks_lane: w.pick(LANES) },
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
  impostor: [
    2,
    (w) => {
      const posing = w.pick([
        { ...tree(w).actor, confirmed: true },
        { ...PERSON, host: 'claude-code' },
        { ...PERSON, confirmed: false },
      ]);
      const acts = [
        w.change(posing, (tx, g) => dropTodo(tx, g, someTodo(w, tx, g))),
        w.change(posing, (tx, g) =>
          answerGate(tx, g, openGates(g)[0] ?? openGate(tx, g, { question: 'Me?', blocks_goal: true }), {
            choice: 'reject',
            via: 'cli',
          }),
        ),
        w.start({ actor: { kind: 'agent', id: 'ghost' }, known: [] }),
      ];
      assert(
        acts.every(({ refused }) => refused),
        "Identity is explicit: an impostor's act was taken",
      );
    },
  ],

  reconcile: [6, (w) => w.reconcile({ deliver: w.chance(0.7) })],
  release_tag: [1, (w) => w.happened.add(w.pick(['release:v1', 'release:v1', 'release:v2']))],
  ci: [
    3,
    (w) =>
      Object.assign(w.pick(w.pulls.filter(({ ci }) => ci === 'pending')) ?? {}, { ci: w.pick(['passed', 'failed']) }),
  ],
  review: [
    1,
    (w) =>
      Object.assign(openPull(w), {
        reviews: [{ id: ++w.serial, by: 'maintainer', verdict: w.pick(['approved', 'changes_requested']) }],
      }),
  ],
  merge: [2, (w, pull = openPull(w)) => (w.chance(0.8) ? w.merge(pull) : Object.assign(pull, { state: 'closed' }))],
};

export const STEP_NAMES = Object.entries(STEPS).flatMap(([name, [weight]]) => Array(weight).fill(name));

export const take = (world, name) => STEPS[name][1](world);
