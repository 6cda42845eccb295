import type { Draft } from '../draft.ts';
import { viewCommand } from '../forge.ts';
import { answerCommands } from '../gate/answer.ts';
import { coveredTodos, openGates } from '../gate/blocking.ts';
import { verdictHeadline } from '../goal/verdict.ts';
import { cautions, mergeCommand, withdrawnCall } from '../landing/call.ts';
import { awaitedHandover } from '../landing/standing.ts';
import { RUNNER_NOTICE, unattendedSince } from '../limits/unattended.ts';
import { byAge, type Delivery, type Gate, type GoalState, type Post, type Pull, type Todo } from '../model.ts';
import { draftNotice, isApproved, pullOf, pullsByNumber, pullWaitsFor } from '../pull/standing.ts';
import { quotaOf, spendsOf } from '../quota.ts';
import { listed, oneLine } from '../text.ts';
import { after, durationMs, reached } from '../time.ts';
import { awaitsMerge } from '../todo/done.ts';
import { hasWork } from './work.ts';

/** Something that waits for a person, and so must reach one. */
export interface Notice {
  /** Names the notice for as long as it lasts. */
  key: string;
  kind: 'gate' | 'review' | 'quota' | 'runner';
  id: string;
  who: string;
  since: string;
  text: string;
  /** The work that it holds up. */
  todos: Todo[];
  /** What the person can run. */
  commands: string[];
  gate?: Gate;
  pr?: number;
  delivery: Delivery;
}

const UNDELIVERED: Delivery = { status: 'undelivered' };

function pullStanding(pull: Pull): string {
  if (pull.draft) return 'is a draft, and so not ready for review';
  return isApproved(pull) ? 'is approved and waits for a merge' : 'is green and waits for review';
}

/** Oldest question first, then reviews, then the quota, then work that no runner takes. */
export function noticesOf(g: GoalState, now: string): Notice[] {
  const notices: Notice[] = openGates(g)
    .sort(byAge)
    .map((gate) => ({
      key: `gate:${gate.id}`,
      kind: 'gate',
      id: gate.id,
      who: gate.authority.join(', '),
      since: gate.opened_at ?? g.goal.created_at ?? now,
      text: gate.question,
      todos: gate.kind === 'user_gate' ? coveredTodos(g, gate) : [],
      commands: answerCommands(g, gate),
      gate,
      pr: gate.pr,
      delivery: gate.delivery,
    }));
  if (g.goal.status !== 'active') return notices;
  const add = (notice: Omit<Notice, 'who' | 'delivery'>) =>
    notices.push({ ...notice, who: 'maintainer', delivery: g.progress.notices?.[notice.key] ?? UNDELIVERED });
  for (const pull of pullsByNumber(g)) {
    if (pullWaitsFor(g, pull) !== 'review') continue;
    const todos = pull.todos.flatMap((id) => g.todos.get(id) ?? []);
    const text = `PR #${pull.id} ${pullStanding(pull)}: ${listed(
      todos.map((todo) => oneLine(todo.title, 80)),
      3,
    )}`;
    add({
      key: pull.draft ? draftNotice(pull) : `review:${pull.id}:${pull.head}`,
      kind: 'review',
      id: pull.id,
      since: pull.since,
      text,
      todos,
      commands: [viewCommand(pull)],
      pr: Number(pull.id),
    });
  }
  for (const todo of g.todos.values()) {
    if (todo.status !== 'in_review' || !awaitsMerge(g, todo) || (pullOf(g, todo) && !pullOf(g, todo)?.dismissed))
      continue;
    const text = `Todo "${todo.id}" (${oneLine(todo.title, 80)}) waits for ${todo.branch ?? todo.code?.commit} to be reviewed and merged into the default branch`;
    add({
      key: `review:${todo.id}:${todo.code?.commit}`,
      kind: 'review',
      id: todo.id,
      since: todo.waiting_since ?? now,
      text,
      todos: [todo],
      commands: [`git merge ${todo.code?.commit} && git push && loopx monitor poll --goal-id ${g.goal.id}`],
    });
  }
  const handover = handoverNotice(g);
  if (handover) add(handover);
  const quota = quotaOf(g, now);
  if (quota.spent >= quota.slots && hasWork(g, now)) {
    const since = spendsOf(g, now).at(-1) ?? g.goal.updated_at ?? now;
    const text = `Work is ready, but all ${quota.slots} slots of the last ${quota.window} are spent${quota.frees_at ? `; the next frees at ${quota.frees_at}` : ''}`;
    // One notice a day, though a Goal at its limit runs out again at every slot that frees.
    add({
      key: `quota:${since.slice(0, 10)}`,
      kind: 'quota',
      id: 'quota',
      since,
      text,
      todos: [],
      commands: [`loopx quota set --slots ${Math.max(quota.slots * 2, 1)} --goal-id ${g.goal.id}`],
    });
  }
  const unattended = unattendedSince(g, now);
  if (unattended) {
    const command = g.goal.into ? 'loopx run' : `loopx turn loop --agent-id ${[...g.agents.keys()].sort()[0]}`;
    add({
      key: RUNNER_NOTICE,
      kind: 'runner',
      id: 'runner',
      since: unattended,
      text: 'Work is ready, but no runner has taken it for over an hour',
      todos: [],
      commands: [`${command} --goal-id ${g.goal.id}`],
    });
  }
  return notices;
}

function handoverNotice(g: GoalState): Omit<Notice, 'who' | 'delivery'> | undefined {
  const handover = awaitedHandover(g);
  const pull = g.pulls.get(String(handover?.pr));
  if (!handover || (pull?.state === 'closed' && !pull.dismissed)) return undefined;
  const { into, base } = g.goal;
  const common = { kind: 'review' as const, since: handover.since, todos: [] };
  if (handover.withdrawn)
    return {
      ...common,
      ...withdrawnCall(g),
      key: `review:base:${g.progress.failing_base}`,
      id: pull?.id ?? 'merge',
      pr: handover.pr,
    };
  const lead = verdictHeadline(g);
  if (!pull || pull.state === 'closed') {
    const text = `${lead}, and ${into} waits to be merged into ${base}${cautions(g, handover)}`;
    return {
      ...common,
      key: `review:goal:${handover.commit}`,
      id: 'merge',
      text,
      commands: [mergeCommand(g, handover)],
    };
  }
  const isRed = pull.ci?.status === 'failed' && pull.ci.commit === handover.commit;
  const standing = pull.draft
    ? `but PR #${pull.id} ${pullStanding(pull)}`
    : isRed
      ? `but CI still fails on PR #${pull.id}`
      : `and PR #${pull.id} waits to be merged into ${base}`;
  return {
    ...common,
    key: pull.draft ? draftNotice(pull) : `review:goal:${pull.id}:${handover.commit}${isRed ? ':red' : ''}`,
    id: pull.id,
    text: `${lead}, ${standing}`,
    commands: [viewCommand(pull)],
    pr: handover.pr,
  };
}

export const postOn = (delivery: Delivery, channel: string) => delivery.posts?.find((post) => post.channel === channel);

/** Reminders come after 4 hours, then at twice the last gap, and at least weekly. */
export const reminderAt = (post: Post) =>
  after(post.reminded_at ?? post.at, Math.min(durationMs('4h') * 2 ** (post.reminders ?? 0), durationMs('7d')));

/** What a channel should send about a notice now: the first message, a reminder, or nothing. */
export function owed(delivery: Delivery, channel: string, now: string): 'first' | 'reminder' | undefined {
  const post = postOn(delivery, channel);
  return !post ? 'first' : reached(reminderAt(post), now) ? 'reminder' : undefined;
}

/**
 * Records what a channel read back: its post, or why there is none. A failure takes back that channel's post
 * only when `lost` says that the post is gone. A notice that has ended meanwhile is left alone.
 */
export function recordDelivery(
  tx: Draft,
  g: GoalState,
  key: string,
  channel: string,
  result: { post: Omit<Post, 'channel'> } | { error: string; lost?: boolean },
) {
  const notices = noticesOf(g, tx.now);
  const notice = notices.find((each) => each.key === key);
  if (!notice) return;
  const kept = (notice.delivery.posts ?? []).filter(
    (post) => post.channel !== channel || ('error' in result && !result.lost),
  );
  const posts = 'post' in result ? [...kept, { ...result.post, channel }] : kept;
  const error = 'error' in result && posts.length === 0 ? oneLine(`${channel}: ${result.error}`) : undefined;
  const delivery: Delivery = {
    status: posts.length ? 'delivered' : 'undelivered',
    url: posts.find((post) => post.url)?.url,
    error,
    posts,
  };
  if (notice.gate) notice.gate.delivery = delivery;
  else {
    // These two notices come and go while their cause lasts, and must not be sent anew each time.
    const current = Object.entries(g.progress.notices ?? {}).filter(
      ([old]) => old === RUNNER_NOTICE || old.startsWith('draft:') || notices.some((each) => each.key === old),
    );
    g.progress.notices = { ...Object.fromEntries(current), [key]: delivery };
  }
  const outcome =
    'error' in result ? 'notice_undelivered' : result.post.reminders ? 'notice_reminded' : 'notice_delivered';
  tx.emit(g, outcome, { notice: notice.kind, id: notice.id, channel });
}
