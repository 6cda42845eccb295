import { expect, test } from 'vitest';
import { small, tip, titles } from '../store/support.js';

/** Points a ref at a new commit, and then deletes that commit's file. */
function pointAtLostCommit(repo, ref, parent) {
  const lost = repo.git(`commit-tree -m Lost -p ${parent} ${parent}^{tree}`);
  repo.git(`update-ref ${ref} ${lost}`);
  repo.write({ [`.git/objects/${lost.slice(0, 2)}/${lost.slice(2)}`]: null });
}

test.each([
  ['its reflog', () => undefined],
  [
    'nothing but its objects',
    (repo) => {
      repo.git('reflog expire --expire=all --all');
      repo.git('update-ref -d refs/loopx/latest');
      repo.write({ '.git/loopx/cache': null });
    },
  ],
])('a local state whose head is gone goes back to the last whole commit, found by %s', async (_, forget) => {
  const { repo } = await small();
  const good = tip(repo);
  forget(repo);
  repo.git('config core.logAllRefUpdates', String(forget.length === 0));
  pointAtLostCommit(repo, 'refs/heads/loopx/state', good);
  expect((await repo.run('status')).error.next).toEqual(['loopx doctor']);
  expect((await repo.run('doctor')).error.next).toEqual(['loopx doctor --restore']);
  expect((await repo.ok('doctor --restore --as-person')).repairs).toEqual([expect.stringContaining(good.slice(0, 10))]);
  await repo.ok('todo add Second');
  expect(await titles(repo)).toEqual(['First', 'Second']);
});

test("beside a remote, refs whose commits are gone are deleted, and the remote's state stands", async () => {
  const { world, repo } = await small({ remote: true });
  const good = tip(world.remote);
  for (const ref of ['refs/heads/loopx/state', 'refs/loopx/seen'])
    pointAtLostCommit(repo, ref, ref.includes('seen') ? `${good}^` : good);
  expect((await repo.run('doctor')).error.next).toEqual(['loopx doctor --restore']);
  await repo.ok('doctor --restore --as-person');
  expect((await repo.ok('status')).revision).toBe(good);
});
