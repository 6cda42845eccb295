import { expect, test } from 'vitest';
import { notifyOnDesktop, usableChannels } from '../../src/engine/supervisor/desktop.ts';
import { fresh, planFile, run, scripted } from './support.js';

test('GitHub counts as a way to reach a person only where the remote is on GitHub', async () => {
  const { world, repo } = fresh({ config: {} });
  await repo.ok('init');
  await repo.ok('github setup --notify maintainer');
  await repo.ok('goal apply', [planFile(repo, ['a'])]);
  await repo.ok('gate open Which? --blocks a');

  const { said } = await run(repo, { command: scripted(world) });
  expect(said).toContain('A question will show only here and in "loopx status". To be told elsewhere, see "notify"');

  const shown = [];
  await notifyOnDesktop(await repo.session(), async (_title, text) => shown.push(text) > 0);
  expect(shown).toEqual([expect.stringContaining('Which?')]);

  const env = { ...repo.env, GITHUB_API_URL: 'http://127.0.0.1/api/v3', GITHUB_REPOSITORY: 'owner/repo' };
  expect(await usableChannels(await repo.session({ env }))).toEqual(['github']);
});

test('a run for all Goals says so when there is none', async () => {
  const { world, repo } = fresh({ config: {} });
  await repo.ok('init');
  expect((await run(repo, { all: true, command: scripted(world) })).said).toContain('No Goal is open yet.');
});
