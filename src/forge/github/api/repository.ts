import { reached } from '../../../core/time.ts';
import type { CiJob, Comment, Issue, PullDetail, PullSummary } from '../../port/model.ts';
import type { Repository } from '../../port/repository.ts';
import { GitHub } from './api.ts';
import { statuses } from './ci.ts';
import { PAGE } from './client.ts';
import { failureLines } from './failure-lines.ts';
import { jobsOn, readQueue } from './jobs.ts';
import { mergePull } from './merge.ts';

/** The parts of the port that take several of GitHub's requests. */
export class GitHubRepository extends GitHub implements Repository {
  readonly forge = 'github';
  readonly pageSize = PAGE;
  readonly noticesPushedMerges = true;

  get owner(): string {
    return this.at.owner;
  }

  async isPublic(): Promise<boolean> {
    return !(await this.repository()).isPrivate;
  }

  /** One request finds them, unless the repository is large and there are several logins. */
  async issuesOpenedBy(logins: string[]): Promise<Issue[]> {
    const all = logins.length > 1 ? await this.openIssues() : undefined;
    if (all && all.length < PAGE) return all;
    const issues: Issue[] = [];
    for (const login of logins) issues.push(...(await this.openIssues(login)));
    return issues;
  }

  async editedSince(issue: Issue, time: string): Promise<boolean> {
    const renamed = (await this.events(issue.number)).findLast(({ kind }) => kind === 'renamed')?.at;
    // Times are whole seconds, so an edit within the same second may have come later.
    return [renamed, await this.lastEdited(issue.node)].some((edited) => edited && reached(time, edited));
  }

  async isEditedInReview({ review }: Comment): Promise<boolean> {
    return !!review && !!(await this.lastEdited(review.node));
  }

  async pullsFrom(branches: string[], base?: string): Promise<PullSummary[]> {
    const found: PullSummary[] = [];
    for (const branch of branches) found.push(...(await this.pulls({ branch, base })));
    return found;
  }

  merge(number: number, commit: string) {
    return mergePull(this, number, commit);
  }

  jobsOn(commit: string, { isMerge }: { isMerge: boolean }) {
    return jobsOn(this, commit, isMerge);
  }

  statuses(commit: string) {
    return statuses(this, commit);
  }

  ciUrl({ url }: PullSummary) {
    return `${url}/checks`;
  }

  failureLines(job: CiJob) {
    return failureLines(this, job);
  }

  mergeQueue(pull: PullDetail, jobs: CiJob[]) {
    return readQueue(this, pull, jobs);
  }
}
