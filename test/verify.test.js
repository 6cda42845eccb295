import { expect, test } from 'vitest';
import { receiptPath } from '../src/core/layout.ts';
import { edited, filesIn, forgedAnswer, GATE, pushByHand, todoFile } from './proposal/support.js';
import { soakTest } from './support/soak.js';
import { project } from './support/world.js';

const problems = async (repo, ...flags) => {
  const { exit, error } = await repo.run('verify', ...flags);
  expect(exit).toBe(error ? 3 : 0);
  return error?.problems ?? [];
};

test('honest work and a plan edited by hand pass', async () => {
  const { world, repo } = await project({ remote: true });
  await (await repo.lane('one')).turn({ 'a.txt': 'A' });
  await repo.ok('gate answer g code --as-person');
  await repo.ok('todo supersede c --by b');
  pushByHand(world, {
    [todoFile('b')]: (text) => text.replace('Add schema', 'Write'),
    [todoFile('e')]: 'id: e\ntitle: More\n',
  });
  expect((await repo.ok('verify')).commits).toBe(Number(world.remote.git('rev-list --count loopx/state')));
});

test('a forged answer stands through later edits and transitions, until it is put right', async () => {
  const { world, repo } = await project({ remote: true });
  const forged = pushByHand(world, { [GATE]: forgedAnswer });
  await repo.ok('todo note c Later');
  expect(await problems(repo)).toMatchObject([
    { file: GATE, commit: forged, message: expect.stringContaining('answer') },
  ]);
  expect(await problems(repo, `--since ${forged}`)).toEqual([]);
  expect((await repo.run('verify --since main')).error.code).toBe('unknown_revision');

  const clone = world.clone('-b loopx/state');
  clone.git(`revert --no-edit ${forged}`);
  clone.git('push -q');
  expect(await problems(repo)).toEqual([]);
});

test('a receipt covers exactly the changes of its own commit', async () => {
  const { world, repo } = await project({ remote: true });
  const { revision } = await repo.ok('todo note a Honest --op-id honest');
  const clone = world.clone('-b loopx/state');
  const verdict = async (files) => {
    clone.git(`reset -q --hard ${revision}`);
    clone.write(edited(clone, files)).git('add -A');
    clone.git('commit -q --amend --no-edit');
    clone.git('push -q -f');
    return (await problems(world.clone())).map(({ file }) => file);
  };
  expect(await verdict({ [GATE]: forgedAnswer })).toContain(GATE);
  const own = receiptPath('honest');
  const extra = await verdict({
    [own]: (text) => text + text.slice(text.lastIndexOf('---')).replace('op_id: honest', 'op_id: extra'),
  });
  expect(extra).toEqual([own]);
});

test('a receipt that is used a second time covers nothing', async () => {
  const { world, repo } = await project({ remote: true });
  const { revision } = await (await repo.lane('one')).ok('todo claim a --op-id claim');
  await repo.ok('todo release a');
  const clone = world.clone('-b loopx/state');
  clone.git(`checkout ${revision} --`, [todoFile('a')]);
  const twice = (text) => text + text.split(/^(?=---)/m).find((entry) => entry.includes('op_id: claim'));
  clone.write(edited(clone, { [receiptPath('claim')]: twice })).git(`commit -q -a -C ${revision}`);
  clone.git('push -q');
  expect((await problems(repo)).map(({ file }) => file)).toContain(todoFile('a'));
});

test('removing receipts blames the commit that did it, not the work that they covered', async () => {
  const { world, repo } = await project({ remote: true });
  const receipts = filesIn(world, 'receipts');
  const commit = pushByHand(world, Object.fromEntries(receipts.map((file) => [file, null])));
  expect(await problems(repo)).toMatchObject(receipts.map((file) => ({ file, commit })));
});

test('an edit by hand that was merged with git pull blames nobody', async () => {
  const { world, repo } = await project({ remote: true });
  const clone = world.clone('-b loopx/state');
  clone.commit({ [todoFile('e')]: 'id: e\ntitle: More\n' });
  await repo.ok('gate answer g code --as-person');
  clone.git('pull -q --no-rebase --no-edit');
  clone.git('push -q');
  expect(await problems(repo)).toEqual([]);
});

soakTest('records written by hand must name things that exist, and can be taken back by hand', async () => {
  const { world, repo } = await project({ remote: true });
  await repo.ok('todo done a --summary Done');
  const gate = 'goals/ship/gates/h.yaml';
  const cases = [
    [todoFile('a'), 'id: a\ntitle: Again\n', 'has the id of a finished Todo'],
    [todoFile('e'), 'id: e\ntitle: E\nstatus: deferred\ndefer_until: todo_done:x\n', 'names todo_done:x'],
    [gate, 'id: h\nquestion: Why?\nblocks: [x]\n', 'names the Todo "x"'],
    [gate, 'id: h\nquestion: Why?\n', 'blocks nothing'],
  ];
  const clone = world.clone('-b loopx/state');
  for (const [file, text, why] of cases) {
    const commit = clone.push({ [file]: text });
    expect(await problems(repo)).toMatchObject([{ file, commit, message: expect.stringContaining(why) }]);
    clone.commit({ [file]: null }, 'Take it back');
  }
  clone.git('push -q');
  expect(await problems(repo)).toEqual([]);
});
