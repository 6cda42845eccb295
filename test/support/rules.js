// Rule tests in memory, as given, when, then. docs/testing.md has an example.
//
// Given: `givenGoal(fields)` or `givenExample()`, then `withTodo`, `withGate`, `agent`, `wait`, and `given(rule)` for
// any other fact. `givenServedGoal()` in served.js adds the jobs and landings of `loopx run`.
//
// When: a caller's `call(useCase, input)` for a use case that needs no git, and `write(rule)` for any rule. `claim`,
// `startTurn`, `finishTurn`, `takeTurn`, `complete` and `closeGoal` stand in for those that do, and the test says what
// git and the checks report. test/core/command-line.test.js shows that flags reach the rules.
//
// Then: the answer, `toBeRefused(code)`, and the Goal's `events`, `commits`, `todo(id)`, `states()`, `gates()`,
// `status()` and `look(rule)`.
import { expect } from 'vitest';
import { checkedWrite } from '../../src/app/evidence/checked-write.ts';
import { applyPlan } from '../../src/app/goal/goal.ts';
import { shouldRun } from '../../src/app/quota/quota.ts';
import { shownTodo } from '../../src/app/todo/todo.ts';
import { ownTurn, writeBack } from '../../src/app/turn/finish.ts';
import { readMemo, updateMemo } from '../../src/app/turn/memo.ts';
import { findAgent } from '../../src/core/agent.ts';
import { acceptanceChecks, checksOf } from '../../src/core/checks.ts';
import { LoopxError } from '../../src/core/errors.ts';
import { Frontier } from '../../src/core/frontier.ts';
import { openGate } from '../../src/core/gate/open.ts';
import { auditGoal } from '../../src/core/goal/close.ts';
import { createGoal, editGoal } from '../../src/core/goal/edit.ts';
import { startGoal } from '../../src/core/goal/start.ts';
import { byAge } from '../../src/core/model.ts';
import { goalStatus } from '../../src/core/status.ts';
import { durationMs } from '../../src/core/time.ts';
import { claimTodo } from '../../src/core/todo/claim.ts';
import { submitWork } from '../../src/core/todo/done.ts';
import { addTodo } from '../../src/core/todo/edit.ts';
import { liveTodo } from '../../src/core/todo/find.ts';
import { isJudged } from '../../src/core/turn/finish.ts';
import { packetFor } from '../../src/core/turn/packet.ts';
import { startTurn } from '../../src/core/turn/start.ts';
import { Machine } from './machine.js';
import { MemorySession } from './memory-session.js';

const PERSON = { kind: 'person', id: 'maintainer', confirmed: true };

expect.extend({
  /** `await expect(act).toBeRefused(code, facts)`. `facts` are further fields of the error, such as `exit`. */
  async toBeRefused(act, code, facts = {}) {
    const outcome = await act.then(
      () => ({ code: 'not refused' }),
      (error) => (error instanceof LoopxError ? error : Promise.reject(error)),
    );
    const expected = { code, ...facts };
    const actual = Object.fromEntries(Object.keys(expected).map((key) => [key, outcome[key]]));
    const message = () => `Expected the refusal "${code}", and got "${outcome.code}". ${outcome.message ?? ''}`;
    return { pass: this.equals(actual, expected), message, actual, expected };
  },
});

/** What the checks report. Those named in `failing` fail. */
const runsOf = (checks, failing = []) =>
  checks.map((check) => {
    const result = failing.includes(check) ? 'failed' : 'passed';
    return { check, result, summary: `check ${check} ${result}`, digest: '0'.repeat(64) };
  });

/** A person or an agent, in one work tree. Each act is a promise, which rejects when a rule refuses it. */
class Caller {
  constructor(machine, options, workTree = new Map()) {
    Object.assign(this, { machine, options, workTree });
  }

  get session() {
    return new MemorySession(this.machine, this.workTree, this.options);
  }

  /** The same caller with other session options, such as `env` or `as_person`. */
  with(options) {
    return new Caller(this.machine, { ...this.options, ...options }, this.workTree);
  }

  inAnotherWorkTree() {
    return new Caller(this.machine, this.options);
  }

  /** Calls a use case of the library that needs no git, such as `editTodo` or `answerGate`. */
  async call(useCase, input) {
    return useCase(this.session, input);
  }

  /** Runs any rule of src/core as one write: `(tx, g) => result`. */
  async write(rule) {
    return (await this.session.change('test', {}, (tx, g) => ({ result: rule(tx, g) }))).result;
  }

  applyPlan(plan) {
    return this.call(applyPlan, typeof plan === 'string' ? { text: plan } : { plan });
  }

  decision() {
    return this.call(shouldRun);
  }

  async mode() {
    return (await this.decision()).mode;
  }

  // The use cases of the acts below ask git and run checks. Here the test says what those would report.

  claim(id, lease) {
    const rule = (tx, g) => {
      const todo = liveTodo(tx, g, id);
      claimTodo(tx, g, todo, lease);
      return { todo: todo.id };
    };
    return this.session.change('todo claim', {}, rule, shownTodo);
  }

  /** Gives the decision, with `turn` and `packet` if there is something to run. */
  startTurn(input) {
    const { session, machine } = this;
    const rule = (tx, g) => {
      const known = readMemo(session, g.goal.id, tx.actor.id).turns;
      const started = startTurn(tx, g, { ...input, id: `turn-${machine.commits}`, known });
      if (started.turn) updateMemo(session, g.goal.id, tx.actor.id, { turns: [...known, started.turn.id] });
      return started;
    };
    return session.change('turn start', {}, rule, (tx, g, { decision, turn }) => ({
      ...decision,
      turn,
      packet: turn && packetFor(tx, g, findAgent(g, tx.actor.id), turn, { remote: 'origin' }),
    }));
  }

  /**
   * `failing` names the checks that fail, and `observed` lists `[condition, verdict]`. Other fields are those of
   * `Work`, such as `changed` and `code`. A failed validation is recorded and then thrown, as in the product.
   */
  async finishTurn({ summary = 'Did the work', done, strict, failing, observed = [], ...work } = {}) {
    const { session } = this;
    const checks = await session.peek((tx) => {
      const [g, own] = [session.goal(tx), ownTurn(session, tx)];
      return isJudged(tx, g, own, done) ? checksOf(g, own.todo) : [];
    });
    const runs = runsOf(checks, failing).map((run) => ({ run, report: { runners: [], tests: [], problems: [] } }));
    return writeBack(session, { summary, done, strict }, async () => ({ work: this.work(work), runs, observed }));
  }

  /** One whole turn. It offers its Todo as done unless `done` is false. */
  async takeTurn(facts) {
    await this.startTurn();
    return this.finishTurn({ done: true, ...facts });
  }

  /** `todo done`, with the same facts as `finishTurn`. */
  complete(id, { summary = 'Did the work', strict, failing, observed = [], ...work } = {}) {
    const offer = { summary, strict, done: true, work: this.work(work) };
    const rule = (tx, g) => {
      const todo = liveTodo(tx, g, id);
      tx.observe(observed);
      return { todo: todo.id, failure: submitWork(tx, g, todo, offer, runsOf(checksOf(g, todo), failing)) };
    };
    return this.checked(rule, (tx, g, result) => ({ ...result, ...shownTodo(tx, g, result) }));
  }

  closeGoal({ failing } = {}) {
    const rule = (tx, g) => ({ failure: auditGoal(tx, g, this.work().code, runsOf(acceptanceChecks(g), failing)) });
    return this.checked(rule, (_, g, result) => ({ ...result, goal: g.goal }));
  }

  checked(decide, present) {
    return checkedWrite(this.session, { facts: async () => ({ runs: [] }), decide, present, next: () => [] });
  }

  /** What git would say of the work tree. Changed code has a tree of its own. */
  work({ code, ...facts } = {}) {
    if (facts.changed) this.workTree.set('tree', this.machine.revision);
    const tree = this.workTree.get('tree') ?? 'f'.repeat(40);
    const clean = { changed: false, hasEarlierCode: false, uncommitted: [], outsideScope: [], missing: [] };
    return { ...clean, remote: 'origin', code: { tree, commit: tree, branch: 'main', ...code }, ...facts };
  }
}

/** One Goal on a state branch in memory. */
class Scenario {
  constructor(id, machine = new Machine()) {
    Object.assign(this, { id, machine });
    /** The maintainer, who has confirmed being a person. */
    this.person = new Caller(machine, { as_person: true });
  }

  // Given

  /** Sets a fact up with any rule, as a person: `(tx, g) => …`. */
  given(rule) {
    this.machine.commit(PERSON, (tx) => rule(tx, tx.state.goals.get(this.id)));
    return this;
  }

  withTodo(id, fields) {
    return this.given((tx, g) => addTodo(tx, g, { id, title: id.toUpperCase(), ...fields }));
  }

  withGate(id, fields) {
    return this.given((tx, g) => openGate(tx, g, { id, question: 'May we?', ...fields }));
  }

  /** Registers an agent, and returns it as a caller with a work tree of its own. */
  agent(agent_id, { capabilities } = {}) {
    const request = { goal: { id: this.id }, agent_id, new_peer: true, capabilities, host_surface: 'shell' };
    this.given((tx) => startGoal(tx, { ...request, surfaces: ['shell'], boundAgent() {}, command: 'loopx' }));
    return this.caller({ agent_id });
  }

  /** Anybody else, by the options of their session. */
  caller(options) {
    return new Caller(this.machine, options);
  }

  /** Moves the clock on by a duration such as `46m`. */
  wait(duration) {
    this.machine.time += durationMs(duration);
  }

  // Then

  /** Reads the settled state: `(tx, g) => answer`. */
  look(rule) {
    return this.machine.view(PERSON, (tx) => rule(tx, tx.state.goals.get(this.id)));
  }

  /** The events of the last write. */
  get events() {
    return this.machine.events;
  }

  get commits() {
    return this.machine.commits;
  }

  /** A Todo as `todo show` gives it. */
  todo(id) {
    return this.look((tx, g) => shownTodo(tx, g, { todo: id }).todo);
  }

  /** The state of every Todo, finished ones too, by id. */
  states() {
    return this.look((tx, g) => {
      const frontier = new Frontier(g, tx.now);
      const todos = [...g.todos.values(), ...tx.allFinished(g)];
      return Object.fromEntries(todos.map((todo) => [todo.id, frontier.stateOf(todo)]));
    });
  }

  /** Oldest first. */
  gates() {
    return this.look((_, g) => [...g.gates.values()].sort(byAge));
  }

  status() {
    return this.look(goalStatus);
  }
}

/** A Goal with the given plan fields, and no Todos yet. The config file defines one check, `test`. */
export function givenGoal(fields) {
  const goal = { id: 'ship', objective: 'Ship', ...fields };
  return new Scenario(goal.id).given((tx) => editGoal(tx, createGoal(tx, goal), goal));
}

/** The Goal of `EXAMPLE` in world.js: `a` is ready, `b` depends on it, Gate `g` blocks `c`, and `d` waits for `c`. */
export const givenExample = () =>
  givenGoal({ acceptance: [{ text: 'Schema tests pass', check: 'test' }] })
    .withTodo('a')
    .withTodo('b', { depends_on: ['a'], checks: ['test'] })
    .withTodo('c')
    .withTodo('d', { defer_until: 'todo_done:c' })
    .withGate('g', { options: ['error_code', 'code'], scope: 'response.error_code', blocks: ['c'] });
