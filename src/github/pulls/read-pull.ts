/** Turns GitHub's view of one pull request into a reading, asking for details only where the record lacks them. */
import { type GoalState, type Pull, same } from '../../core/model.ts';
import { basisOf, jobNames, type PullReading } from '../../core/pull/record.ts';
import { redacted } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import type { GitHub } from '../api/api.ts';
import type { Job, PullDetail, Remark, Review } from '../api/model.ts';
import { ciVerdict, standingReviews } from './verdict.ts';

const JOBS_SHOWN = 5;
const ANNOTATIONS_SHOWN = 3;

/** Credentials go first, since a clipped one is no longer recognised. */
const remarkLine = ({ path, line, text }: Remark, limit: number) =>
  `  ${path}${line ? `:${line}` : ''}: ${oneLine(redacted(text), limit)}`;
const webUrl = (url: string | undefined) => (url && /^https?:\/\/\S{1,1900}$/.test(url) ? redacted(url) : undefined);

async function failureDetails(github: GitHub, failed: Job[]): Promise<string> {
  const lines: string[] = [];
  for (const { name, url, summary, run } of failed.slice(0, JOBS_SHOWN)) {
    lines.push([name, summary && oneLine(redacted(summary), 200), webUrl(url)].filter(Boolean).join(': '));
    const annotations = run?.annotations ? await github.annotations(run.id) : [];
    lines.push(...annotations.slice(0, ANNOTATIONS_SHOWN).map((remark) => remarkLine(remark, 300)));
  }
  return lines.join('\n');
}

async function readCi(
  github: GitHub,
  pull: PullDetail,
  record: Pull | undefined,
  required: string[],
): Promise<PullReading['ci']> {
  const verdictOn = async (commit: string) => ({
    commit,
    ...ciVerdict([...(await github.checkRuns(commit)), ...(await github.statuses(commit))], required),
  });
  // Until something reports on the merge commit, the head's result stands.
  const merge = pull.mergeCommit ? await verdictOn(pull.mergeCommit) : undefined;
  const { commit, status, failed: jobs } = merge?.reported ? merge : await verdictOn(pull.head);
  const failed = jobNames(jobs.map(({ name }) => name));
  const repaired =
    !record?.todos.length || record.repairs?.some(({ key }) => key === commit) || (merge && !merge.reported);
  const known = same([record?.ci?.commit, record?.ci?.failed], [commit, failed]) && repaired;
  const details = jobs.length && !known ? await failureDetails(github, jobs) : undefined;
  return { commit, status, failed, details, url: webUrl(jobs[0]?.url) ?? `${pull.url}/checks` };
}

async function readReview(
  github: GitHub,
  number: number,
  review: Review,
  record: Pull | undefined,
): Promise<PullReading['reviews'][number]> {
  const { id, author: by } = review;
  const known = record?.reviews?.find((each) => each.id === id);
  const side = review.state === 'APPROVED' ? 'approved' : 'changes_requested';
  const verdict = known?.verdict ?? ((await github.role(by)) === 'read' ? 'ignored' : side);
  const repaired = !record?.todos.length || record.repairs?.some(({ key }) => key === String(id));
  if (verdict !== 'changes_requested' || repaired) return { id, by, verdict };
  const remarks = (await github.reviewRemarks(number, id)).map((remark) => remarkLine(remark, 600));
  return {
    id,
    by,
    verdict,
    details: [review.url, review.body.replaceAll('\r\n', '\n'), ...remarks].filter(Boolean).join('\n'),
  };
}

export async function readPull(
  github: GitHub,
  g: GoalState,
  pull: PullDetail,
  required: string[],
): Promise<PullReading> {
  const { number, state, url, head, base, conflict } = pull;
  const record = g.pulls.get(String(number));
  const branch = pull.fork ? undefined : pull.branch;
  const reading: PullReading = {
    number,
    state,
    url,
    head,
    base,
    conflict,
    branch,
    merge_commit: pull.mergeCommit,
    basis: basisOf(record),
    reviews: [],
    leftOut: [],
  };
  if (state !== 'closed') reading.ci = await readCi(github, pull, record, required);
  for (const review of state === 'open' ? standingReviews(await github.reviews(number)) : []) {
    reading.reviews.push(await readReview(github, number, review, record));
  }
  for (const id of state === 'merged' && record?.state !== 'merged' ? (record?.todos ?? []) : []) {
    const commit = g.todos.get(id)?.code?.commit;
    if (commit && commit !== head && (await github.isAhead(commit, head))) reading.leftOut.push(commit);
  }
  return reading;
}
