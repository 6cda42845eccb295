import { noticesOf } from '../../core/wait/notices.ts';
import { candidateThreads } from '../comments/delivery.ts';
import { isTalk } from '../comments/grammar.ts';
import { reviewComments } from '../comments/reviews.ts';
import { standing } from '../comments/status-text.ts';
import { type AskingComment, Threads } from '../comments/threads.ts';
import { type IssueWatch, issueGoals } from '../issues/watch.ts';
import type { Comment, Issue, PullDetail } from '../port/model.ts';
import type { Publisher } from './publisher.ts';
import type { PullNews } from './read.ts';
import type { SyncState } from './state.ts';

/** Reads threads into one look. The repository's newest comments come in one request, and often spare all others. */
export class ThreadReader {
  readonly world: Threads;

  private constructor(
    private readonly run: SyncState,
    private readonly publisher: Publisher,
    readonly latest: Comment[],
  ) {
    this.world = new Threads(run.forge, run.posters, publisher.hidesState);
  }

  static async open(run: SyncState, publisher: Publisher) {
    const latest = await run.recordingFailure(undefined, () => publisher.repository.latestComments());
    return new ThreadReader(run, publisher, latest ?? []);
  }

  /** Threads with a command that has had no response, wherever they are. */
  get withUnansweredCommand(): number[] {
    return this.world
      .unanswered(this.latest)
      .flatMap(({ comment, commands }) => (isTalk(commands) ? [] : comment.thread));
  }

  /** The comments of a thread, with those that are known to exist and that its list does not show yet. */
  private async commentsOn(number: number, total: number): Promise<Comment[]> {
    const { repository, newlyCreated: made } = this.publisher;
    const isHere = ({ thread }: { thread: number }) => thread === number;
    const comments = await repository.comments(number, this.latest.filter(isHere), total);
    for (const { id } of made.comments.filter(isHere)) {
      const late = comments.some((comment) => comment.id === id) ? undefined : await repository.comment(id);
      if (late) comments.push(late);
    }
    return comments.sort((a, b) => a.id - b.id);
  }

  async read(number: number, known: { issue?: Issue; pull?: PullDetail } = {}) {
    const { world } = this;
    const { repository } = this.publisher;
    if (world.knows(number) || world.unread.has(number)) return;
    world.unread.add(number);
    await this.run.recordingFailure(number, async () => {
      const issue = known.pull ? undefined : (known.issue ?? (await repository.issue(number)));
      const pull = known.pull ?? (issue?.isPull ? await repository.pull(number) : undefined);
      const head = pull ? { ...pull, open: pull.state === 'open' } : issue;
      if (head) {
        const { url, open, locked } = head;
        const comments = await this.commentsOn(number, head.comments);
        comments.push(...(pull ? reviewComments(pull, comments) : []));
        world.threads.set(number, { number, url, open, locked, comments, issue, pull });
      } else world.gone.add(number);
      world.unread.delete(number);
    });
  }
}

const noticeThreads = ({ openGoals, tx }: SyncState) =>
  openGoals.flatMap((g) => noticesOf(g, tx.now).flatMap((notice) => candidateThreads(g, notice)));

/**
 * The state may have moved since the look, and have a notice for a thread that the look had no reason to read. Such
 * threads are marked as unread, so that the notice is not posted elsewhere. Returns whether there were any.
 */
export function markMissedThreads(run: SyncState, world: Threads): boolean {
  const missed = noticeThreads(run).filter((number) => !world.knows(number) && !world.unread.has(number));
  for (const number of missed) world.unread.add(number);
  return missed.length > 0;
}

/**
 * Reads every thread that holds, or could hold, something of the Goals. `reviewedPull` is read too, since no list shows
 * a command in a review on a pull request that no Goal watches.
 */
export async function lookAtThreads(
  run: SyncState,
  publisher: Publisher,
  { details }: PullNews,
  watch: IssueWatch,
  reviewedPull?: number,
): Promise<ThreadReader> {
  const { repository, newlyCreated: made } = publisher;
  await watch.list();
  const reader = await ThreadReader.open(run, publisher);
  const { world, latest } = reader;
  const { goals } = run.tx.state;
  for (const issue of await repository.issuesOpenedBy(run.posters)) {
    if (goals.has(world.goalOf({ issue }) ?? '') && !issue.locked) await reader.read(issue.number, { issue });
  }
  for (const [number, pull] of details) await reader.read(number, { pull });
  const active = [
    ...reader.withUnansweredCommand,
    ...made.issues,
    ...made.comments.map(({ thread }) => thread),
    ...(reviewedPull ? [reviewedPull] : []),
  ];
  for (const g of issueGoals(run.tx)) {
    const number = g.goal.issue;
    if (watch.needsReading(g) || watch.hasPull(g) || active.includes(number)) active.push(number);
    else for (const set of [world.unread, world.passedOver]) set.add(number);
  }
  // What we posted lately, and may have to take back: a question, or the status of a Goal that has closed since.
  const outdated = world.ours(latest).filter(({ key, comment }) => {
    const [kind, goal = '', notice] = key.split(' ');
    const g = goals.get(goal);
    if (kind === 'ask') return g && notice?.startsWith('gate:');
    const left = g?.goal.status === 'closed' && g.pulls.get(String(comment.thread))?.state === 'open';
    return kind === 'status' && left && !comment.body.includes(standing(run.tx, g));
  });
  const candidates = watch.candidates.map(({ number }) => number);
  for (const number of [
    ...active,
    ...candidates,
    ...noticeThreads(run),
    ...outdated.map(({ comment }) => comment.thread),
  ])
    await reader.read(number, { issue: watch.labelled.get(number) });
  // Another sync may have taken an answer since the state was read. Its question must not be asked again.
  const isOpen = ({ goal, notice }: AskingComment) =>
    goals.get(goal)?.gates.get(notice.replace('gate:', ''))?.status === 'open';
  if (world.asks().some((ask) => ask.over && isOpen(ask))) await run.refresh();
  return reader;
}
