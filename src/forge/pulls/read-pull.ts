/** Turns a forge's view of one pull request into a reading, asking for details only where the record lacks them. */
import { isGoalPull } from '../../core/landing/standing.ts';
import type { GoalState, Pull } from '../../core/model.ts';
import { basisOf, type PullReading } from '../../core/pull/record.ts';
import { isOurs } from '../../core/pull/standing.ts';
import type { PullDetail, Review } from '../port/model.ts';
import type { Repository } from '../port/repository.ts';
import { remarkLine } from './failure.ts';
import { latestDecidingReviews } from './verdict.ts';

async function readReview(
  repository: Repository,
  pull: PullDetail,
  review: Review,
  record: Pull | undefined,
): Promise<PullReading['reviews'][number]> {
  const { id, author: by, commit } = review;
  const known = record?.reviews?.find((each) => each.id === id);
  const side = review.state === 'APPROVED' ? 'approved' : 'changes_requested';
  const verdict = known?.verdict ?? (((await repository.access(by)) ?? 'read') === 'read' ? 'ignored' : side);
  const repaired = record?.repairs?.some(({ key }) => key === String(id));
  if (verdict !== 'changes_requested' || repaired) return { id, by, verdict, commit };
  const remarks = pull.remarks.filter((remark) => remark.review === id).map((remark) => remarkLine(remark, 600));
  const details = [review.url, review.body.replaceAll('\r\n', '\n'), ...remarks].filter(Boolean).join('\n');
  return { id, by, verdict, commit, details };
}

/** Everything but CI, so that a token which cannot read that still sees a merge. */
export async function readPull(repository: Repository, g: GoalState, pull: PullDetail): Promise<PullReading> {
  const { number, state, url, head, base, conflict, draft } = pull;
  const record = g.pulls.get(String(number));
  const reading: PullReading = {
    number,
    state,
    url,
    head,
    base,
    target: (record && isGoalPull(g, record) && g.goal.base) || pull.defaultBranch,
    conflict,
    draft,
    branch: pull.fork ? undefined : pull.branch,
    merge_commit: pull.mergeCommit,
    basis: basisOf(record),
    reviews: [],
    leftOut: [],
  };
  for (const review of latestDecidingReviews(pull.reviews))
    reading.reviews.push(await readReview(repository, pull, review, record));
  const isMerging = state === 'merged' && record && record.state !== 'merged' && isOurs(g, record);
  for (const id of isMerging ? record.todos : []) {
    const commit = g.todos.get(id)?.code?.commit;
    if (commit && commit !== head && (await repository.isAhead(commit, head))) reading.leftOut.push(commit);
  }
  return reading;
}
