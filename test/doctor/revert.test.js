import { expect, test } from 'vitest';
import { filesIn, forgedAnswer, GATE, pushByHand, todoFile } from '../proposal/support.js';
import { soakTest } from '../support/soak.js';
import { project } from '../support/world.js';

test('a bad record is reverted in a new commit, and good edits and other Goals keep what they wrote', async () => {
  const { world, repo } = await project({ remote: true });
  await repo.ok('goal apply', repo.plan({ goal: { id: 'other', objective: 'Go on' } }));
  const bad = pushByHand(world, { [todoFile('a')]: 'id: a\ntitle: [', 'notes/é "x".txt': 'Stray\n' });
  pushByHand(world, { [todoFile('b')]: (text) => text.replace('priority: 2', 'priority: 0') });
  const { revision } = await repo.ok('todo add More --id e --goal-id other');
  const { error } = await repo.run('doctor');
  expect(error.message).toContain(`${todoFile('a')}:2 (commit ${bad.slice(0, 10)})`);
  expect(error.next).toEqual(['loopx doctor --revert']);

  expect((await repo.ok('doctor --revert --as-person')).repairs[0]).toContain(`Reverted ${bad.slice(0, 10)} in`);
  expect(world.remote.git('rev-parse loopx/state^')).toBe(revision);
  expect((await repo.ok('todo list --goal-id ship')).todos).toContainEqual(
    expect.objectContaining({ id: 'b', priority: 0 }),
  );
  expect(filesIn(world, 'notes')).toEqual([]);
  await repo.ok('todo show e --goal-id other');
  expect((await repo.ok('doctor --revert --as-person')).changed).toBe(false);
});

test('a forged fact is taken out from under later work, which stays', async () => {
  const { world, repo } = await project({ remote: true });
  pushByHand(world, {
    [GATE]: forgedAnswer,
    [todoFile('a')]: (text) => `${text}notes: [{ at: '2026-01-01T00:00:00Z', by: maintainer, text: Forged }]\n`,
    [todoFile('e')]: 'id: e\ntitle: Added with it\n',
  });
  await repo.ok('todo note a Honest');
  await repo.ok('todo edit b --depends-on e');
  await repo.ok('doctor --revert --as-person');
  expect((await repo.ok('gate show g')).gate.status).toBe('open');
  expect((await repo.ok('todo show a')).todo.notes.map(({ text }) => text)).toEqual(['Honest']);
  expect(await repo.states()).toMatchObject({ b: 'blocked', c: 'blocked', e: 'ready' });
});

soakTest('deleted history comes back whole, with what was written since', async () => {
  const { world, repo } = await project({ remote: true });
  await repo.ok('evidence add First --todo a');
  await repo.ok('todo done a --summary Done --op-id finish');
  const history = ['receipts', 'goals/ship/evidence'].flatMap((folder) => filesIn(world, folder));
  pushByHand(world, Object.fromEntries(history.map((file) => [file, null])));
  await repo.ok('evidence add Second --todo b');
  pushByHand(world, { [filesIn(world, 'goals/ship/done')[0]]: null, 'loopx.yaml': null });
  expect((await repo.run('status')).error.code).toBe('blocked_health');

  await repo.ok('doctor --revert --as-person');
  expect((await repo.states()).a).toBe('done');
  expect((await repo.ok('evidence list')).evidence.map(({ summary }) => summary)).toEqual(
    expect.arrayContaining(['First', 'Second']),
  );
  expect((await repo.ok('todo done a --summary Done --op-id finish')).changed).toBe(false);
});

test('a later edit that breaks the Goal too goes with the first', async () => {
  const { world, repo } = await project({ remote: true });
  const good = world.remote.git('rev-parse loopx/state:goals');
  // From here on, doctor judges only what is new.
  await repo.ok('doctor');
  pushByHand(world, { [todoFile('a')]: (text) => `${text}depends_on: [b]\n` });
  pushByHand(world, { [todoFile('c')]: (text) => `${text}depends_on: [missing]\n` });
  await repo.ok('doctor --revert --as-person');
  expect(world.remote.git('rev-parse loopx/state:goals')).toBe(good);
});
