/** What CI says of a pull request. */
import { type Pull, same } from '../../core/model.ts';
import { jobNames, type PullReading } from '../../core/pull/record.ts';
import type { PullDetail, QueueReading } from '../port/model.ts';
import type { Repository } from '../port/repository.ts';
import { failureDetails, webUrl } from './failure.ts';
import { ciVerdict } from './verdict.ts';

export interface CiReading extends Pick<QueueReading, 'queue'> {
  ci: NonNullable<PullReading['ci']>;
  /** Whether any CI has taken the commit up. */
  reported: boolean;
}

/** Details are fetched only for a failure that is ours to repair, and that the record does not hold yet. */
export async function readCi(
  repository: Repository,
  pull: PullDetail,
  { record, isOurs, required }: { record?: Pull; isOurs: boolean; required: string[] },
): Promise<CiReading> {
  const verdictOn = async (commit: string) => {
    const jobs = await repository.jobsOn(commit, { isMerge: commit === pull.mergeCommit });
    return { commit, jobs, ...ciVerdict(jobs, required) };
  };
  // Until something reports on the merge commit, the head's result stands.
  const merge = pull.mergeCommit ? await verdictOn(pull.mergeCommit) : undefined;
  const verdict = merge?.reported ? merge : await verdictOn(pull.head);
  const { commit, reported } = verdict;
  const mayBeQueued = isOurs && pull.state === 'open' && verdict.status === 'passed';
  const inQueue = mayBeQueued ? await repository.mergeQueue?.(pull, verdict.jobs) : undefined;
  const { queue, failed: jobs = verdict.failed } = inQueue ?? {};
  const failed = jobNames(jobs.map(({ name }) => name));
  const repaired = !isOurs || record?.repairs?.some(({ key }) => key === commit) || (merge && !merge.reported);
  const known = same([record?.ci?.commit, record?.ci?.failed], [commit, failed]) && repaired;
  const details = jobs.length && !known ? await failureDetails(repository, jobs) : undefined;
  const url = webUrl(jobs[0]?.url) ?? repository.ciUrl(pull);
  return { ci: { commit, status: jobs.length ? 'failed' : verdict.status, failed, details, url }, reported, queue };
}
