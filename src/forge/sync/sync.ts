import { type Observed, observe } from '../../app/condition/observe.ts';
import type { Session } from '../../app/session/session.ts';
import { rulesOf, watchedConditions } from '../../core/condition/condition.ts';
import { awaitedMerges } from '../../core/condition/polls.ts';
import type { Draft } from '../../core/draft.ts';
import { recordDeliveries } from '../comments/delivery.ts';
import type { Threads } from '../comments/threads.ts';
import { Intake } from '../issues/intake.ts';
import { IssueWatch } from '../issues/watch.ts';
import type { Adapter } from '../port/adapter.ts';
import { isSeparate } from '../port/remotes.ts';
import { mustHideState } from '../visibility.ts';
import { AgentStarter } from './agent-starter.ts';
import { type DefaultConfig, defaultConfigOf } from './default-config.ts';
import { Merges } from './merges.ts';
import { duplicateSteps, type ForgeWrite } from './plan.ts';
import { PostingLog } from './posting-log.ts';
import { Proposals } from './proposals.ts';
import { publicError, publicReport } from './public-log.ts';
import { Publisher } from './publisher.ts';
import { planQuestions } from './questions.ts';
import { lookAtPulls, type PullNews } from './read.ts';
import { lookAtThreads, markMissedThreads, type ThreadReader } from './read-threads.ts';
import { report, type Synced } from './report.ts';
import { respond } from './respond.ts';
import { SyncState } from './state.ts';

/**
 * Opening an issue, posting its question and posting the status need one pass each. The rest are for retries and races.
 */
const MOST_PASSES = 8;

const deliveries = (world: Threads, failures?: Map<string, Error>) => (tx: Draft) => {
  for (const g of tx.state.goals.values()) recordDeliveries(tx, g, world, failures);
  return {};
};

/** Tags and branches that Goals wait for. Checks are left to the agents' machines. */
async function readRemote(run: SyncState): Promise<Observed> {
  const conditions = run.openGoals.flatMap((g) => [
    ...watchedConditions(g).filter((each) => rulesOf(each).source === 'remote'),
    ...awaitedMerges(g),
  ]);
  return (await run.recordingFailure(undefined, () => observe(run.session, '', conditions))) ?? new Map();
}

export interface SyncInput {
  dry_run?: boolean;
  /** @internal A runner makes this sync between its turns. */
  byRunner?: boolean;
  /** @internal This is a job of the workflows, whatever its environment says. */
  byWorkflow?: boolean;
}

/** What one pass read from the repository of the code. */
interface Look {
  news: PullNews;
  reader: ThreadReader;
}

/** The writes that one pass calls for in one repository. */
interface Work {
  publisher: Publisher;
  world: Threads;
  steps: ForgeWrite[];
}

class Sync {
  readonly watch: IssueWatch;
  private readonly defaultConfig: DefaultConfig;
  private readonly intake: Intake;
  private readonly agents: AgentStarter;
  /** The proposals, by whether they are in the repository of the code or in one of their own. */
  private readonly proposals: { here?: Proposals; apart?: Proposals } = {};
  private observed?: Observed;
  /** What the last pass read of the pull requests, where that still holds. */
  private earlier?: PullNews;

  /** `state` publishes to the repository that holds the state branch, if the forge hosts that. */
  constructor(
    private readonly run: SyncState,
    private readonly adapter: Adapter,
    private readonly code: Publisher,
    { state, log }: { state?: Publisher; log: PostingLog },
  ) {
    this.watch = new IssueWatch(run, code.repository, log);
    this.defaultConfig = defaultConfigOf(code.repository);
    this.intake = new Intake(run, code, this.watch, this.defaultConfig);
    this.agents = new AgentStarter(run, adapter.workflows);
    if (state) this.proposals[state === code ? 'here' : 'apart'] = new Proposals(run, state);
  }

  /**
   * Look, record, plan, write, and look again until a look calls for nothing. That last look is the readback, and it is
   * also what finds a write whose answer was lost and what a second sync wrote meanwhile.
   */
  async reconcile(byRunner?: boolean): Promise<Synced> {
    const { run, code, proposals } = this;
    for (let pass = 1; ; pass++) {
      run.problems = [];
      const look = await this.look();
      const { world } = look.reader;
      await this.record(look);
      const merges = new Merges(run, code, look.news, this.adapter.workflows);
      const steps = await this.takeRequests(look, merges);
      const work: Work[] = [{ publisher: code, world, steps }];
      if (proposals.apart)
        work.push({ publisher: proposals.apart.publisher, ...(await proposals.apart.planForStateRepository()) });
      // This comes before the questions are planned, since it may open a Gate.
      await this.agents.startJobs(merges);
      const hasMissedThreads = markMissedThreads(run, world);
      // Nobody is called to a pull request that this pass is about to merge.
      const isMerging = !run.dry && steps.some((step) => step.action === 'merge' && !code.isDoneOrOutOfTries(step));
      if (!isMerging) steps.push(...(await planQuestions(run, code, world, byRunner)));
      const mustReadMore = this.watch.review(world, steps) || hasMissedThreads;
      const isUnsettled = pass < MOST_PASSES && ((await this.write(work, look)) || mustReadMore);
      if (!isUnsettled || run.dry) return this.finish(work, world);
    }
  }

  private async look(): Promise<Look> {
    const { run, code } = this;
    const { here, apart } = this.proposals;
    const listed = await code.repository.pulls();
    await here?.undoBadMerges(listed);
    await apart?.undoBadMerges(await apart.publisher.repository.pulls());
    await run.refresh();
    const news = await lookAtPulls(run, code.repository, listed, this.earlier);
    const reader = await lookAtThreads(run, code, news, this.watch, this.adapter.workflows?.reviewedPull);
    await here?.read(reader);
    this.observed ??= await readRemote(run);
    return { news, reader };
  }

  private async record({ news, reader }: Look) {
    await this.run.apply('sync', (tx) => {
      news.record(tx);
      tx.observe(this.observed ?? []);
      return deliveries(reader.world)(tx);
    });
  }

  /** Acts on labels, commands, proposals and the merge policy, and returns what is to be written about them. */
  private async takeRequests({ reader }: Look, merges: Merges): Promise<ForgeWrite[]> {
    const { run, code, intake } = this;
    const [{ world }, { here }] = [reader, this.proposals];
    return [
      ...duplicateSteps(world),
      ...(await intake.updateGoalsFromIssues(world)),
      ...(await respond(run, world, code, [intake.command, merges.command, ...(here ? [here.accept] : [])])),
      ...((await here?.steps(reader)) ?? []),
      ...(await merges.byPolicy(world, this.defaultConfig)),
    ];
  }

  /** Returns whether anything was left to try. */
  private async write(work: Work[], { news }: Look): Promise<boolean> {
    let hasTried = false;
    for (const { publisher, world, steps } of work) hasTried = (await publisher.carryOut(steps, world)) || hasTried;
    // A merge can put any other pull request in conflict, and a new comment outdates the count of its thread.
    this.earlier = this.code.merges.size ? undefined : news;
    for (const { thread } of this.code.newlyCreated.comments) news.details.delete(thread);
    return hasTried;
  }

  private async finish(work: Work[], world: Threads): Promise<Synced> {
    const { run, agents } = this;
    await run.apply('sync', deliveries(world, this.code.failures));
    run.problems.push(...agents.failures, ...work.flatMap(({ publisher, steps }) => publisher.problemsAmong(steps)));
    const publishers = work.map(({ publisher }) => publisher);
    return report(run, publishers, agents.started);
  }
}

async function syncOnce(session: Session, adapter: Adapter, input: SyncInput, hidesState: boolean): Promise<Synced> {
  const run = new SyncState(session.with({ postsToForge: true }), adapter.name, input.dry_run);
  const log = new PostingLog(session);
  const code = new Publisher(run, await adapter.code(), log, hidesState);
  const apart = async () => (adapter.hostsState ? new Publisher(run, await adapter.state(), log) : undefined);
  const sync = new Sync(run, adapter, code, { state: isSeparate(session) ? await apart() : code, log });
  try {
    return await sync.reconcile(input.byRunner);
  } finally {
    if (!run.dry) await log.close(sync.watch.settled);
  }
}

export async function syncForge(session: Session, adapter: Adapter, input: SyncInput = {}): Promise<Synced> {
  const hidesState = await mustHideState(session, adapter);
  const syncing = syncOnce(session, adapter, input, hidesState);
  // The CI logs of a public repository are public too.
  const isLogged = input.byWorkflow || (session.identity.inCi && !input.byRunner);
  if (!hidesState || !isLogged) return syncing;
  return syncing.then(
    (synced) => publicReport(synced, adapter.name),
    (error: unknown) => Promise.reject(publicError(error, adapter.name)),
  );
}
