/** Where a notice belongs, and what the forge's copy of it means for the state. */

import type { Draft } from '../../core/draft.ts';
import { FORGE_TITLES, type ForgeName, forgePost } from '../../core/forge.ts';
import { sameLogin } from '../../core/gate/authority.ts';
import { type GoalState, unique } from '../../core/model.ts';
import { type Notice, noticesOf, postOn, recordDelivery } from '../../core/wait/notices.ts';
import type { Comment } from '../port/model.ts';
import { notifies } from './markers.ts';
import { askKey, type Threads } from './threads.ts';

/** The threads that could hold a notice, best first: where it is now, its own PR, the Goal's issue, the PRs that it blocks. */
export function candidateThreads({ goal }: GoalState, { delivery, pr, todos }: Notice): number[] {
  const numbers = [forgePost(delivery)?.thread, pr, goal.issue, ...todos.map((todo) => todo.pr)];
  return unique(numbers.flatMap((number) => number ?? []));
}

/**
 * The comments that ask about a notice, in threads where it can be answered. The first is the one to keep: the oldest
 * that mentions somebody.
 */
export function copiesOf(world: Threads, g: GoalState, notice: Notice): Comment[] {
  const surplus = world
    .issuesOf(g.goal.id)
    .slice(1)
    .map(({ number }) => number);
  return world
    .ours()
    .filter(
      ({ key, comment }) =>
        key === askKey(g, notice) && world.usable(comment.thread) && !surplus.includes(comment.thread),
    )
    .map(({ comment }) => comment)
    .sort((a, b) => Number(notifies(b)) - Number(notifies(a)));
}

/** Whether one of the threads that could hold the notice was not read, so that nothing can be concluded about it. */
export const inDoubt = (world: Threads, g: GoalState, notice: Notice) =>
  candidateThreads(g, notice).some((number) => world.unread.has(number));

/** What makes a question come from an account other than that of the person whom it asks. */
const CURES: Record<ForgeName, { ownComment: string; nobody: string }> = {
  github: { ownComment: 'The workflow posts it again when it next runs', nobody: 'let the workflow post it' },
  gitea: { ownComment: 'Give loopx the token of an account of its own', nobody: 'let another account post it' },
};

const whyUnheard = (tx: Draft, forge: ForgeName, { author }: Comment) =>
  tx.state.settings[forge]?.notify.some((login) => sameLogin(login, author))
    ? `it was posted as ${author}, and ${FORGE_TITLES[forge]} tells nobody of their own comment. ${CURES[forge].ownComment}`
    : `the comment notifies nobody who may answer and has access to the repository. Name someone with \`loopx ${forge} setup --notify LOGIN\`, and ${CURES[forge].nobody}`;

/**
 * Records each question and reminder that read back. `failures` comes with the last look of a sync, when what is
 * still missing will not be posted: it holds the reasons, by key.
 */
export function recordDeliveries(tx: Draft, g: GoalState, world: Threads, failures?: Map<string, Error>) {
  for (const notice of noticesOf(g, tx.now)) {
    const [comment] = copiesOf(world, g, notice);
    const old = postOn(notice.delivery, world.forge);
    if (comment && notifies(comment)) {
      const { id: comment_id, thread, url } = comment;
      const reminders = (old?.reminders ?? 0) + 1;
      if (old?.comment_id !== comment_id) {
        recordDelivery(tx, g, notice.key, world.forge, { post: { at: tx.now, url, thread, comment_id } });
      } else if (world.ours().some(({ key }) => key === `remind ${comment_id} ${reminders}`)) {
        recordDelivery(tx, g, notice.key, world.forge, { post: { ...old, reminders, reminded_at: tx.now } });
      }
    } else if (failures && !inDoubt(world, g, notice)) {
      const error =
        (failures.get(askKey(g, notice)) ?? failures.get(`goal ${g.goal.id}`))?.message ??
        (comment && whyUnheard(tx, world.forge, comment));
      const known =
        notice.delivery.status === 'delivered' ||
        notice.delivery.error?.startsWith(`${world.forge}: ${error?.slice(0, 60)}`);
      if (error && (old || !known)) recordDelivery(tx, g, notice.key, world.forge, { error, lost: true });
    }
  }
}
