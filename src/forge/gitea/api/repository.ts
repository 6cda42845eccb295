import { messageOf } from '../../../core/errors.ts';
import { sleep } from '../../../system/lock.ts';
import { statusOf, unlessNotFound } from '../../port/failures.ts';
import type { CiJob, CommitStatus, MergeOutcome, PullDetail, PullSummary, ReviewRemark } from '../../port/model.ts';
import type { Repository } from '../../port/repository.ts';
import { failure, PAGE } from './client.ts';
import { toJob, toPull, toRemark, toReview } from './convert.ts';
import { GiteaIssues } from './issues.ts';
import type { RawPull, RawRemark, RawReview, RawStatus } from './shapes.ts';

/** The pauses while the server works out whether a pull request can be merged. Its queue looks every two seconds. */
const CHECKING_PAUSES_MS = [500, 1000, 2000, 4000];

/** How the server says that it will not merge, as opposed to being out of order. */
const REFUSALS = [403, 405, 409, 422, 423];

/** A head that holds the tip of its base cannot conflict with it. */
const mayConflict = (raw: RawPull) => raw.state === 'open' && !raw.mergeable && raw.merge_base !== raw.base.sha;

/** A repository on Gitea or Forgejo. They have no sub-issues and no merge queue, and all CI reports as statuses. */
export class GiteaRepository extends GiteaIssues implements Repository {
  readonly forge = 'gitea';
  readonly pageSize = PAGE;
  readonly noticesPushedMerges = false;

  pullsAreOff() {
    const message = `Pull requests are off in ${this.name}. Turn them on at ${this.server}/${this.name}/settings`;
    return failure('gitea_forbidden', message);
  }

  /** Every sync starts with this, so here a "not found" gets its cause. */
  private async listPulls(query: Record<string, string | undefined>, most?: number): Promise<PullSummary[]> {
    const listed = await unlessNotFound(this.list<RawPull>('pulls', query, { most }));
    if (listed || (await this.settings()).empty) return listed?.map(toPull) ?? [];
    throw this.pullsAreOff();
  }

  /** Not every server knows the filter, so the open pull requests are all read. */
  async pulls({ base }: { base?: string } = {}): Promise<PullSummary[]> {
    const recent = await this.listPulls({ state: 'all', sort: 'recentupdate', base_branch: base }, PAGE);
    if (!base) return recent;
    const open = await this.listPulls({ state: 'open', base_branch: base });
    const all = new Map([...recent, ...open].map((pull) => [pull.number, pull]));
    return [...all.values()].filter((pull) => pull.base === base);
  }

  async pullsFrom(branches: string[], base?: string): Promise<PullSummary[]> {
    const open = branches.length ? await this.listPulls({ state: 'open' }) : [];
    return open.filter((pull) => !pull.fork && branches.includes(pull.branch) && (!base || pull.base === base));
  }

  async pull(number: number, { mergeability = false } = {}): Promise<PullDetail | undefined> {
    const ask = () => unlessNotFound(this.get<RawPull>(`pulls/${number}`));
    let raw = await ask();
    for (const pause of mergeability ? CHECKING_PAUSES_MS : []) {
      if (!raw || raw.draft || !mayConflict(raw)) break;
      await sleep(pause);
      raw = await ask();
    }
    if (!raw) return undefined;
    const listed = raw.state === 'open' ? await this.list<RawReview>(`pulls/${number}/reviews`) : [];
    // A request for a review is listed as one.
    const reviews = listed.filter(({ state }) => state !== 'REQUEST_REVIEW');
    const remarks: ReviewRemark[] = [];
    for (const { id } of reviews.filter(({ comments_count }) => comments_count > 0)) {
      const own = await this.get<RawRemark[]>(`pulls/${number}/reviews/${id}/comments`);
      remarks.push(...own.map((remark) => toRemark(remark, id)));
    }
    const conflict = mayConflict(raw) ? (mergeability && !raw.draft) || undefined : false;
    return { ...toPull(raw), comments: raw.comments, conflict, reviews: reviews.map(toReview), remarks };
  }

  async mergeCommit({ mergeCommit }: PullSummary): Promise<string | undefined> {
    return mergeCommit;
  }

  async createPull(pull: { title: string; body: string; head: string; base: string }): Promise<PullSummary> {
    return toPull(await this.send<RawPull>('POST', 'pulls', pull));
  }

  async editPull(number: number, change: { body: string }): Promise<void> {
    await this.send('PATCH', `pulls/${number}`, change);
  }

  /** It merges in the way that the repository's button offers first. */
  async merge(number: number, commit: string): Promise<MergeOutcome> {
    const request = { Do: (await this.settings()).default_merge_style, head_commit_id: commit };
    for (const pauses = [...CHECKING_PAUSES_MS]; ; ) {
      try {
        await this.send('POST', `pulls/${number}/merge`, request);
        return { status: 'merged' };
      } catch (error) {
        if (!REFUSALS.includes(statusOf(error) ?? 0)) throw error;
        const why = messageOf(error).replace(/^.* with \d+: /, 'The server refuses: ');
        const pause = /try again later/i.test(why) && pauses.shift();
        if (!pause) return { status: 'failed', why };
        await sleep(pause);
      }
    }
  }

  async isAhead(commit: string, base: string): Promise<boolean> {
    const count = async (range: string) =>
      (await unlessNotFound(this.get<{ total_commits: number }>(`compare/${range}`)))?.total_commits;
    return !!(await count(`${base}...${commit}`)) && (await count(`${commit}...${base}`)) === 0;
  }

  jobsOn(commit: string): Promise<CiJob[]> {
    return this.statuses(commit);
  }

  async statuses(commit: string): Promise<CiJob[]> {
    const items = ({ statuses }: { statuses: RawStatus[] | null }) => statuses;
    const all = await this.list(`commits/${commit}/status`, {}, { items, uncounted: true });
    return all.map((raw) => toJob(raw, this.server));
  }

  async setStatus(commit: string, status: CommitStatus): Promise<void> {
    await this.send('POST', `statuses/${commit}`, status);
  }

  ciUrl({ url }: PullSummary): string {
    return url;
  }
}
