import { expect, test } from 'vitest';
import { project } from '../support/world.js';
import { forgedAnswer, GATE, propose, pushByHand } from './support.js';

test.each(['--depth 1 --no-single-branch', '--filter=blob:none'])(
  'a clone made with %s judges like a full one',
  async (flags) => {
    const { world, repo } = await project({ remote: true });
    world.remote.git('config uploadpack.allowFilter true');
    repo.push({ 'more.txt': 'More' });
    await propose(repo, 'more', { todos: [{ id: 'e', title: 'More' }] });
    const forged = pushByHand(world, { [GATE]: forgedAnswer });
    await repo.ok('todo note a Later');

    const [verifier, reviewer] = [world.clone(flags), world.clone(flags)];
    const code = verifier.git('rev-list --count main');
    expect((await verifier.run('verify')).error.problems).toMatchObject([{ file: GATE, commit: forged }]);
    expect(verifier.git('rev-list --objects --missing=print origin/loopx/state')).not.toContain('?');
    expect(verifier.git('rev-list --count main')).toBe(code);
    await reviewer.ok('proposal accept more --as-person');
    await reviewer.ok('doctor --revert --as-person');
  },
);

test('offline, a shallow clone says what it could not judge', async () => {
  const { world } = await project({ remote: true });
  const { commits, warnings } = await world.clone('--depth 1 --no-single-branch').ok('verify --offline');
  expect([commits, warnings]).toEqual([0, [expect.stringContaining('shallow')]]);
});

test("the user's own shallow fetch is not taken for a rewrite, and a mirror can propose", async () => {
  const { world, repo } = await project({ remote: true });
  const reader = world.clone();
  await reader.ok('doctor');
  await repo.ok('todo note a One');
  await repo.ok('todo note a Two');
  reader.git('fetch -q --depth 1');
  expect((await reader.ok('doctor --restore --as-person')).changed).toBe(false);

  const mirror = world.clone('--mirror');
  await mirror.ok('doctor');
  await propose(mirror, 'more', { todos: [{ id: 'e', title: 'More' }] });
  await mirror.ok('proposal accept more --as-person');
  expect(await repo.states()).toHaveProperty('e');
});
