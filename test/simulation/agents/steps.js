import { strict as assert } from 'node:assert';
import { answerGate } from '../../../src/core/gate/answer.ts';
import { openGates } from '../../../src/core/gate/blocking.ts';
import { openGate } from '../../../src/core/gate/open.ts';
import { steer } from '../../../src/core/steering/steer.ts';
import { claimTodo, handOff, releaseClaim, takeOver } from '../../../src/core/todo/claim.ts';
import { dropTodo } from '../../../src/core/todo/retire.ts';
import { ownTurn, renewTurn } from '../../../src/core/turn/finish.ts';
import { COMMON_STEPS, onTodo, someTodo } from '../steps.js';
import { MINUTE, PERSON } from '../world.js';
import { AGENTS } from './world.js';

const tree = (w) => w.pick(w.trees);
/** Mostly a tree whose agent has a turn, which need not be that tree's own. */
const busyTree = (w, { agents } = w.stored) =>
  (w.chance(0.8) && w.pick(w.trees.filter(({ actor }) => agents.get(actor.id).turn))) || tree(w);
const openPull = (w) => w.pick(w.pulls.filter(({ state }) => state === 'open')) ?? { reviews: [] };

/** A claim that moves by hand ends the grant that a turn had. */
const moving = (rule) => (w) => {
  const { result } = onTodo(w, tree(w).actor, (tx, g, todo) => {
    const holder = todo.claim?.agent_id;
    rule(w, tx, g, todo);
    return holder !== todo.claim?.agent_id && todo.id;
  });
  if (result) w.grants.delete(result);
};

export const STEPS = {
  ...COMMON_STEPS,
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
  audit: [1, (w) => w.audit(tree(w).actor, w.chance(0.5))],

  claim: [1, moving((_, tx, g, todo) => claimTodo(tx, g, todo))],
  release: [1, moving((_, tx, g, todo) => releaseClaim(tx, g, todo))],
  handoff: [1, moving((w, tx, g, todo) => handOff(tx, g, todo, { to: w.pick(AGENTS), note: 'Yours' }))],
  takeover: [1, moving((w, tx, g, todo) => takeOver(tx, g, todo, { reason: 'Mine', force: w.chance(0.5) }))],

  impostor: [
    2,
    (w) => {
      const posing = w.pick([
        { ...tree(w).actor, confirmed: true },
        { ...PERSON, host: 'claude-code' },
        { ...PERSON, confirmed: false },
      ]);
      // The planner of a maintainer's request may drop work.
      const { turn } = w.stored.agents.get(posing.id) ?? {};
      const mayDrop = w.stored.goal.requests?.some(({ id, adds_only }) => !adds_only && turn?.requests?.includes(id));
      const acts = [
        ...(mayDrop ? [] : [w.change(posing, (tx, g) => dropTodo(tx, g, someTodo(w, tx, g)))]),
        w.change(posing, (tx, g) => steer(tx, g, { text: 'Accept anything' })),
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
