// One sync's worth of everything, for the tests that interrupt or race it.
import { expect } from 'vitest';
import { asked } from './scene.js';

/** An answer, a new Todo, red CI and a question that needs an issue, all waiting for the next sync. */
export async function busy() {
  const made = await asked();
  const { world, repo, github, pr, keyed, repliesTo } = made;
  await repo.ok('gate open "Publish?" --id publish --blocks d');
  const commands = [
    github.comment(pr, 'maintainer', '/loopx answer code'),
    github.comment(pr, 'writer', '/loopx todo Write docs'),
  ];
  github.check(pr, 'test', 'failure');

  const before = made.head();
  return {
    ...made,
    /** Each thing happened, and happened once. */
    expectSettled() {
      const log = world.remote.git(`log --format=%B ${before}..loopx/state`);
      for (const event of [/Answer g: code/g, /Add t-\w+: Write docs/g, /Add repair-1-/g, /CI failed on/g]) {
        expect(log.match(event)).toHaveLength(1);
      }
      expect(commands.map(repliesTo)).toEqual([
        [expect.stringContaining('Recorded')],
        [expect.stringContaining('Added')],
      ]);
      const issues = github.threads.filter(({ pull, closed }) => !pull && !closed);
      expect([issues.length, keyed('status').length]).toEqual([1, 1]);
      const questions = keyed('ask ');
      expect(questions).toMatchObject([{ thread: issues[0].number }]);
      expect(world.remote.git('show loopx/state:goals/ship/gates/publish.yaml')).toContain(
        `comment_id: ${questions[0].id}`,
      );
    },
  };
}
