/** The jobs that judge a commit, from check runs, workflow runs, commit statuses and the merge queue. */
import type { CiJob, IssueEvent, PullDetail, QueueReading } from '../../port/model.ts';
import { FAILED } from '../../pulls/verdict.ts';
import type { GitHub } from './api.ts';
import { checkRuns, jobsOf, mergeGroupRuns, statuses, type WorkflowRun, workflowRuns } from './ci.ts';
import { ifAllowed } from './requests.ts';

const OWN_WORKFLOW = /(^|\/)loopx(-schedule|-agent)?\.yml(@|$)/;

/**
 * The runs that judge a commit: the latest of each workflow and event. A merge commit is the head of a branch, on which
 * schedules, comments and much else start runs that have nothing to do with the merge.
 */
function runsThatCount(runs: WorkflowRun[], { isMerge }: { isMerge: boolean }): WorkflowRun[] {
  const relevant = runs.filter(
    ({ path, event, result }) =>
      !OWN_WORKFLOW.test(path) && result !== 'skipped' && (!isMerge || event === 'push' || event === 'merge_group'),
  );
  const latest = relevant.toSorted((a, b) => a.id - b.id).map((run) => [`${run.path} ${run.event}`, run] as const);
  return [...new Map(latest).values()];
}

/**
 * The jobs of the judging runs. A run whose result none of its jobs shows, as when it could not start, is added as a
 * job itself.
 */
function withRuns(jobs: CiJob[], runs: WorkflowRun[], judging: WorkflowRun[]): CiJob[] {
  const ignored = runs.filter((run) => !judging.includes(run)).flatMap(({ suite }) => suite ?? []);
  const kept = jobs.filter(({ run }) => !ignored.includes(run?.suite ?? Number.NaN));
  const unshown = judging.filter(({ suite, result }) => {
    const own = kept.filter(({ run }) => run && run.suite === suite);
    return FAILED.includes(result) ? !own.some((job) => FAILED.includes(job.result)) : result !== 'success';
  });
  const summary = (result: string) => (result === 'startup_failure' ? 'The workflow could not start' : undefined);
  return [
    ...kept,
    ...unshown.map(({ name, result, url, at }) => ({ name, result, url, at, summary: summary(result) })),
  ];
}

async function jobsOfRuns(github: GitHub, runs: WorkflowRun[]): Promise<CiJob[]> {
  const jobs: CiJob[] = [];
  for (const run of runs) jobs.push(...(await jobsOf(github, run)));
  return jobs;
}

/** A fine-grained token cannot read check runs, and the token of an older workflow cannot read workflow runs. */
export async function jobsOn(github: GitHub, commit: string, isMerge: boolean): Promise<CiJob[]> {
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

export async function readQueue(github: GitHub, pull: PullDetail, jobs: CiJob[]): Promise<QueueReading> {
  const events = await github.events(pull.number);
  const added = events.findLast(({ kind }) => kind === 'added_to_merge_queue');
  // Only a head whose CI has run can be queued, so an earlier entry was that of an earlier head.
  const [firstJob = ''] = jobs.flatMap(({ at }) => at ?? []).sort();
  if (!added || added.at < firstJob) return {};
  const removed = events.find(({ kind, id }) => kind === 'removed_from_merge_queue' && id > added.id);
  // The queue also removes what it merges.
  if (!removed || events.some(({ kind }) => kind === 'merged')) return { queue: 'queued' };
  const failed = await queueFailures(github, pull, added, removed);
  return failed.length ? { failed } : { queue: 'withdrawn' };
}
