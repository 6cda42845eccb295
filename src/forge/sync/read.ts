import type { Draft } from '../../core/draft.ts';
import { type GoalState, type Pull, same, unique } from '../../core/model.ts';
import { isWatched, linkPulls, type Sighting, soughtBranches } from '../../core/pull/link.ts';
import type { MergeFacts } from '../../core/pull/merge.ts';
import { basisOf, expectsCi, type PullReading, recordPull } from '../../core/pull/record.ts';
import { isOurs } from '../../core/pull/standing.ts';
import { BRANCH } from '../../store/authority.ts';
import type { PullDetail, PullSummary } from '../port/model.ts';
import type { Repository } from '../port/repository.ts';
import { type CiReading, readCi } from '../pulls/read-ci.ts';
import { readPull } from '../pulls/read-pull.ts';
import type { SyncState } from './state.ts';

export interface PullNews {
  details: Map<number, PullDetail>;
  readings: {
    goal: string;
    reading: PullReading;
    facts: MergeFacts;
    queue?: CiReading['queue'];
    isRecorded?: boolean;
  }[];
  /** The rule that puts the news into the state. */
  record(tx: Draft): void;
}

const sighting = ({ number, url, state, head, branch, base, fork, defaultBranch }: PullSummary): Sighting => ({
  number,
  url,
  // A merge into another branch finishes nothing.
  state: state === 'merged' && base !== defaultBranch ? 'closed' : state,
  head: fork ? undefined : head,
  branch: fork || branch === defaultBranch ? undefined : branch,
});

async function readWatched(
  run: SyncState,
  repository: Repository,
  g: GoalState,
  record: Pull,
  news: Omit<PullNews, 'record'>,
) {
  const [number, ours] = [Number(record.id), isOurs(g, record)];
  const pull = news.details.get(number) ?? (await repository.pull(number, { mergeability: ours }));
  if (!pull)
    return void run.warnings.add(`Goal "${g.goal.id}" names PR #${number}, which ${repository.name} does not have.`);
  pull.mergeCommit ??= record.merge_commit ?? (await repository.mergeCommit(pull));
  news.details.set(number, pull);
  if (pull.state === 'merged' && !pull.mergeCommit)
    return void run.warnings.add(`${repository.name} does not show the merge commit of PR #${number} yet.`);
  const reading = await readPull(repository, g, pull);
  const wanted = { record, isOurs: ours, required: run.session.config.ci?.required ?? [] };
  const found =
    pull.state === 'closed' ? undefined : await run.recordingFailure(number, () => readCi(repository, pull, wanted));
  reading.ci = found?.ci;
  const isAwaited = found?.reported || wanted.required.length > 0 || expectsCi(record);
  const facts = { ...reading, ci: found && (isAwaited ? found.ci.status : ('none' as const)) };
  news.readings.push({ goal: g.goal.id, reading, facts, queue: found?.queue });
}

/** What an earlier look of this sync read, if the state holds it and the list shows no change since. */
function unchangedSinceLastRead(earlier: PullNews, listed: PullSummary[], g: GoalState, record: Pull) {
  const number = Number(record.id);
  const pull = earlier.details.get(number);
  const found = earlier.readings.find(({ goal, reading }) => goal === g.goal.id && reading.number === number);
  const shown = listed.find((each) => each.number === number);
  if (!pull || !found?.reading.ci || !shown) return undefined;
  const isSame = same([shown.updatedAt, shown.state, shown.head], [pull.updatedAt, pull.state, pull.head]);
  return isSame && basisOf(found.reading) === basisOf(record) ? { pull, found } : undefined;
}

/** Finds the pull requests of the open Goals, and reads those that are watched. */
export async function lookAtPulls(
  run: SyncState,
  repository: Repository,
  lastChanged: PullSummary[],
  earlier?: PullNews,
): Promise<PullNews> {
  const listed = [...lastChanged];
  if (listed.length >= repository.pageSize)
    listed.push(...(await repository.pullsFrom(unique(run.openGoals.flatMap((g) => soughtBranches(run.tx, g))))));
  const sightings = listed.filter(({ base }) => base !== BRANCH).map(sighting);
  const news: Omit<PullNews, 'record'> = { details: new Map(), readings: [] };
  for (const g of run.openGoals) {
    linkPulls(run.tx, g, sightings);
    for (const record of g.pulls.values()) {
      const number = Number(record.id);
      const reopened =
        record.state === 'closed' && sightings.some((seen) => seen.number === number && seen.state !== 'closed');
      if (!reopened && !isWatched(g, record, run.tx.now)) continue;
      const known = earlier && unchangedSinceLastRead(earlier, listed, g, record);
      if (known) {
        news.details.set(number, known.pull);
        news.readings.push({ ...known.found, isRecorded: true });
      } else await run.recordingFailure(number, () => readWatched(run, repository, g, record, news));
    }
  }
  const record = (tx: Draft) => {
    for (const g of tx.state.goals.values()) {
      if (g.goal.status === 'closed') continue;
      linkPulls(tx, g, sightings);
      for (const { goal, reading, isRecorded } of news.readings)
        if (goal === g.goal.id && !isRecorded) recordPull(tx, g, reading);
    }
  };
  return { ...news, record };
}
