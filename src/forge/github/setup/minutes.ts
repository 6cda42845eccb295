/** What the workflows will cost in a private repository, where every job bills at least a minute. */

import type { CiWorkflow } from './read-workflows.ts';
import { HOURS_BETWEEN_SYNCS } from './workflow.ts';

/** An assumption: what a pull request usually sees before it is merged. */
const PUSHES_PER_PULL = 2;

export interface Minutes {
  /** In 30 days, whatever happens. */
  schedule: number;
  /** For one pull request: its opening, the end of each CI run, a review and the merge. */
  per_pull_request: number;
  /** The commits on the default branch in the last 30 days, each taken for a pull request. */
  pull_requests: number;
  per_month: number;
  /** While every agent job has work. */
  agents_per_hour: number;
}

export function estimateMinutes(ci: CiWorkflow[], recentCommits: number, jobs: number): Minutes {
  const on = (...wanted: string[]) => ci.flatMap(({ events }) => events.filter((each) => wanted.includes(each))).length;
  const perPush = ci.length ? on('pull_request', 'pull_request_target', 'push') : 1;
  const [opening, review, merge] = [1, 1, 1 + on('push', 'merge_group')];
  const per_pull_request = opening + PUSHES_PER_PULL * perPush + review + merge;
  const schedule = (30 * 24) / HOURS_BETWEEN_SYNCS;
  const per_month = schedule + per_pull_request * recentCommits;
  return { schedule, per_pull_request, pull_requests: recentCommits, per_month, agents_per_hour: 60 * jobs };
}
