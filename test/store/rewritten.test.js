import { expect, test } from 'vitest';
import { failure, justBefore, small, tip, titles } from './support.js';

const REWRITES = {
  rewound: 'update-ref refs/heads/loopx/state loopx/state^',
  deleted: 'update-ref -d refs/heads/loopx/state',
  replaced: 'update-ref refs/heads/loopx/state main',
};

test.each(Object.keys(REWRITES))('a %s branch stops writes, and the clone keeps its state', async (how) => {
  const { world, repo } = await small({ remote: true });
  const [seen, untouched] = [tip(world.remote), world.clone()];
  world.remote.git(REWRITES[how]);
  const refs = world.remote.git('for-each-ref');
  repo.git('fetch -q --prune');
  repo.git('gc -q --prune=now');
  for (const clone of [repo, untouched]) {
    for (const line of ['todo add Second', 'status', 'init'])
      expect(await clone.run(line)).toMatchObject({ exit: 3, error: { code: 'history_rewritten', seen } });
    expect(await titles(clone, '--offline')).toEqual(['First']);
  }
  expect(world.remote.git('for-each-ref')).toBe(refs);
  repo.git(`push -q --force origin ${seen}:refs/heads/loopx/state`);
  await untouched.ok('todo add Second');
});

test("the user's own fetch in the middle of ours is no rewrite", async () => {
  const { world, repo } = await small({ remote: true });
  const reader = world.clone();
  justBefore('for-each-ref', async () => {
    await repo.ok('todo add Second');
    reader.git('fetch -q');
  });
  expect(await titles(reader)).toEqual(['First', 'Second']);
});

test("the user's own shallow fetch is no rewrite, and the code stays shallow", async () => {
  const { world, repo } = await small({ remote: true });
  const reader = world.clone();
  await reader.ok('status');
  repo.push({ 'more.txt': 'More\n' });
  for (const title of ['Second', 'Third']) await repo.ok('todo add', title);
  reader.git('fetch -q --depth 1');
  expect(await titles(reader)).toEqual(['First', 'Second', 'Third']);
  expect(reader.git('rev-list --count origin/main')).toBe('1');
  world.remote.git(REWRITES.rewound);
  expect(await reader.run('status')).toMatchObject(failure(3, 'history_rewritten'));
});

test('a newer format is refused, also by a clone whose cache is older', async () => {
  const { world, repo } = await small({ remote: true });
  const newer = world.byHand({ 'loopx.yaml': 'format: 99\nnovelty: true\n' });
  for (const clone of [repo, world.clone()])
    for (const line of ['todo add Second', 'status', 'init'])
      expect(await clone.run(line)).toMatchObject(failure(3, 'format_too_new', /upgrade/));
  expect(tip(world.remote)).toBe(newer);
});
