import { after, durationMs, reached } from '../../core/time.ts';
import { type Notice, noticesOf } from '../../core/wait/notices.ts';
import { askKey, type Threads } from '../comments/threads.ts';
import { type Audiences, type ForgeWrite, goalSteps, needsCommentOrReminder } from './plan.ts';
import type { Publisher } from './publisher.ts';
import type { SyncState } from './state.ts';

/** A runner opens the pull request of a hand-over within seconds, so its own sync does not call for a merge by hand. */
const isAboutToHavePull = ({ id, kind, since }: Notice, now: string) =>
  kind === 'review' && id === 'merge' && !reached(after(since, durationMs('2m')), now);

/** Finds out whom each notice should mention, and plans the questions, reminders and status comments. */
export async function planQuestions(
  run: SyncState,
  publisher: Publisher,
  world: Threads,
  byRunner = false,
): Promise<ForgeWrite[]> {
  const { tx } = run;
  const audiences: Audiences = new Map();
  for (const g of run.openGoals) {
    for (const notice of noticesOf(g, tx.now).filter((each) => needsCommentOrReminder(world, g, each, tx.now))) {
      if (byRunner && isAboutToHavePull(notice, tx.now)) continue;
      await run.recordingFailure(notice.pr, async () =>
        audiences.set(askKey(g, notice), await publisher.audience(notice)),
      );
    }
  }
  const spent = run.dry ? () => true : publisher.isDoneOrOutOfTries;
  return [...tx.state.goals.values()].flatMap((g) => goalSteps(tx, g, world, audiences, spent));
}
