import { expect, test } from 'vitest';
import { scene } from '../github/scene.js';
import { propose } from './support.js';

test('on GitHub, opening a proposal opens one pull request, and doctor checks GitHub too', async () => {
  const { bot } = await scene();
  const plan = { todos: [{ id: 'e', title: 'More' }] };
  const { url } = await propose(bot, 'more', plan);
  expect(url).toMatch(/\/pull\/\d+$/);
  expect(await propose(bot, 'more', plan)).toMatchObject({ changed: false, url });
  expect((await bot.run('doctor')).checks).toContainEqual(
    expect.objectContaining({ name: 'github token', status: 'ok' }),
  );
});
