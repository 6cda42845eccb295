import { expect, it } from 'vitest';
import { Threads } from '../../src/forge/comments/threads.ts';
import { movedSince, proposalSteps } from '../../src/forge/sync/proposal-plan.ts';

it('a proposal that goes back to an earlier commit is accepted only after a new summary', () => {
  const world = new Threads('github', ['bot']);
  const thread = { number: 1, open: true, comments: [], pull: { fork: true } };
  world.threads.set(1, thread);
  const syncAt = (head) => {
    thread.pull.head = head;
    const steps = proposalSteps(world, thread, { head, changes: [`adds ${head}`], problems: [] }, []);
    for (const { body } of steps.filter(({ action }) => action === 'comment'))
      thread.comments.push({ id: thread.comments.length + 1, thread: 1, author: 'bot', body });
  };
  const acceptedAfter = (id) => !movedSince(world, thread, { order: id + 0.5 });

  for (const head of ['harmful', 'harmless']) syncAt(head);
  expect(acceptedAfter(2)).toBe(true);
  for (const head of ['harmful', 'harmful']) syncAt(head);
  expect(thread.comments).toHaveLength(3);
  expect([acceptedAfter(2), acceptedAfter(3)]).toEqual([false, true]);
});
