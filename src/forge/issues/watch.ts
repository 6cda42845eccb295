/** Decides which issues a sync must read. One that has not changed, of a Goal that has not either, costs no request. */
import type { Draft } from '../../core/draft.ts';
import { goalExists } from '../../core/goal/select.ts';
import type { GoalState } from '../../core/model.ts';
import { isPausedByIssue, issueId } from '../../core/pull/issue.ts';
import { isWatched } from '../../core/pull/link.ts';
import { idTaken } from '../../core/todo/find.ts';
import { noticesOf, owed } from '../../core/wait/notices.ts';
import { digest } from '../../system/digest.ts';
import { issueStatus } from '../comments/status-text.ts';
import { askKey, type Threads } from '../comments/threads.ts';
import type { Issue } from '../port/model.ts';
import type { Repository } from '../port/repository.ts';
import type { ForgeWrite } from '../sync/plan.ts';
import type { PostingLog } from '../sync/posting-log.ts';
import type { SyncState } from '../sync/state.ts';

export type IssueGoal = GoalState & { goal: { issue: number } };

export const issueGoals = ({ state }: Draft) => [...state.goals.values()].filter((g): g is IssueGoal => !!g.goal.issue);

export const hasGoal = ({ state }: Draft, number: number) => goalExists(state, issueId(number));

export class IssueWatch {
  /** The open issues with the label, as last listed. */
  labelled = new Map<number, Issue>();
  /** By Goal, the `standing` at which its issue needed nothing. Unset until there is a Goal made from an issue. */
  settled?: Record<string, string>;

  constructor(
    private readonly run: SyncState,
    private readonly repository: Repository,
    private readonly log: PostingLog,
  ) {}

  get label(): string | undefined {
    return this.run.settings?.label;
  }

  async list() {
    const { label, run } = this;
    const issues = label ? await run.recordingFailure(undefined, () => this.repository.labelledIssues(label)) : [];
    this.labelled = new Map(issues?.toReversed().map((issue) => [issue.number, issue]));
    if (issueGoals(run.tx).length) this.settled ??= { ...(await this.log.settled()) };
  }

  /** The labelled issues that could become Goals. A sub-issue belongs to the Goal of its parent, if that has or gets one. */
  get candidates(): Issue[] {
    const { tx } = this.run;
    const belongsTo = (parent: number, { number }: Issue) => {
      const g = tx.state.goals.get(issueId(parent));
      return g ? g.goal.status !== 'closed' || idTaken(tx, g, issueId(number)) : this.labelled.has(parent);
    };
    return [...this.labelled.values()].filter(
      (issue) => !hasGoal(tx, issue.number) && !(issue.parent && belongsTo(issue.parent, issue)),
    );
  }

  /** A digest of all that the Goal's issue should show, and of all that the list tells about it. */
  private issueDigest(g: IssueGoal): string {
    const { tx } = this.run;
    const notices = noticesOf(g, tx.now).map((notice) => [
      askKey(g, notice),
      notice.delivery,
      owed(notice.delivery, this.run.forge, tx.now),
    ]);
    const family = [...this.labelled.values()]
      .filter(({ number, parent }) => g.goal.issue === number || g.goal.issue === parent)
      .map(({ number, updatedAt, comments, locked, subIssues }) => [number, updatedAt, comments, locked, subIssues]);
    return digest(JSON.stringify([issueStatus(tx, g), notices, family, this.run.settings]));
  }

  needsReading(g: IssueGoal): boolean {
    const known = this.settled?.[g.goal.id];
    if (g.goal.status === 'closed' && !known && !this.labelled.has(g.goal.issue)) return false;
    return known !== this.issueDigest(g);
  }

  /** Questions may move between a Goal's issue and its pull requests, so with one of those both are read. */
  hasPull(g: IssueGoal): boolean {
    return g.goal.status !== 'closed' && [...g.pulls.values()].some((pull) => isWatched(g, pull, this.run.tx.now));
  }

  /** Notes the issues that need nothing more. Returns whether one that this look passed over must be read after all. */
  review(world: Threads, needed: ForgeWrite[]): boolean {
    const goals = issueGoals(this.run.tx);
    if (goals.length === 0) return false;
    this.settled ??= {};
    for (const g of goals.filter(({ goal }) => !world.unread.has(goal.issue))) {
      const { id, issue: number, status } = g.goal;
      const [thread, listed] = [world.threads.get(number), this.labelled.get(number)];
      if (!thread && !world.gone.has(number)) continue;
      const isListLagging = listed
        ? isPausedByIssue(g) || listed.comments !== thread?.comments.length
        : !!thread?.open && status === 'active';
      const isBusy =
        needed.some((step) => step.thread === number || step.key.split(' ')[1] === id) ||
        this.run.problems.some((problem) => (problem.thread ?? number) === number);
      if (isBusy || isListLagging) this.settled[id] = 'unsettled';
      else if (status === 'closed' && !listed) delete this.settled[id];
      else this.settled[id] = this.issueDigest(g);
    }
    return goals.some((g) => world.passedOver.has(g.goal.issue) && this.needsReading(g));
  }
}
