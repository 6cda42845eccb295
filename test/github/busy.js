// One sync's worth of everything, for the tests that interrupt or race it.
import { cpSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { asked } from './scene.js';

/** An answer, a new Todo, red CI and a question that needs an issue, all waiting for the next sync. */
export async function busy() {
  const made = await asked();
  const { world, repo, github, pr, bot, keyed, repliesTo } = made;
  await repo.ok('gate open "Publish?" --id publish --blocks d');
  const commands = [
    github.comment(pr, 'maintainer', '/loopx answer code'),
    github.comment(pr, 'writer', '/loopx todo Write docs'),
  ];
  github.check(pr, 'test', 'failure');

  const before = { head: made.head(), ...structuredClone({ threads: github.threads, comments: github.comments }) };
  cpSync(bot.dir, `${bot.dir}.saved`, { recursive: true });
  return {
    ...made,
    /** Puts the remote, the workflow's clone and GitHub back as they were. */
    rewind() {
      world.remote.git(`update-ref refs/heads/loopx/state ${before.head}`);
      rmSync(bot.dir, { recursive: true });
      cpSync(`${bot.dir}.saved`, bot.dir, { recursive: true });
      for (const key of ['threads', 'comments']) github[key].splice(0, Infinity, ...structuredClone(before[key]));
    },
    /** Each thing happened, and happened once. */
    expectSettled() {
      const log = world.remote.git(`log --format=%B ${before.head}..loopx/state`);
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
