import { execFileSync } from 'node:child_process';
import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { blobId } from '../../src/store/commit.ts';
import { soakTest } from '../support/soak.js';
import { small, titles } from './support.js';

/** Writes objects that no ref holds, as lost races do, into the folder from which their number is estimated. */
function litter(repo) {
  const texts = Array.from({ length: 3000 }, (_, n) => `${n}`).filter((text) => blobId(text, 'sha1').startsWith('17'));
  return texts.slice(0, 5).map((input) => {
    const options = { cwd: repo.dir, env: repo.env, input, encoding: 'utf8' };
    return execFileSync('git', ['hash-object', '-w', '--stdin'], options).trim();
  });
}

const marker = (repo) => join(repo.dir, '.git', 'loopx', 'packing');

test.each([
  ['a write', [], 'todo add Ours'],
  ['a read', [], 'todo list'],
  ['a read in a partial clone', ['--filter=blob:none'], 'todo list'],
  ['a read in a shallow clone', ['--depth=1'], 'todo list'],
])('%s packs loose objects, and discards none', async (_, flags, line) => {
  const { world, repo: other } = await small({ remote: true });
  world.remote.git('config uploadpack.allowFilter true');
  const repo = world.clone(flags);
  await repo.ok('status');
  if (line === 'todo list') await other.ok('todo add Theirs');
  const strays = litter(repo);
  await repo.ok(line);
  await vi.waitFor(() => expect(existsSync(marker(repo))).toBe(false), { timeout: 30_000 });
  expect(repo.git('count-objects')).toMatch(/^0 objects/);
  for (const oid of strays) expect(repo.git('cat-file -t', oid)).toBe('blob');
  repo.git('fsck');
  expect(await titles(repo)).toHaveLength(2);
});

soakTest('the packs of single writes are joined, and stop coming while that cannot be done', async () => {
  const { repo } = await small();
  const packs = () => Number(/^packs: (\d+)/m.exec(repo.git('count-objects -v'))[1]);
  writeFileSync(marker(repo), '');
  for (let n = 0; n < 42; n++) await repo.ok(`todo note a Note-${n}`);
  expect(packs()).toBe(40);
  utimesSync(marker(repo), 1, 1);
  await repo.ok('todo add Second');
  await vi.waitFor(() => expect(existsSync(marker(repo))).toBe(false), { timeout: 30_000 });
  expect(packs()).toBeLessThan(4);
  expect(await repo.ok('verify')).toMatchObject({ commits: 45 });
});

test("nothing is packed where the user has turned git's own upkeep off", async () => {
  const { repo } = await small();
  repo.git('config gc.auto 0');
  const packs = () => /^packs: .*/m.exec(repo.git('count-objects -v'))[0];
  const before = packs();
  litter(repo);
  await repo.ok('todo add Second');
  expect(existsSync(marker(repo))).toBe(false);
  expect(packs()).toBe(before);
});
