import { expect, it } from 'vitest';
import { busy } from '../github/busy.js';

it('a sync that gets SIGKILL at any one of its requests is finished by the next', { timeout: 900_000 }, async () => {
  const whole = await busy();
  const { length } = await whole.github.during(whole.sync);
  expect(length).toBeGreaterThan(30);
  for (let fatal = 1; fatal <= length; fatal++) {
    const { github, bot, sync, expectSettled } = await busy();
    const child = bot.spawn('github sync');
    // The request still takes effect: only its sender is gone.
    github.before = () => void (github.requests.length === fatal && child.kill('SIGKILL'));
    expect((await child.done).exit, `request ${fatal}`).toBeNull();
    github.before = undefined;
    await sync();
    expectSettled();
  }
});
