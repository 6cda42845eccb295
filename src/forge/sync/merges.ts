import type { BaseTips } from '../../core/agent-jobs/capacity.ts';
import { mayAnswer } from '../../core/gate/authority.ts';
import { awaitedHandover, isGoalPull } from '../../core/landing/standing.ts';
import { isTriedWith, judgedSince, type MergeFacts, mergeObstacle, policyObstacle } from '../../core/pull/merge.ts';
import { isOurs } from '../../core/pull/standing.ts';
import { listed } from '../../core/text.ts';
import { msBetween } from '../../core/time.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { code, text } from '../../render/markdown.ts';
import { decline } from '../comments/answers.ts';
import { requireValidCommand } from '../comments/commands.ts';
import type { Threads } from '../comments/threads.ts';
import type { Workflows } from '../port/adapter.ts';
import type { MergeOutcome } from '../port/model.ts';
import type { DefaultConfig } from './default-config.ts';
import { type ForgeWrite, postOnce } from './plan.ts';
import type { Publisher } from './publisher.ts';
import type { PullNews } from './read.ts';
import type { Handler } from './respond.ts';
import type { SyncState } from './state.ts';

const mergeStep = (thread: number, commit: string): ForgeWrite => ({
  action: 'merge',
  key: `merge ${thread} ${commit}`,
  what: `Merge #${thread} at ${commit.slice(0, 7)}`,
  thread,
  commit,
});

const CI_STARTS_WITHIN_MS = 60_000;

const OUTCOMES = { merged: 'is merged', enqueued: 'is in the merge queue', pending: 'is being merged' };

const inWords = (outcome: MergeOutcome, head: string) =>
  outcome.status === 'failed'
    ? `Commit ${code(head.slice(0, 7))} was not merged. ${text(outcome.why)}`
    : `Commit ${code(head.slice(0, 7))} ${OUTCOMES[outcome.status]}.`;

/** Merging by command and by policy, on what one look at the pull requests showed. */
export class Merges {
  private remote?: Promise<CodeRemote | undefined>;

  constructor(
    private readonly run: SyncState,
    private readonly publisher: Publisher,
    private readonly news: PullNews,
    private readonly workflows: Workflows | undefined,
  ) {}

  /** The pull requests that carry an open Goal's work. */
  private get candidates() {
    return this.news.readings.flatMap(({ goal, facts, queue }) => {
      const g = this.run.tx.state.goals.get(goal);
      const pull = g?.pulls.get(String(facts.number));
      return g && pull && g.goal.status !== 'closed' && isOurs(g, pull) ? { g, pull, facts, queue } : [];
    });
  }

  readonly command: Handler = async (_session, request, command) => {
    if (command.verb !== 'merge') return undefined;
    const { thread, comment, role } = request;
    requireValidCommand(request, command);
    if (!mayAnswer(['maintainer'], comment.author, role))
      throw decline('`/loopx merge` needs the maintain or admin role.');
    if (thread.pull && !thread.open) throw decline(`This pull request is ${thread.pull.state} already.`);
    const all = this.candidates.filter(({ facts }) => facts.number === thread.number);
    const [first] = all;
    if (!first) throw decline("`/loopx merge` works on a pull request that carries a Goal's work.");
    const { tx } = this.run;
    const { head } = first.facts;
    for (const { g, pull, facts } of all) {
      const obstacle = mergeObstacle(tx, g, pull, facts);
      if (obstacle)
        throw decline(`This pull request was not merged, because ${text(obstacle)}. Ask again once that has changed.`);
      const sawHead = comment.review
        ? comment.review.commit === head
        : msBetween(comment.at, judgedSince(tx, g, pull, head) ?? tx.now) < 1000;
      if (!sawHead) throw decline('This pull request has changed since that comment. Look at it, and ask again.');
      if (facts.ci === 'none' && msBetween(judgedSince(tx, g, pull, head) ?? tx.now, tx.now) < CI_STARTS_WITHIN_MS)
        throw decline('This pull request was not merged, because CI has had no time to start. Ask again in a minute.');
    }
    const step = mergeStep(thread.number, head);
    await this.publisher.carryOut([step], request.world);
    const failure = this.publisher.failures.get(step.key);
    if (failure) throw failure;
    return inWords(this.publisher.merges.get(step.key) ?? { status: 'pending' }, head);
  };

  /** Nothing, if that could not be found out. */
  private unstartedCi({ number, head }: MergeFacts): Promise<string[] | undefined> {
    return this.run.recordingFailure(number, async () => (await this.workflows?.unstartedCi(head)) ?? []);
  }

  /** Nothing, if that could not be found out. */
  private async baseTip({ number, base }: MergeFacts): Promise<string | undefined> {
    this.remote ??= this.run.recordingFailure(number, () => CodeRemote.read(this.run.session.repo, base));
    return (await this.remote)?.tip(base);
  }

  /** It leaves out a pull request that this sync has just merged, and one that the merge queue is trying. */
  async baseTips(): Promise<BaseTips> {
    const tips = new Map<string, string>();
    for (const { g, pull, facts, queue } of this.candidates) {
      const outcome = this.publisher.merges.get(mergeStep(facts.number, facts.head).key);
      const isOnItsWay = queue === 'queued' || (outcome && outcome.status !== 'failed');
      const isWaiting = isGoalPull(g, pull) && facts.state === 'open' && facts.base === facts.target && !isOnItsWay;
      const tip = isWaiting && awaitedHandover(g) && (await this.baseTip(facts));
      if (tip) tips.set(g.goal.id, tip);
    }
    return tips;
  }

  /** What the config's `merge` calls for: a merge, or one comment that says why a person must make it. */
  async byPolicy(world: Threads, defaultConfig: DefaultConfig): Promise<ForgeWrite[]> {
    const steps: ForgeWrite[] = [];
    const { tx } = this.run;
    const all = this.candidates;
    for (const { g, pull, facts, queue } of all) {
      const thread = world.threads.get(facts.number);
      const isReady = g.goal.status === 'active' && facts.ci === 'passed' && !mergeObstacle(tx, g, pull, facts);
      // A pull request that two Goals share is for a person to merge.
      const isShared = all.some((other) => other.g !== g && other.facts.number === facts.number);
      if (!thread || !isReady || isShared || queue) continue;
      const { merge: policy, ci } = (await this.run.recordingFailure(facts.number, defaultConfig))?.config ?? {};
      if (policy !== 'approved' && policy !== 'green') continue;
      const step = mergeStep(facts.number, facts.head);
      const outcome = this.publisher.merges.get(step.key);
      // A config that lists the jobs which must report has said what counts as CI.
      const unstarted = ci?.required?.length ? [] : await this.unstartedCi(facts);
      if (!unstarted) continue;
      const lasting =
        policyObstacle(tx, g, pull, facts, 'green') ??
        (unstarted.length > 0 && `${listed(unstarted)} runs only on a push, and has not run on this commit`);
      const why = lasting
        ? `${code(`merge: ${policy}`)} leaves this pull request to a person, because ${text(lasting)}.`
        : outcome?.status === 'failed' && inWords(outcome, facts.head);
      if (why) steps.push(...postOnce(world, thread, `unmerged ${facts.head}`, why, 'Explain the missing merge'));
      if (why || policyObstacle(tx, g, pull, facts, policy)) continue;
      const baseTip = isGoalPull(g, pull) ? await this.baseTip(facts) : undefined;
      const isTried = !isGoalPull(g, pull) || isTriedWith(g, baseTip);
      if (isTried) steps.push(step);
      // Where there are agent jobs, this sync starts one for the trial.
      if (isTried || !baseTip || this.workflows?.hasAgents) continue;
      const wait = `${code(`merge: ${policy}`)} waits, because the work has not been tried with the newest commit of ${code(facts.base)}. ${code('loopx run')} does that. A maintainer can also merge it now.`;
      steps.push(...postOnce(world, thread, `untried ${facts.head}`, wait, 'Explain the missing merge'));
    }
    return steps;
  }
}
