import { type Observed, observe } from '../../app/condition/observe.ts';
import type { Reply, Session } from '../../app/session/session.ts';
import { rulesOf, watchedConditions } from '../../core/condition/condition.ts';
import { awaitedMerges } from '../../core/condition/polls.ts';
import type { Draft } from '../../core/draft.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { describeProblem } from '../../core/model.ts';
import { plural } from '../../core/text.ts';
import { after, durationMs, reached } from '../../core/time.ts';
import { type Notice, noticesOf } from '../../core/wait/notices.ts';
import { recordDeliveries } from '../comments/delivery.ts';
import { askKey, type Threads } from '../comments/threads.ts';
import { Engine } from '../github/agent-jobs/starter.ts';
import { codeRepository, isSeparate, stateLocation, stateRepository } from '../github/connect.ts';
import { Intake } from '../issues/intake.ts';
import { IssueWatch } from '../issues/watch.ts';
import { defaultConfigOf } from './default-config.ts';
import { Merges } from './merges.ts';
import { type Audiences, duplicateSteps, type GitHubWrite, goalSteps, needsCommentOrReminder } from './plan.ts';
import { PostingLog } from './posting-log.ts';
import { Proposals } from './proposals.ts';
import { Publisher } from './publisher.ts';
import { lookAtPulls, type PullNews } from './read.ts';
import { lookAtThreads, markMissedThreads } from './read-threads.ts';
import { respond } from './respond.ts';
import { SyncState } from './state.ts';

export interface Synced extends Reply {
  repository: string;
  dry_run?: boolean;
  /** What changed in the state, in words. */
  recorded: string[];
  /** What was written to GitHub. */
  actions: { action: GitHubWrite['action'] | 'dispatch'; thread?: number; what: string; body?: string }[];
}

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

/** A runner opens the pull request of a hand-over within seconds, so its own sync does not call for a merge by hand. */
const isAboutToHavePull = ({ id, kind, since }: Notice, now: string) =>
  kind === 'review' && id === 'merge' && !reached(after(since, durationMs('2m')), now);

async function plan(run: SyncState, publisher: Publisher, world: Threads, byRunner = false): Promise<GitHubWrite[]> {
  const { tx } = run;
  const audiences: Audiences = new Map();
  for (const g of run.openGoals) {
    for (const notice of noticesOf(g, tx.now).filter((each) => needsCommentOrReminder(world, g, each, tx.now))) {
      if (byRunner && isAboutToHavePull(notice, tx.now)) continue;
      await run.recordingFailure(notice.pr, async () =>
        audiences.set(askKey(g, notice), await publisher.audience(notice)),
      );
    }
  }
  const spent = run.dry ? () => true : publisher.isDoneOrOutOfTries;
  return [...tx.state.goals.values()].flatMap((g) => goalSteps(tx, g, world, audiences, spent));
}

export interface SyncInput {
  dry_run?: boolean;
  /** @internal A runner makes this sync between its turns. */
  byRunner?: boolean;
}

export async function syncGitHub(session: Session, input: SyncInput = {}): Promise<Synced> {
  const github = await codeRepository(session);
  const run = new SyncState(session.with({ postsToForge: true }), input.dry_run);
  const log = new PostingLog(session);
  const watch = new IssueWatch(run, github, log);
  try {
    return await reconcile(run, new Publisher(run, github, log), { log, watch, byRunner: input.byRunner });
  } finally {
    if (!run.dry) await log.close(watch.settled);
  }
}

/**
 * Look, record, plan, write, and look again until a look calls for nothing. That last look is the readback, and it is
 * also what finds a write whose answer was lost and what a second sync wrote meanwhile.
 */
async function reconcile(
  run: SyncState,
  code: Publisher,
  { log, watch, byRunner }: { log: PostingLog; watch: IssueWatch; byRunner?: boolean },
): Promise<Synced> {
  const [{ session }, { github }] = [run, code];
  const apart = isSeparate(session);
  const proposals =
    apart && !stateLocation(session)
      ? undefined
      : new Proposals(run, apart ? new Publisher(run, await stateRepository(session), log) : code);
  const defaultConfig = defaultConfigOf(github);
  const intake = new Intake(run, code, watch, defaultConfig);
  const engine = new Engine(run, github);
  let observed: Observed | undefined;
  let earlier: PullNews | undefined;
  for (let pass = 1; ; pass++) {
    run.problems = [];
    const listed = await github.pulls();
    await proposals?.undoBadMerges(apart ? await proposals.publisher.github.pulls() : listed);
    await run.refresh();
    const news = await lookAtPulls(run, github, listed, earlier);
    const reader = await lookAtThreads(run, code, news, watch);
    if (!apart) await proposals?.read(reader);
    const { world } = reader;
    observed ??= await readRemote(run);
    await run.apply('github sync', (tx) => {
      news.record(tx);
      tx.observe(observed ?? []);
      return deliveries(world)(tx);
    });
    const merges = new Merges(run, code, news);
    const own = apart ? undefined : proposals;
    const needed = [
      ...duplicateSteps(world),
      ...(await intake.updateGoalsFromIssues(world)),
      ...(await respond(run, world, code, [intake.command, merges.command, ...(own ? [own.accept] : [])])),
      ...((await own?.steps(reader)) ?? []),
      ...(await merges.byPolicy(world, defaultConfig)),
    ];
    const work = [{ publisher: code, world, steps: needed }];
    if (apart && proposals)
      work.push({ publisher: proposals.publisher, ...(await proposals.planForStateRepository()) });
    // This comes before the questions are planned, since it may open a Gate.
    await engine.dispatchJobs();
    const hasMissedThreads = markMissedThreads(run, world);
    // Nobody is called to a pull request that this pass is about to merge.
    const isMerging = !run.dry && needed.some((step) => step.action === 'merge' && !code.isDoneOrOutOfTries(step));
    if (!isMerging) needed.push(...(await plan(run, code, world, byRunner)));

    let again = (watch.review(world, needed) || hasMissedThreads) && pass < MOST_PASSES;
    for (const { publisher, world, steps } of pass < MOST_PASSES ? work : [])
      again = (await publisher.carryOut(steps, world)) || again;
    // A merge can put any other pull request in conflict, and a new comment outdates the count of its thread.
    earlier = code.merges.size ? undefined : news;
    for (const { thread } of code.newlyCreated.comments) news.details.delete(thread);
    if (again && !run.dry) continue;
    await run.apply('github sync', deliveries(world, code.failures));
    run.problems.push(...engine.failures, ...work.flatMap(({ publisher, steps }) => publisher.problemsAmong(steps)));
    return report(
      run,
      work.map(({ publisher }) => publisher),
      engine.started,
    );
  }
}

function report(run: SyncState, publishers: Publisher[], started: string[]): Synced {
  const { tx, problems } = run;
  const undelivered = run.dry
    ? []
    : run.openGoals.flatMap((g) => noticesOf(g, tx.now)).filter(({ delivery }) => delivery.error);
  const warnings = [
    ...run.warnings,
    ...tx.state.problems
      .slice(0, 5)
      .map((problem) => `Goal "${problem.goal}" is left out, and its commands wait: ${describeProblem(problem)}`),
    ...undelivered.map(({ kind, id, delivery }) => `The ${kind} "${id}" has reached nobody. ${delivery.error}.`),
  ];
  const synced: Synced = {
    ok: true,
    revision: tx.revision ?? '',
    repository: publishers[0]?.github.name ?? '',
    dry_run: run.dry || undefined,
    recorded: run.recorded,
    actions: [
      ...publishers
        .flatMap(({ done }) => done)
        .map((step) => ({
          action: step.action,
          thread: step.thread,
          what: step.what,
          body: 'body' in step ? step.body : undefined,
        })),
      ...started.map((what) => ({ action: 'dispatch' as const, what })),
    ],
    warnings: warnings.length ? warnings : undefined,
  };
  const [first] = problems;
  if (!first) return synced;
  const lines = problems.slice(0, 10).map(({ thread, message }) => `\n  ${thread ? `#${thread}: ` : ''}${message}`);
  throw new LoopxError(
    first.code,
    `The sync did all it could, except for ${plural(problems.length, 'failure')}:${lines.join('')}`,
    {
      exit: EXIT.unreachable,
      next: ['loopx github sync', 'loopx doctor'],
      facts: { problems, recorded: synced },
    },
  );
}
