// A Goal that two `loopx run` processes serve, with a code remote, a host that bills and limits, and a person.
import { checksOf } from '../../../src/core/checks.ts';
import { LoopxError } from '../../../src/core/errors.ts';
import { applyPlan } from '../../../src/core/goal/apply.ts';
import { auditGoal } from '../../../src/core/goal/close.ts';
import { createGoal } from '../../../src/core/goal/edit.ts';
import { stillOpen } from '../../../src/core/goal/still-open.ts';
import { recordHandoverMerged } from '../../../src/core/landing/handover.ts';
import { prepareGoal } from '../../../src/core/landing/prepare.ts';
import { awaitedHandover, workBranchName } from '../../../src/core/landing/standing.ts';
import { activeLimits } from '../../../src/core/limits/usage-limit.ts';
import { addTodo } from '../../../src/core/todo/edit.ts';
import { finishTurn, isJudged } from '../../../src/core/turn/finish.ts';
import { freeAbandonedTurns, startJobTurn } from '../../../src/core/turn/job.ts';
import { cutShort } from '../../../src/engine/job/job-turn.ts';
import { endJobTurn } from '../../../src/engine/job/write-back.ts';
import { GOAL } from '../machine.js';
import { BOT, MINUTE, PERSON, World } from '../world.js';
import { SimulatedGit } from './git.js';
import { checkPush, checkStart, limitIsNoFailure } from './promises.js';
import { SimulatedSupervisor } from './supervisor.js';

const PRESET = 'claude';
const JOBS = 2;

const TODOS = [
  { id: 'a', title: 'A' },
  { id: 'b', title: 'B' },
  { id: 'c', title: 'C' },
  { id: 'd', title: 'D', depends_on: ['a', 'b'] },
  { id: 'e', title: 'E', depends_on: ['d'] },
];

const checkRun = (check, passes) => ({ check, result: passes ? 'passed' : 'failed', summary: check, digest: 'log' });

export class RunWorld extends World {
  git = new SimulatedGit(() => this.oid());
  /** The checks that a lander saw pass, by commit. */
  passed = new Map();
  /** What the host has billed for the turns that were written back. */
  billedUsd = 0;
  /** When the host's usage limit resets, as far as a supervisor has been told. */
  limitedUntil = 0;
  /** How many turns each Todo has had since a person last looked at it. */
  turnsOn = new Map();
  /** The tip of `into` that the person has merged. */
  mergedTip;

  constructor(random) {
    super(random);
    this.machine.checks.set('lint', 'digest');
    this.sharesRemote = this.chance(0.5);
    this.branches = { into: this.pick(['main', 'loopx/goal/sim']), base: 'main' };
    this.intoRef = `refs/heads/${this.branches.into}`;
    const commit = this.git.addCommit({ tree: this.git.addTree([]), parents: [], message: '' });
    this.git.refs.set(this.intoRef, commit);
    const goal = { id: GOAL, objective: 'Ship', acceptance: [{ text: 'Tests pass', check: 'test' }] };
    const config = { checks: { test: {} }, max_turns: this.pick([2, 4]), budget_usd: this.pick([undefined, 3, 8]) };
    this.machine.commit(PERSON, (tx) => {
      const g = createGoal(tx, goal);
      applyPlan(tx, g, { goal, todos: this.pick([[], TODOS, TODOS, TODOS]) });
      prepareGoal(tx, g, { ...this.branches, commit, config, jobs: JOBS, checks: ['test'] });
    });
    this.supervisors = [new SimulatedSupervisor(this), new SimulatedSupervisor(this)];
  }

  get setting() {
    return `into ${this.branches.into}, with the state on ${this.sharesRemote ? 'the same' : 'another'} remote`;
  }

  get tip() {
    return this.git.refs.get(this.intoRef);
  }

  anyAgent() {
    return { kind: 'agent', id: this.pick([...this.stored.agents.keys()]) ?? 'job-1' };
  }

  requirePushable(updates) {
    this.git.requireUnmoved(updates);
    for (const { ref, to } of updates) if (ref === this.intoRef) checkPush(this, to);
  }

  runChecks(commit, checks) {
    const passes = this.git.passes(commit);
    if (passes) this.passed.set(commit, checks);
    const runs = checks.map((check) => ({ run: checkRun(check, passes) }));
    return { runs, failure: passes ? undefined : { summary: 'check test failed', details: 'AssertionError' } };
  }

  readForge(tx, g) {
    if (this.mergedTip === g.progress.handover?.commit) recordHandoverMerged(tx, g, this.mergedTip);
  }

  mergeHandover() {
    this.mergedTip = awaitedHandover(this.stored)?.commit ?? this.mergedTip;
  }

  /** SIGKILL, and the same command again. Its jobs and its lander never go on. */
  restart(supervisor) {
    this.supervisors[this.supervisors.indexOf(supervisor)] = new SimulatedSupervisor(this);
  }

  freeAbandonedTurns() {
    const hasDied = ({ turn }) =>
      turn.process && this.supervisors.every(({ process }) => process.pid !== turn.process.pid);
    return this.change(BOT, (tx, g) => freeAbandonedTurns(tx, g, hasDied));
  }

  #startTurn(tx, g, { process, jobs }) {
    if (activeLimits(g, tx.now, PRESET).length) return undefined;
    const idlePeers = JOBS - jobs.length - 1;
    return startJobTurn(tx, g, { id: `turn-${++this.serial}`, process, host_surface: 'shell', idlePeers });
  }

  wakeUpIdly() {
    const { result, wrote } = this.machine.write(BOT, (tx, g) => {
      const started = this.#startTurn(tx, g, { ...this.supervisors[0], jobs: [] });
      if (started) throw new LoopxError('not_idle', 'There is work.');
    });
    return { wrote: wrote && !result };
  }

  async start(supervisor) {
    if (supervisor.jobs.length >= JOBS) return;
    const { result: started } = this.change(BOT, (tx, g) => this.#startTurn(tx, g, supervisor));
    if (!started) return;
    const { served } = supervisor;
    const { agent, turn } = started;
    const base = await served.tip(this.stored.progress.tip);
    checkStart(this, turn, base);
    const session = supervisor.session({ actor: { kind: 'agent', id: agent.id } });
    const { signal } = served.run;
    supervisor.jobs.push({ served, session, signal, turn, base, agentId: agent.id, spec: { preset: PRESET } });
  }

  /** The agent's work as one commit on what it started from, judged as a job judges it. */
  #todoConclusion({ turn, base }, outcome, { done, passes, change }) {
    const commit = this.git.commitOn(base, change);
    const branch = workBranchName(GOAL, turn.todo);
    const code = { branch, commit, tree: this.git.commits.get(commit).tree, pushed: true, turn: turn.id };
    const facts = { remote: 'origin', changed: true, hasEarlierCode: true, uncommitted: [], outsideScope: [] };
    const end = (tx, g, own) => {
      this.observe(tx, g);
      const runs = (own.todo ? checksOf(g, own.todo) : []).map((name) =>
        checkRun(name, passes && this.git.passes(commit)),
      );
      const offer = { summary: 'Worked', done: done && isJudged(tx, g, own), usage: outcome.usage };
      return finishTurn(tx, g, own, offer, { ...facts, code, missing: [] }, runs);
    };
    return { outcome, end, refs: [{ ref: `refs/heads/${branch}`, to: commit }] };
  }

  #planConclusion(outcome, { done }) {
    const end = (tx, g, own) => {
      if (done) addTodo(tx, g, { title: 'Mend it' });
      return finishTurn(tx, g, own, { summary: 'Planned', usage: outcome.usage }, undefined, []);
    };
    return { outcome, end };
  }

  #auditConclusion({ base }, { passes }) {
    const end = (tx, g, { agent }) => {
      if (stillOpen(g).length > 0 || !this.git.contains(base, g.progress.tip)) agent.turn = undefined;
      else auditGoal(tx, g, { commit: base, tree: this.git.commits.get(base).tree }, [checkRun('test', passes)]);
      return {};
    };
    return { end };
  }

  /** Ends a job's turn. `how.error` is the code with which its agent failed, if it did. */
  async finish(supervisor, job, how) {
    const { turn } = job;
    supervisor.jobs.splice(supervisor.jobs.indexOf(job), 1);
    if (turn.kind === 'audit') return endJobTurn(job, this.#auditConclusion(job, how), () => false);
    if (how.error === 'usage_limit') return this.#hitLimit(job);
    const outcome = { usage: { cost_usd: how.cost_usd } };
    const conclusion = how.error
      ? cutShort(new LoopxError(how.error, 'The agent command exited with 1.'), outcome)
      : turn.todo
        ? this.#todoConclusion(job, outcome, how)
        : this.#planConclusion(outcome, how);
    this.billedUsd += how.cost_usd ?? 0;
    const wasJudged = this.machine.look(BOT, (tx, g) =>
      isJudged(tx, g, { todo: g.todos.get(turn.todo), agent: { id: job.agentId } }),
    );
    const written = await endJobTurn(job, conclusion, () => false);
    if (wasJudged && written.outcome === 'progress')
      this.turnsOn.set(turn.todo, (this.turnsOn.get(turn.todo) ?? 0) + 1);
    return written;
  }

  async #hitLimit(job) {
    const waitMs = this.pick([undefined, 30 * MINUTE, 240 * MINUTE]);
    const retry_at = waitMs && new Date(this.machine.time + waitMs).toISOString();
    const outcome = { usage: {}, limit: { message: 'The usage limit is reached.', retry_at } };
    const before = this.machine.look(BOT, (_, g) => g);
    const { fault, failure } = await endJobTurn(
      job,
      cutShort(new LoopxError('usage_limit', 'Limit.'), outcome),
      () => true,
    );
    if (failure.code !== 'usage_limit') return;
    this.limitedUntil = this.machine.time + (waitMs ?? 1);
    limitIsNoFailure(before, this.stored, fault);
  }
}
