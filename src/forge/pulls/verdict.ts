import type { CiJob, Review } from '../port/model.ts';

/** The names under which loopx itself reports. Counting them would have a sync wait for itself. */
export const SYNC_JOB = 'loopx-sync';
export const VERIFY_STATUS = 'loopx/verify';

const OWN_JOB = /^loopx(-sync|-agent)\b|^loopx\/verify$/;

export const FAILED = ['failure', 'error', 'timed_out', 'startup_failure'];
const FINAL_RESULTS = ['success', 'neutral', 'skipped', ...FAILED];

export interface CiVerdict {
  status: 'passed' | 'failed' | 'pending';
  failed: CiJob[];
  /** Whether any CI has taken the commit up. */
  reported: boolean;
}

/**
 * A workflow that runs again on one commit leaves its old jobs in the list. Two workflows may also share a job name,
 * and neither may hide the other's failure, so a job counts as replaced only by one that began after it ended.
 */
function isReplacedByLaterJob({ name, result, run }: CiJob, jobs: CiJob[]): boolean {
  return jobs.some(({ name: other, result: next, run: later }) => {
    if (!run || !later || other !== name || later.id <= run.id || next === 'skipped') return false;
    return result === 'cancelled' || Boolean(run.completedAt && later.startedAt && later.startedAt > run.completedAt);
  });
}

/** Green needs a pass and nothing open. What code cannot mend (cancelled, awaiting approval, unknown) is pending. */
export function ciVerdict(all: CiJob[], required: readonly string[] = []): CiVerdict {
  const jobs = all.filter((job) => !OWN_JOB.test(job.name) && !isReplacedByLaterJob(job, all));
  const counted = jobs.filter((job) => required.length === 0 || required.includes(job.name));
  const failed = counted.filter((job) => FAILED.includes(job.result)).sort((a, b) => (a.name < b.name ? -1 : 1));
  const passed = jobs.some((job) => job.result === 'success');
  const open =
    jobs.some((job) => job.result === 'pending') ||
    counted.some((job) => !FINAL_RESULTS.includes(job.result)) ||
    required.some((name) => !jobs.some((job) => job.name === name));
  const reported = jobs.some((job) => job.result !== 'skipped');
  return { status: failed.length > 0 ? 'failed' : open || !passed ? 'pending' : 'passed', failed, reported };
}

/** Each person's latest review that takes a side. A plain comment changes nothing, and a dismissal clears it. */
export function latestDecidingReviews(reviews: Review[]): Review[] {
  const sides = reviews.filter(
    ({ bot, state }) => !bot && ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'].includes(state),
  );
  const latest = new Map(sides.toSorted((a, b) => a.id - b.id).map((review) => [review.author, review]));
  return [...latest.values()].filter((review) => review.state !== 'DISMISSED');
}
