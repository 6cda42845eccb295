/** Compares what the forge shows with what the state calls for. Pure: `--dry-run` prints what this returns. */
import type { Draft } from '../../core/draft.ts';
import { isGoalPull } from '../../core/landing/standing.ts';
import type { GoalState, Pull } from '../../core/model.ts';
import { isPausedByIssue } from '../../core/pull/issue.ts';
import { isOurs } from '../../core/pull/standing.ts';
import { reached } from '../../core/time.ts';
import { openTurn } from '../../core/turn/open.ts';
import { type Notice, noticesOf, owed, postOn } from '../../core/wait/notices.ts';
import { candidateThreads, copiesOf, inDoubt } from '../comments/delivery.ts';
import { textsFor } from '../comments/discreet.ts';
import { differs, marked, notifies } from '../comments/markers.ts';
import { pullRecord } from '../comments/status-text.ts';
import { askKey, type Thread, type Threads } from '../comments/threads.ts';
import type { Comment, CommitStatus } from '../port/model.ts';

/** One write to the forge. `key` names it across the passes of a sync, and `what` says it in words. */
export type ForgeWrite = { key: string; what: string; thread?: number } & (
  | { action: 'comment'; thread: number; body: string }
  | { action: 'edit_comment'; comment: number; body: string }
  | { action: 'delete_comment'; comment: number }
  | { action: 'open_issue'; title: string; body: string }
  | { action: 'edit_issue'; thread: number; body?: string; state?: 'closed' }
  | { action: 'remove_label'; thread: number; label: string }
  | { action: 'merge'; thread: number; commit: string }
  | { action: 'set_status'; commit: string; status: CommitStatus }
);

/** Whom each notice that needs a comment should mention, by `askKey`. The poster is not among them. */
export type Audiences = Map<string, string[]>;

const remove = ({ id, thread }: Comment): ForgeWrite => ({
  action: 'delete_comment',
  key: `delete ${id}`,
  what: `Delete a duplicate comment on #${thread}`,
  thread,
  comment: id,
});

const edit = (comment: Comment, body: string, what: string): ForgeWrite[] =>
  differs(comment.body, body)
    ? [{ action: 'edit_comment', key: `edit ${comment.id}`, what, thread: comment.thread, comment: comment.id, body }]
    : [];

/** Posts a comment unless the thread has it. */
export function postOnce(world: Threads, thread: Thread, key: string, body: string, what: string): ForgeWrite[] {
  if (thread.locked || world.ours(thread.comments).some((each) => each.key === key)) return [];
  return [
    {
      action: 'comment',
      key: `${key} on ${thread.number}`,
      what: `${what} on #${thread.number}`,
      thread: thread.number,
      body: marked(key, body),
    },
  ];
}

/** Posts a comment, and from then on edits it in place. */
export function postOrEdit(world: Threads, thread: Thread, key: string, body: string, name: string): ForgeWrite[] {
  const posted = world.ours(thread.comments).find((each) => each.key === key)?.comment;
  if (!posted || thread.locked) return postOnce(world, thread, key, body, `Post ${name}`);
  return edit(posted, marked(key, body), `Update ${name} on #${thread.number}`);
}

/** Whether a notice needs a new comment, or a reminder. A Goal whose issue was closed or unlabelled asks nothing. */
export function needsCommentOrReminder(world: Threads, g: GoalState, notice: Notice, now: string): boolean {
  const [comment] = copiesOf(world, g, notice);
  return (
    !isPausedByIssue(g) &&
    !inDoubt(world, g, notice) &&
    (!comment || !notifies(comment) || owed(notice.delivery, world.forge, now) === 'reminder')
  );
}

function noticeSteps(
  tx: Draft,
  g: GoalState,
  world: Threads,
  notice: Notice,
  audience: string[] | undefined,
): ForgeWrite[] {
  const [comment, ...duplicates] = copiesOf(world, g, notice);
  const steps = duplicates.map(remove);
  const name = `${notice.kind} ${notice.id} of ${g.goal.id}`;
  const told = audience?.length ? `, mentioning ${audience.join(', ')}` : '';
  if (!audience || (comment && audience.length === 0)) return steps;
  const post = postOn(notice.delivery, world.forge);
  if (comment && notifies(comment)) {
    const key = `remind ${comment.id} ${(post?.reminders ?? 0) + 1}`;
    const thread = world.threads.get(comment.thread) as Thread;
    return [
      ...steps,
      ...postOnce(
        world,
        thread,
        key,
        textsFor(world).reminder(notice, audience, comment.url),
        `Remind ${audience.join(', ')} of ${name}`,
      ),
    ];
  }
  const issues = world.issuesOf(g.goal.id).map(({ number }) => number);
  const thread =
    candidateThreads(g, notice).find((number) => world.usable(number) && !issues.includes(number)) ?? issues[0];
  const key = askKey(g, notice);
  if (thread) {
    const body = marked(key, textsFor(world).question(tx, g, notice, audience));
    return [...steps, { action: 'comment', key, what: `Post ${name} on #${thread}${told}`, thread, body }];
  }
  const title = textsFor(world).goalIssueTitle(g);
  const body = marked(`goal ${g.goal.id}`, textsFor(world).goalIssue(tx, g));
  return [
    {
      action: 'open_issue',
      key: `goal ${g.goal.id}`,
      what: `Open an issue for Goal ${g.goal.id}, to post ${notice.kind} ${notice.id}${told}`,
      title,
      body,
    },
  ];
}

/** A question that was answered, corrected, withdrawn, reworded or moved says so, in place of its reply forms. */
function outdatedQuestionSteps(tx: Draft, g: GoalState, world: Threads): ForgeWrite[] {
  const notices = noticesOf(g, tx.now);
  return world.asks().flatMap(({ comment, goal, notice: key, wording, over: ended }) => {
    const gate = goal === g.goal.id && key.startsWith('gate:') ? g.gates.get(key.slice('gate:'.length)) : undefined;
    if (!gate || (ended && !gate.replaced) || world.threads.get(comment.thread)?.locked) return [];
    const notice = notices.find((each) => each.key === key);
    const copies = notice ? copiesOf(world, g, notice) : [];
    if (notice && (copies.length === 0 || copies.includes(comment))) return [];
    const body = marked(`asked ${goal} ${key} ${wording}`, textsFor(world).over(gate, copies[0]?.url));
    return edit(comment, body, `Mark the question of gate ${gate.id} on #${comment.thread} as over`);
  });
}

/**
 * A call to merge says when more work or a later call has overtaken it. That its notice is missing is not enough:
 * another sync may have posted it from a newer state.
 */
function outdatedCallSteps(tx: Draft, g: GoalState, world: Threads, pull: Pull, thread: Thread): ForgeWrite[] {
  const calls = world
    .asks(thread.comments)
    .filter(({ goal, notice }) => goal === g.goal.id && notice.startsWith('review:'));
  if (calls.length === 0 || !thread.open || thread.locked || g.goal.status !== 'active') return [];
  const current = noticesOf(g, tx.now).map(({ key }) => key);
  const work = [...g.todos.values()].filter(
    ({ id, status }) => status === 'open' && (isGoalPull(g, pull) || pull.todos.includes(id)),
  );
  return calls.flatMap(({ comment, notice, wording, over: ended }, index) => {
    const newWork = work.filter(({ updated_at }) => reached(comment.at, updated_at ?? tx.now));
    if (ended || current.includes(notice) || (newWork.length === 0 && index === calls.length - 1)) return [];
    const body = marked(`asked ${g.goal.id} ${notice} ${wording}`, textsFor(world).outdatedCall(newWork));
    return edit(comment, body, `Mark the call to merge #${thread.number} as out of date`);
  });
}

/** Says why nobody works on a pull request any more. Closing it is left to a person. */
function droppedSteps(tx: Draft, g: GoalState, world: Threads, thread: Thread): ForgeWrite[] {
  const todo = g.progress.recent
    .flatMap(({ id, status }) => (status === 'dropped' && tx.finished(g, id)) || [])
    .findLast(({ pr }) => pr === thread.number);
  return todo
    ? postOnce(
        world,
        thread,
        `dropped ${g.goal.id} ${todo.id}`,
        textsFor(world).dropped(g, todo),
        'Explain the dropped Todo',
      )
    : [];
}

/** Each turn changes how the Goal stands. While agents work, that alone is no reason to edit every pull request. */
function isCurrentEnough(tx: Draft, g: GoalState, world: Threads, pull: Pull, thread: Thread): boolean {
  const posted = world.ours(thread.comments).find(({ key }) => key === `status ${g.goal.id}`)?.comment;
  const isBusy = g.goal.status === 'active' && [...g.agents.values()].some((agent) => openTurn(agent, tx.now));
  return isBusy && thread.open && !!posted?.body.includes(pullRecord(tx, g, pull));
}

function statusSteps(tx: Draft, g: GoalState, world: Threads): ForgeWrite[] {
  const onPulls = [...g.pulls.values()].flatMap((pull) => {
    const thread = world.threads.get(Number(pull.id));
    if (!thread?.pull) return [];
    const worthPosting = thread.open && pull.todos.length > 0 && g.goal.status !== 'closed';
    const steps = isCurrentEnough(tx, g, world, pull, thread)
      ? []
      : postOrEdit(world, thread, `status ${g.goal.id}`, textsFor(world).pullStatus(tx, g, pull), 'the status comment');
    return [
      ...steps.filter(({ action }) => action !== 'comment' || worthPosting),
      ...outdatedCallSteps(tx, g, world, pull, thread),
      ...(thread.open && !isOurs(g, pull) ? droppedSteps(tx, g, world, thread) : []),
    ];
  });
  const source = world.threads.get(g.goal.issue ?? 0);
  const onSource = source
    ? postOrEdit(world, source, `status ${g.goal.id}`, textsFor(world).issueStatus(tx, g), 'the status comment')
    : [];
  const onIssues = world.issuesOf(g.goal.id).flatMap(({ number: thread, issue }, index): ForgeWrite[] => {
    const body = marked(`goal ${g.goal.id}`, textsFor(world).goalIssue(tx, g));
    const step = { action: 'edit_issue', key: `issue ${thread}`, thread, body } as const;
    if (index > 0 || g.goal.status === 'closed') return [{ ...step, what: `Close issue #${thread}`, state: 'closed' }];
    return differs(issue?.body ?? '', body) ? [{ ...step, what: `Update issue #${thread}` }] : [];
  });
  return [...onPulls, ...onSource.filter(({ action }) => action !== 'comment' || source?.open), ...onIssues];
}

/** Deletes the later of two comments with one key in a thread. Duplicate questions are left to `noticeSteps`. */
export function duplicateSteps(world: Threads): ForgeWrite[] {
  return [...world.threads.values()].flatMap((thread) => {
    const ours = thread.locked ? [] : world.ours(thread.comments).filter(({ key }) => !key.startsWith('ask'));
    return ours
      .filter(({ key }, index) => ours.findIndex((each) => each.key === key) < index)
      .map(({ comment }) => remove(comment));
  });
}

/** Questions come first. The status shows their delivery, so it waits for the pass in which they have read back. */
export function goalSteps(
  tx: Draft,
  g: GoalState,
  world: Threads,
  audiences: Audiences,
  spent: (step: ForgeWrite) => boolean,
): ForgeWrite[] {
  const all = noticesOf(g, tx.now).flatMap((notice) =>
    noticeSteps(tx, g, world, notice, audiences.get(askKey(g, notice))),
  );
  const asking = all.filter((step, index) => all.findIndex(({ key }) => key === step.key) === index);
  return asking.every(spent)
    ? [...asking, ...outdatedQuestionSteps(tx, g, world), ...statusSteps(tx, g, world)]
    : asking;
}
