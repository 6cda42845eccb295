// A Goal that `loopx run` serves, in memory. The test says what the agent, git and the checks would report.
import { answerGate } from '../../src/app/gate/gate.ts';
import { checksOf } from '../../src/core/checks.ts';
import { recordLanding } from '../../src/core/landing/land.ts';
import { prepareGoal } from '../../src/core/landing/prepare.ts';
import { readyToLand } from '../../src/core/landing/standing.ts';
import { finishTurn, ownTurn } from '../../src/core/turn/finish.ts';
import { closeJobTurn, startJobTurn } from '../../src/core/turn/job.ts';
import { givenGoal } from './rules.js';

const RUNNER = { kind: 'ci', id: 'loopx run' };

export const oid = (number) => String(number).padStart(40, 'a');

export const passed = (check) => ({
  check,
  result: 'passed',
  summary: `check ${check} passed`,
  digest: '0'.repeat(64),
});

/** `todos` are ids, or `[id, fields]`. The other fields are those of `Preparation`. */
export function givenServedGoal({ todos = ['a'], goal: fields, config, ...how } = {}) {
  const goal = givenGoal(fields);
  for (const todo of todos) goal.withTodo(...[todo].flat());
  const preparation = { into: 'loopx/goal/ship', base: 'main', commit: oid(0), jobs: 1, checks: [], ...how };
  goal.given((tx, g) => prepareGoal(tx, g, { ...preparation, config: { checks: { test: {} }, ...config } }));
  const write = (actor, rule) => goal.machine.commit(actor, (tx) => rule(tx, tx.state.goals.get(goal.id))).result;

  return Object.assign(goal, {
    /** One write of the runner itself. */
    runner: (rule) => write(RUNNER, rule),

    /** Gives the agent and the turn, or nothing when no turn may start. */
    start(idlePeers = 0) {
      const job = { id: `turn-${goal.commits}`, process: { machine: 'm', pid: 1 }, host_surface: 'shell', idlePeers };
      return goal.runner((tx, g) => startJobTurn(tx, g, job));
    },

    finish({ agent, turn }, { done = true, usage, summary = 'Did the work' } = {}) {
      const code = { branch: `work/${turn.todo}`, commit: oid(goal.commits), tree: oid(goal.commits), pushed: true };
      const facts = { changed: true, hasEarlierCode: true, uncommitted: [], outsideScope: [], missing: [] };
      return write({ kind: 'agent', id: agent.id }, (tx, g) => {
        const own = ownTurn(tx, g, [turn.id]);
        const runs = own.todo ? checksOf(g, own.todo).map(passed) : [];
        const ended = finishTurn(tx, g, own, { summary, done, usage }, { ...facts, code, remote: 'origin' }, runs);
        closeJobTurn(tx, g, own, { ran: 'agent' });
        return ended;
      });
    },

    takeTurn: (how) => goal.finish(goal.start(), how),

    offers: () =>
      goal.look((tx, g) => readyToLand(g, tx.now).map(({ id, code }) => ({ todo: id, commit: code.commit }))),

    land(offers = goal.offers()) {
      const tip = oid(goal.commits);
      const landed = { offers: offers.map((offer) => ({ ...offer, landed: tip })), code: { commit: tip, tree: tip } };
      goal.runner((tx, g) => recordLanding(tx, g, { ...landed, runs: [passed('test')] }));
      return tip;
    },

    questions: () => goal.gates().flatMap(({ status, question }) => (status === 'open' ? question : [])),

    answer(choice, note) {
      const { id } = goal.gates().find(({ status }) => status === 'open');
      return goal.person.call(answerGate, { id, choice, note });
    },
  });
}
