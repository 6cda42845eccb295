import type { Session } from '../../app/session/session.ts';
import { blame } from '../../core/blame.ts';
import { acceptanceChecks, acceptanceOnlyChecks, checksOf } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { lostRace } from '../../core/error-codes.ts';
import { LoopxError, refused } from '../../core/errors.ts';
import type { CheckRun } from '../../core/evidence.ts';
import type { Offer, WhyNotLanded } from '../../core/landing/land.ts';
import { recordLanding, recordTip, requireLandable, returnToAgent } from '../../core/landing/land.ts';
import { recordRewrite } from '../../core/landing/rewritten.ts';
import { readyToLand, workBranchName } from '../../core/landing/standing.ts';
import type { GoalState, Todo } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import { listed, oneLine } from '../../core/text.ts';
import { treeOf } from '../../git/merge.ts';
import type { RefUpdate } from '../../git/push.ts';
import { branchMoved } from '../../git/ref-update.ts';
import { resultsOf } from '../../proof/checks.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { requireWorkAtFault } from '../blame/culprit.ts';
import { trySteadily } from '../blame/steady.ts';
import { prePushRefusal } from '../commit/own-commit.ts';
import { findBrokenAcceptance } from '../delivery/acceptance.ts';
import type { Trial } from '../delivery/trial.ts';
import { tryCommit } from '../delivery/trial.ts';
import { mergeBase } from './base.ts';
import type { Batch } from './batch.ts';
import { buildBatch, landedAlready } from './batch.ts';
import { holdContestedWork } from './contested.ts';
import type { LandingGoal } from './landing-goal.ts';
import { commitLessons } from './lessons.ts';
import { findLostOnLanding } from './lost-tests.ts';
import { judgePushedTip } from './pushed-tip.ts';
import { revertWork } from './revert.ts';
import { inspectRewrite } from './rewritten.ts';

/** What a commit must pass that is no Todo's work. */
const checksOfGoal = (g: GoalState) => ({
  checks: g.goal.checks,
  acceptance: acceptanceChecks(g).filter((name) => !g.goal.checks.includes(name)),
});

/**
 * Moves one Goal's `into` forward, and only to commits that have passed the checks. Every machine has a lander, and a
 * compare-and-swap decides between them, so there is no queue to lose.
 */
export class Lander {
  /** What is being checked now, for the live view. */
  trying?: string;
  private readonly inTurn = oneAtATime();
  private trial?: { tip: string; stop: AbortController };

  constructor(readonly served: LandingGoal) {}

  private look() {
    const { session } = this.served;
    return session.peek((tx) => {
      const g = session.goal(tx);
      return { g, ready: readyToLand(g, tx.now) };
    });
  }

  /** Gives up checks that can no longer lead to a landing, because another machine has moved `into`. */
  noticeTip() {
    const { run, branches } = this.served;
    if (this.trial && run.branches.tip(branches.into) !== this.trial.tip)
      this.trial.stop.abort(new LoopxError('branch_moved', `${branches.into} has moved.`));
  }

  /** Lands what is ready, or takes one step toward that. Losing a race is no error: the next step starts afresh. */
  landOnce(): Promise<void> {
    return this.exclusively(async () => {
      const { served } = this;
      const { g, ready } = await this.look();
      const tip = await served.tip(g.progress.tip);
      // With the state on another remote, a landing whose record was lost may lie before the recorded tip.
      const mayHoldUnrecorded = tip !== g.progress.tip || !served.run.clone.sharesRemote;
      if (mayHoldUnrecorded && (await this.adopt(g.progress.tip, tip, ready))) return;
      if (await holdContestedWork(served, g, tip, ready)) return;
      const todos = ready.slice(0, this.served.suspects ? Math.ceil(this.served.suspects / 2) : undefined);
      const batch = await buildBatch(served, tip, todos);
      if (batch.offers.length) await this.tryBatch(g, tip, batch);
      else this.served.suspects = 0;
      // Only now, so that their agents start from what has just landed.
      await Promise.all(batch.rejected.map(({ offer, why }) => this.sendBack(offer, why)));
    });
  }

  private async tryBatch(g: GoalState, tip: string, batch: Batch) {
    const { into } = this.served.branches;
    const ids = batch.offers.map(({ todo }) => todo);
    const todos = ids.flatMap((id) => g.todos.get(id) ?? []);
    const commits = batch.offers.map(({ landed }) => landed);
    const { runs, failure } = await this.tryOnTip(tip, commits, listed(ids), {
      checks: unique(todos.flatMap((todo) => checksOf(g, todo))),
      acceptance: acceptanceOnlyChecks(g, todos),
      todos,
      mayMendTip: todos.some((todo) => todo.repairs_tip),
    });
    if (!failure) await this.land(batch, resultsOf(runs), [{ ref: branchRef(into), from: tip, to: batch.commit }]);
    else if (ids.length === 1) {
      const summary = `merged with ${into} as it is now, ${failure.summary}.`;
      await this.sendBack(batch.offers[0] as Offer, { ...failure, summary });
    }
    this.served.suspects = !failure ? Math.max(0, this.served.suspects - ids.length) : ids.length > 1 ? ids.length : 0;
  }

  /** Merges the base branch in, if it has moved. */
  catchUpWithBase(): Promise<void> {
    return this.exclusively(async () => {
      const recorded = (await this.look()).g.progress.tip;
      let g = await this.adoptPushes();
      if (g.progress.tip !== recorded && (await judgePushedTip(this.served, g))) ({ g } = await this.look());
      await mergeBase(this.served, g, (tip, commit) =>
        this.tryOnTip(tip, [commit], this.served.branches.base, checksOfGoal(g)),
      );
    });
  }

  /** Takes out the work that a person has reverted. */
  revert(): Promise<void> {
    return this.addOwnCommits(revertWork, 'a revert');
  }

  /** Adds the Goal's standing lessons to the project's instructions. */
  writeLessons(): Promise<void> {
    return this.addOwnCommits(commitLessons, 'the lessons');
  }

  /** Runs a step that makes commits with no agent. They must pass the Goal's checks like any other. */
  private addOwnCommits(step: typeof commitLessons, what: string): Promise<void> {
    return this.exclusively(async () => {
      const g = await this.adoptPushes();
      const checks = { ...checksOfGoal(g), mayMendTip: true };
      await step(this.served, g, (tip, commit) => this.tryOnTip(tip, [commit], what, checks));
    });
  }

  private exclusively(work: () => Promise<void>): Promise<void> {
    const { run, branches, session } = this.served;
    return this.inTurn(work).catch(async (error: unknown) => {
      if (!(error instanceof LoopxError) || !(lostRace(error) || blame(error) === 'tip')) throw error;
      await Promise.all([run.branches.look([branches.into]), session.store.head()]);
    });
  }

  /** Runs the checks on the last of the commits that are meant to follow the tip. Throws if they are not at fault. */
  private async tryOnTip(
    tip: string,
    commits: string[],
    what: string,
    {
      checks,
      acceptance,
      todos,
      mayMendTip,
    }: { checks: string[]; acceptance: string[]; todos?: Todo[]; mayMendTip?: boolean },
  ): Promise<Trial> {
    this.trial = { tip, stop: new AbortController() };
    this.trying = what;
    const signal = AbortSignal.any([this.served.run.signal, this.trial.stop.signal]);
    try {
      const commit = commits.at(-1) ?? tip;
      const { run, branches } = this.served;
      // A batch that fails is halved, which tries it again anyway.
      const trial = await (commits.length > 1 ? tryCommit : trySteadily)(this.served, commit, checks, signal);
      const isBaseAlone = commit === run.branches.tip(branches.base);
      if (!isBaseAlone) await requireWorkAtFault(this.served, trial, { tip, mayMendTip, signal });
      const { runs, failure } = trial;
      // The base branch lacks the work, so it owes only what passed where the two parted.
      const base = (isBaseAlone && (await this.served.git.maybe(['merge-base', tip, commit]))) || tip;
      return {
        runs,
        failure:
          failure ??
          (todos && (await findLostOnLanding(this.served, { tip, commit, todos, runs, signal }))) ??
          (await findBrokenAcceptance(this.served, acceptance, { base, commits, signal })) ??
          (await prePushRefusal(this.served, { branch: this.served.branches.into, commit, from: tip }, signal)),
      };
    } finally {
      this.trial = this.trying = undefined;
    }
  }

  /** Gives the Goal once the state has the tip of `into`. A forge may have deleted a branch that was handed over. */
  private async adoptPushes(): Promise<GoalState> {
    const { g, ready } = await this.look();
    const { run, branches } = this.served;
    const seen = run.branches.tip(branches.into);
    if (seen === g.progress.tip || (!seen && g.progress.handover)) return g;
    await this.adopt(g.progress.tip, await this.served.tip(g.progress.tip), ready);
    return (await this.look()).g;
  }

  /** Takes in what others have put on `into`: a landing whose record was lost, or a person's own push. Returns whether Todos have changed. */
  private async adopt(recorded: string | undefined, tip: string, ready: Todo[]): Promise<boolean> {
    const { run, session, branches } = this.served;
    if (recorded && recorded !== tip && !(await session.repo.git.contains(tip, recorded))) {
      // Either a landing has moved the branch since this tip was read, or a person has forced a push.
      const now = await run.branches.freshTip(branches.into);
      if (now !== tip) throw branchMoved(branchRef(branches.into), now);
      const rewrite = await inspectRewrite(this.served, recorded, tip);
      await session.change('run adopt', { tip }, (tx, g) => {
        if (g.progress.tip !== recorded) return {};
        recordTip(tx, g, tip);
        return recordRewrite(tx, g, rewrite) ?? {};
      });
      run.notice(
        `${branches.into} was rewritten, and no longer holds ${recorded.slice(0, 10)}. Work goes on from it as it is.`,
      );
      return true;
    }
    const offers = await landedAlready(this.served, tip, ready);
    if (offers.length) await this.land({ offers, commit: tip, tree: await treeOf(session.repo.git, tip) }, [], []);
    else if (tip !== recorded)
      await session.change(
        'run adopt',
        { tip },
        (tx, g) => (g.progress.tip === recorded && recordTip(tx, g, tip)) || {},
      );
    return offers.length > 0;
  }

  private async land({ offers, commit, tree }: Omit<Batch, 'rejected'>, runs: CheckRun[], moves: RefUpdate[]) {
    const { served } = this;
    const { run, branches } = served;
    // Only the branches that loopx made are deleted. A Todo that was done by hand may be on a person's own.
    const deletions = offers.flatMap(({ todo, branch }) =>
      branch === workBranchName(served.id, todo) ? { ref: branchRef(branch) } : [],
    );
    const isOnePush = moves.length > 0 && run.clone.sharesRemote;
    const requireStanding = (tx: Draft) => {
      const g = served.session.goal(tx);
      if (g.goal.config !== served.pinned.commit)
        throw refused('landing_outdated', 'Another config was pinned while the checks ran.');
      requireLandable(tx, g, offers, runs);
    };
    const record = (session: Session) =>
      session.change('run land', { commit }, (tx, g) => {
        if (isOnePush) requireStanding(tx);
        return recordLanding(tx, g, { offers, code: { commit, tree }, runs }) ?? {};
      });
    // The offers may have changed while the checks ran. Where the push comes first, the write would say so too late.
    if (moves.length && !isOnePush) await served.session.read((tx) => requireStanding(tx) ?? {});
    await run.branches.moveWith(served.session, [...moves, ...deletions], record);
    served.noteReached(commit);
    const todos = offers.map(({ todo }) => todo);
    run.emit({ kind: 'landed', goal_id: served.id, todos, into: branches.into, commit });
    await served.lineSearches.renumber(todos);
  }

  private async sendBack(offer: Offer, why: WhyNotLanded) {
    const { run, session } = this.served;
    const { changed } = await session.change('run return', offer, (tx, g) => returnToAgent(tx, g, offer, why) ?? {});
    const details = why.details ? why.details.split('\n', 3).map((line) => oneLine(line, 200)) : [];
    const text = [`${offer.todo}: goes back to an agent, because ${why.summary}`, ...details].join('\n  ');
    // It is said each time, since the same reason may send it back again.
    if (changed) run.emit({ kind: 'notice', text });
  }
}
