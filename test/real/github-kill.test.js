import { expect, it } from 'vitest';
import { busy } from '../github/busy.js';

it('a sync that gets SIGKILL at any one of its requests is finished by the next', { timeout: 900_000 }, async () => {
  const { github, bot, sync, rewind, expectSettled } = await busy();
  const { length } = await github.during(sync);
  for (let fatal = 1; fatal <= length; fatal++) {
    rewind();
    const start = github.requests.length;
    const child = bot.spawn('github sync');
    // The request still takes effect: only its sender is gone.
    github.before = () => void (github.requests.length - start === fatal && child.kill('SIGKILL'));
    expect((await child.done).exit, `request ${fatal}`).toBeNull();
    github.before = undefined;
    await sync();
    expectSettled();
  }
});
