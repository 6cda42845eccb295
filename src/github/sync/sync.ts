import { type Observed, observe } from '../../app/condition/observe.ts';
import type { Reply, Session } from '../../app/session/session.ts';
import { rulesOf, watchedConditions } from '../../core/condition/condition.ts';
import { awaitedMerges } from '../../core/condition/polls.ts';
import type { Draft } from '../../core/draft.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { describeProblem, unique } from '../../core/model.ts';
import { plural } from '../../core/text.ts';
import { noticesOf } from '../../core/wait/notices.ts';
import { recordDeliveries } from '../comments/delivery.ts';
import { askKey, type Threads } from '../comments/threads.ts';
import { codeRepository, isSeparate, stateLocation, stateRepository } from '../connect.ts';
import { type Audiences, due, duplicateSteps, type GitHubWrite, goalSteps } from './plan.ts';
import { Proposals } from './proposals.ts';
import { Publisher } from './publisher.ts';
import { lookAtPulls, lookAtThreads } from './read.ts';
import { respond } from './respond.ts';
import { SyncState } from './state.ts';

export interface Synced extends Reply {
  repository: string;
  dry_run?: boolean;
  /** What changed in the state, in words. */
  recorded: string[];
  /** What was written to GitHub. */
  actions: { action: GitHubWrite['action']; thread?: number; what: string; body?: string }[];
}

/** An issue, its question, and the status take a pass each; the rest are for retries and races. */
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
  return (await run.guarded(undefined, () => observe(run.session, '', conditions))) ?? new Map();
}

async function plan(run: SyncState, publisher: Publisher, world: Threads): Promise<GitHubWrite[]> {
  const { tx } = run;
  const audiences: Audiences = new Map();
  for (const g of run.openGoals) {
    for (const notice of noticesOf(g, tx.now).filter((each) => due(world, g, each, tx.now))) {
      await run.guarded(notice.pr, async () => audiences.set(askKey(g, notice), await publisher.audience(notice)));
    }
  }
  const spent = run.dry ? () => true : publisher.spent;
  return [...tx.state.goals.values()].flatMap((g) => goalSteps(tx, g, world, audiences, spent));
}

/**
 * One reconcile: look, record, plan, write, and look again until a look calls for nothing. That last look is the
 * readback, and it is also what finds a write whose answer was lost and what a second sync wrote meanwhile.
 */
export async function syncGitHub(session: Session, input: { dry_run?: boolean } = {}): Promise<Synced> {
  const github = await codeRepository(session);
  const run = new SyncState(session.with({ postsToForge: true }), input.dry_run);
  const code = new Publisher(run, github);
  const apart = isSeparate(session);
  const proposals =
    apart && !stateLocation(session)
      ? undefined
      : new Proposals(run, apart ? new Publisher(run, await stateRepository(session)) : code);
  const publishers = unique([code, proposals?.publisher ?? code]);
  let observed: Observed | undefined;
  for (let pass = 1; ; pass++) {
    run.problems = [];
    const listed = await github.pulls();
    await proposals?.undoBadMerges(apart ? await proposals.publisher.github.pulls() : listed);
    await run.refresh();
    const news = await lookAtPulls(run, github, listed);
    const reader = await lookAtThreads(run, github, news, code.opened);
    if (!apart) await proposals?.read(reader);
    const { world } = reader;
    observed ??= await readRemote(run);
    await run.apply('github sync', (tx) => {
      news.record(tx);
      tx.observe(observed ?? []);
      return deliveries(world)(tx);
    });
    const needed = [
      ...duplicateSteps(world),
      ...(await respond(run, world, code.roleOf, apart ? undefined : proposals?.accept)),
      ...((!apart && (await proposals?.steps(reader))) || []),
    ];
    const elsewhere = apart && proposals ? await proposals.apart() : [];
    needed.push(...(await plan(run, code, world)));

    const work = publishers.map((publisher) => ({ publisher, steps: publisher === code ? needed : elsewhere }));
    let wrote = false;
    for (const { publisher, steps } of pass < MOST_PASSES ? work : [])
      wrote = (await publisher.carryOut(steps)) || wrote;
    if (wrote && !run.dry) continue;
    await run.apply('github sync', deliveries(world, code.failures));
    run.problems.push(...work.flatMap(({ publisher, steps }) => publisher.problemsAmong(steps)));
    return report(run, publishers);
  }
}

function report(run: SyncState, publishers: Publisher[]): Synced {
  const { tx, problems } = run;
  const undelivered = run.dry
    ? []
    : run.openGoals.flatMap((g) => noticesOf(g, tx.now)).filter(({ delivery }) => delivery.error);
  const warnings = [
    ...run.warnings,
    ...tx.state.problems
      .slice(0, 5)
      .map((problem) => `Goal ${problem.goal} is left out, and its commands wait: ${describeProblem(problem)}`),
    ...undelivered.map(({ kind, id, delivery }) => `The ${kind} ${id} has reached nobody. ${delivery.error}.`),
  ];
  const synced: Synced = {
    ok: true,
    revision: tx.revision ?? '',
    repository: publishers[0]?.github.name ?? '',
    dry_run: run.dry || undefined,
    recorded: run.recorded,
    actions: publishers
      .flatMap(({ done }) => done)
      .map((step) => ({
        action: step.action,
        thread: step.thread,
        what: step.what,
        body: 'body' in step ? step.body : undefined,
      })),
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
