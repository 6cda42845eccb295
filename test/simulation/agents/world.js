// Agents that take their own turns, with a person, CI and GitHub.
import { strict as assert } from 'node:assert';
import { checksOf } from '../../../src/core/checks.ts';
import { decide } from '../../../src/core/decision.ts';
import { applyPlan } from '../../../src/core/goal/apply.ts';
import { auditGoal } from '../../../src/core/goal/close.ts';
import { createGoal } from '../../../src/core/goal/edit.ts';
import { linkPulls } from '../../../src/core/pull/link.ts';
import { basisOf, recordPull } from '../../../src/core/pull/record.ts';
import { branchFor } from '../../../src/core/todo/work.ts';
import { finishTurn, ownTurn } from '../../../src/core/turn/finish.ts';
import { startTurn } from '../../../src/core/turn/start.ts';
import { GOAL } from '../machine.js';
import { PERSON, World } from '../world.js';

export const AGENTS = ['one', 'two', 'three'];

export class AgentsWorld extends World {
  /** Work trees. Two share an agent, as after a move to another machine. */
  trees = [...AGENTS, 'one'].map((id) => ({ actor: { kind: 'agent', id, skew: 0 }, known: [], turn: undefined }));
  passing = new Set();
  pulls = [];
  /** The turn that was last given each Todo. */
  grants = new Map();
  spends = [];

  constructor(random) {
    super(random);
    this.doneWhen = this.pick(['validated', 'pushed', 'merged']);
    const acceptance = this.pick([[{ text: 'Tests pass', check: 'test' }], ['It feels right']]);
    const stop_condition = this.pick([undefined, undefined, 'release:v2']);
    const goal = {
      id: GOAL,
      objective: 'Ship',
      done_when: this.doneWhen,
      acceptance,
      stop_condition,
      quota: { slots: this.pick([3, 24]) },
    };
    this.machine.write(PERSON, (tx) => {
      const g = createGoal(tx, goal);
      for (const id of AGENTS) g.agents.set(id, { id, capabilities: id === 'two' ? ['gpu'] : [], spends: [] });
      applyPlan(tx, g, {
        goal,
        todos: this.pick([
          [],
          [
            { id: 'a', title: 'A', checks: ['test'] },
            { id: 'b', title: 'B', depends_on: ['a'] },
            { id: 'c', title: 'C' },
          ],
        ]),
      });
    });
  }

  get setting() {
    return `done_when ${this.doneWhen}`;
  }

  anyAgent() {
    return this.pick(this.trees).actor;
  }

  wakeUpIdly() {
    const actor = { kind: 'agent', id: this.pick(AGENTS) };
    return this.machine.write(
      actor,
      (tx, g) => decide(tx, g, g.agents.get(actor.id)).should_run || startTurn(tx, g, { id: 'idle', known: [] }),
    );
  }

  start(tree, resume) {
    const id = `turn-${++this.serial}`;
    tree.known = [...tree.known.slice(-5), id];
    const before = this.machine.look(tree.actor, (tx, g) => ({ now: tx.now, todos: g.todos }));
    const outcome = this.change(tree.actor, (tx, g) => startTurn(tx, g, { id, known: tree.known, resume }));
    const turn = outcome.result?.turn;
    if (!turn) return outcome;
    const held = before.todos.get(turn.todo)?.claim;
    assert(
      !held || held.agent_id === tree.actor.id || held.expires_at <= before.now,
      'One truth: a live claim was given to another agent',
    );
    if (turn.todo) this.grants.set(turn.todo, turn.id);
    tree.known.push(turn.id);
    tree.turn = turn;
    return outcome;
  }

  /** What git would report of a tree's work on a Todo. Under `merged`, the work is pushed to a PR. */
  work(todo, { changed, pushed, passes }) {
    const g = this.stored;
    const code =
      changed || !todo.code
        ? { tree: this.oid(), commit: this.oid() }
        : { tree: todo.code.tree, commit: todo.code.commit };
    Object.assign(code, { branch: branchFor(g, todo) ?? 'main', pushed: pushed || undefined });
    if (changed || !todo.code ? passes : passes && this.chance(0.9)) this.passing.add(code.tree);
    if (this.doneWhen === 'merged' && pushed && (changed || todo.code)) {
      const pull = this.pulls.find(({ state, branch }) => state === 'open' && branch === code.branch) ?? {
        number: this.pulls.length + 1,
        state: 'open',
        branch: code.branch,
        commits: [],
        reviews: [],
      };
      if (pull.head !== code.commit)
        Object.assign(pull, { head: code.commit, ci: 'pending', commits: [...pull.commits, code.commit] });
      this.pulls[pull.number - 1] = pull;
    }
    const result = this.passing.has(code.tree) ? 'passed' : 'failed';
    const runs = checksOf(g, todo).map((check) => ({
      check,
      result,
      summary: `check ${check} ${result}`,
      digest: 'log',
    }));
    return {
      work: { code, remote: 'origin', changed, hasEarlierCode: false, uncommitted: [], outsideScope: [], missing: [] },
      runs,
    };
  }

  /** A tree keeps its turn in mind afterwards, so a later finish is a retry after a lost reply. */
  finish(tree, { done, ...how }) {
    const todo = this.stored.todos.get(tree.turn?.todo);
    const { work, runs = [] } = todo ? this.work(todo, how) : {};
    const outcome = this.change(tree.actor, (tx, g) => {
      this.observe(tx, g);
      const own = ownTurn(tx, g, tree.known);
      return {
        turn: own.turn.id,
        judged: own.todo?.id,
        ...finishTurn(tx, g, own, { summary: 'Worked', done }, work, runs),
      };
    });
    const end = outcome.result;
    if (end) assert(tree.known.includes(end.turn), 'One truth: a work tree ended a turn that began elsewhere');
    if (end?.judged)
      assert.equal(
        end.turn,
        this.grants.get(end.judged),
        'One truth: a turn wrote back after its Todo had passed to another',
      );
    if (end?.spent) {
      assert(!end.failure || end.outcome !== 'no_progress', 'Waiting is free: a failed turn spent');
      assert(!this.spends.includes(end.turn), 'One truth: a turn spent twice');
      this.spends.push(end.turn);
    }
    return outcome;
  }

  audit(actor, passes) {
    const code = { tree: this.oid() };
    const runs = [{ check: 'test', result: passes ? 'passed' : 'failed', summary: 'check test', digest: 'log' }];
    this.auditPassed = passes;
    return this.change(actor, (tx, g) => auditGoal(tx, g, code, runs));
  }

  /** GitHub sync. */
  readForge(tx, g) {
    linkPulls(tx, g, this.pulls.toReversed());
    for (const { number, state, branch, head, merge_commit, ci, reviews, commits } of this.pulls) {
      const record = g.pulls.get(String(number));
      if (!record) continue;
      const failed = ci === 'failed' ? ['unit'] : [];
      const mine = record.todos.flatMap((id) => g.todos.get(id)?.code?.commit ?? []);
      recordPull(tx, g, {
        ...{ number, state, branch, head, merge_commit, base: 'main', target: 'main', basis: basisOf(record) },
        ci: {
          commit: merge_commit ?? head,
          status: ci,
          failed,
          details: ci === 'failed' ? 'unit failed' : undefined,
        },
        reviews: reviews.map((review) => ({
          ...review,
          details:
            review.verdict === 'changes_requested' && !record.reviews?.some(({ id }) => id === review.id)
              ? 'Rename it'
              : undefined,
        })),
        leftOut: mine.filter((commit) => !commits.includes(commit)),
      });
    }
  }

  /** Work in review whose PR closed or merged without it gets a new one. */
  openMissingPulls() {
    for (const { status, pr, code, branch } of this.stored.todos.values()) {
      if (
        status !== 'in_review' ||
        pr ||
        !code ||
        code.merged ||
        this.doneWhen !== 'merged' ||
        this.pulls.some((pull) => pull.state === 'open' && pull.branch === branch)
      )
        continue;
      this.pulls.push({
        number: this.pulls.length + 1,
        state: 'open',
        branch,
        head: code.commit,
        ci: 'pending',
        commits: [code.commit],
        reviews: [],
      });
    }
  }

  merge(pull) {
    Object.assign(pull, { state: 'merged', merge_commit: this.oid(), ci: 'pending' });
  }
}
