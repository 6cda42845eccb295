/** What CI says of a pull request, from check runs, workflow runs, commit statuses and the merge queue. */
import { type Pull, same } from '../../core/model.ts';
import { jobNames, type PullReading } from '../../core/pull/record.ts';
import type { GitHub } from '../github/api/api.ts';
import { checkRuns, jobsOf, mergeGroupRuns, statuses, workflowRuns } from '../github/api/ci.ts';
import { ifAllowed } from '../github/api/requests.ts';
import type { CiJob, IssueEvent, PullDetail, WorkflowRun } from '../port/model.ts';
import { failureDetails, webUrl } from './failure.ts';
import { ciVerdict, FAILED, runsThatCount, withRuns } from './verdict.ts';

export interface CiReading {
  ci: NonNullable<PullReading['ci']>;
  /** Whether any CI has taken the commit up. */
  reported: boolean;
  /** The head is in the merge queue, or a person has taken it out again. */
  queue?: 'queued' | 'withdrawn';
}

async function jobsOfRuns(github: GitHub, runs: WorkflowRun[]): Promise<CiJob[]> {
  const jobs: CiJob[] = [];
  for (const run of runs) jobs.push(...(await jobsOf(github, run)));
  return jobs;
}

/** A fine-grained token cannot read check runs, and the token of an older workflow cannot read workflow runs. */
async function jobsOn(github: GitHub, commit: string, isMerge: boolean): Promise<CiJob[]> {
  const runs = await ifAllowed(workflowRuns(github, commit));
  const judging = runsThatCount(runs ?? [], { isMerge });
  const checks = await (runs ? ifAllowed(checkRuns(github, commit)) : checkRuns(github, commit));
  const jobs = withRuns(checks ?? (await jobsOfRuns(github, judging)), runs ?? [], judging);
  return [...jobs, ...(await statuses(github, commit))];
}

/** The queue tests a commit of its own, so the head stays green when the queue turns it away. */
async function queueFailures(
  github: GitHub,
  pull: PullDetail,
  added: IssueEvent,
  removed: IssueEvent,
): Promise<CiJob[]> {
  const runs = ((await ifAllowed(mergeGroupRuns(github))) ?? []).filter(
    ({ branch, at }) => branch.includes(`/pr-${pull.number}-`) && at >= added.at,
  );
  const failing = runsThatCount(runs, { isMerge: true }).filter(({ result }) => FAILED.includes(result));
  const jobs = withRuns(await jobsOfRuns(github, failing), [], failing).filter(({ result }) => FAILED.includes(result));
  if (jobs.length) return jobs.map((job) => ({ ...job, name: `merge queue: ${job.name}` }));
  const summary = 'The queue removed this pull request. Its timeline says why';
  return pull.conflict || !removed.bot ? [] : [{ name: 'merge queue', result: 'failure', summary, url: pull.url }];
}

async function readQueue(github: GitHub, pull: PullDetail, jobs: CiJob[]) {
  const events = await github.events(pull.number);
  const added = events.findLast(({ kind }) => kind === 'added_to_merge_queue');
  // Only a head whose CI has run can be queued, so an earlier entry was that of an earlier head.
  const [firstJob = ''] = jobs.flatMap(({ at }) => at ?? []).sort();
  if (!added || added.at < firstJob) return {};
  const removed = events.find(({ kind, id }) => kind === 'removed_from_merge_queue' && id > added.id);
  // The queue also removes what it merges.
  if (!removed || events.some(({ kind }) => kind === 'merged')) return { queue: 'queued' as const };
  const failed = await queueFailures(github, pull, added, removed);
  return failed.length ? { failed } : { queue: 'withdrawn' as const };
}

/** Details are fetched only for a failure that is ours to repair, and that the record does not hold yet. */
export async function readCi(
  github: GitHub,
  pull: PullDetail,
  { record, isOurs, required }: { record?: Pull; isOurs: boolean; required: string[] },
): Promise<CiReading> {
  const verdictOn = async (commit: string) => {
    const jobs = await jobsOn(github, commit, commit === pull.mergeCommit);
    return { commit, jobs, ...ciVerdict(jobs, required) };
  };
  // Until something reports on the merge commit, the head's result stands.
  const merge = pull.mergeCommit ? await verdictOn(pull.mergeCommit) : undefined;
  const verdict = merge?.reported ? merge : await verdictOn(pull.head);
  const { commit, reported } = verdict;
  const mayBeQueued = isOurs && pull.state === 'open' && verdict.status === 'passed';
  const { queue, failed: jobs = verdict.failed } = mayBeQueued ? await readQueue(github, pull, verdict.jobs) : {};
  const failed = jobNames(jobs.map(({ name }) => name));
  const repaired = !isOurs || record?.repairs?.some(({ key }) => key === commit) || (merge && !merge.reported);
  const known = same([record?.ci?.commit, record?.ci?.failed], [commit, failed]) && repaired;
  const details = jobs.length && !known ? await failureDetails(github, jobs) : undefined;
  const url = webUrl(jobs[0]?.url) ?? `${pull.url}/checks`;
  return { ci: { commit, status: jobs.length ? 'failed' : verdict.status, failed, details, url }, reported, queue };
}
