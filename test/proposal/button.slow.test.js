import { expect, test } from 'vitest';
import { revertBadMerge } from '../../src/app/proposal/index.ts';
import { project } from '../support/world.js';
import { branchByHand, forgedAnswer, GATE, pressButton, propose, todoFile } from './support.js';

const judge = async (repo, commit, name) =>
  revertBadMerge(await repo.session(), { commit, ref: `refs/heads/loopx/proposal/${name}` });

test.each(['merge', 'squash', 'rebase'])(
  'of two proposals that make a cycle by %s, the second is reverted',
  async (how) => {
    const { world, repo } = await project({ remote: true });
    await propose(repo, 'one', { todos: [{ id: 'a', depends_on: ['c'] }] });
    await propose(repo, 'two', {
      todos: [
        { id: 'c', depends_on: ['a'] },
        { id: 'e', title: 'More' },
      ],
    });
    const [first, second] = ['one', 'two'].map((name) => pressButton(world, `loopx/proposal/${name}`, how));
    expect((await repo.run('verify')).error.problems).toMatchObject([{ commit: second }]);

    const sync = world.clone('--depth 1');
    expect(await judge(sync, first, 'one')).toEqual({ problems: [], reverted: [] });
    const outcome = await judge(sync, second, 'two');
    expect(outcome).toMatchObject({ reverted: [second], revert: world.remote.git('rev-parse loopx/state') });
    expect(outcome.problems[0]).toContain('wait for each other');

    await repo.ok('verify');
    expect((await repo.ok('todo show a')).todo.depends_on).toEqual(['c']);
    expect(Object.keys(await repo.states()).sort()).toEqual(['a', 'b', 'c', 'd']);
    expect(await judge(sync, second, 'two')).toEqual(outcome);
    expect(world.remote.git('rev-parse loopx/state')).toBe(outcome.revert);
  },
);

test('a rebase whose first commit forges an answer is reverted whole', async () => {
  const { world, repo } = await project({ remote: true });
  branchByHand(world, 'loopx/proposal/x', { [GATE]: forgedAnswer }, { [todoFile('e')]: 'id: e\ntitle: More\n' });
  await repo.ok('todo note a Meanwhile');
  const outcome = await judge(repo, pressButton(world, 'loopx/proposal/x', 'rebase'), 'x');
  expect(outcome.reverted).toHaveLength(2);
  expect((await repo.ok('gate show g')).gate.status).toBe('open');
  expect((await repo.run('todo show e')).error.code).toBe('unknown_todo');
  await repo.ok('verify');
});

test.each(['merge', 'squash'])('a proposal that brings its own receipt is reverted after a %s', async (how) => {
  const { world, repo } = await project({ remote: true });
  const copy = world.clone('-b loopx/state');
  copy.git('switch -q main');
  copy.git('config loopx.local true');
  await copy.ok('gate answer g code --as-person');
  copy.git('push -q origin loopx/state:refs/heads/loopx/proposal/x');
  expect((await repo.run('verify --proposal x')).error.message).toContain('adds receipts');

  expect((await judge(repo, pressButton(world, 'loopx/proposal/x', how), 'x')).revert).toBeDefined();
  expect((await repo.ok('gate show g')).gate.status).toBe('open');
  expect((await repo.ok('evidence list')).evidence).toEqual([]);
  await repo.ok('verify');
});

test('the button works after the Todo was claimed, and our own merge is left alone', async () => {
  const { world, repo } = await project({ remote: true });
  await propose(repo, 'one', { todos: [{ id: 'a', title: 'Write the formatter' }] });
  await propose(repo, 'two', { todos: [{ id: 'e', title: 'More' }] });
  world.advance({ minutes: 1 });
  await (await repo.lane('one')).ok('todo claim a');
  expect((await judge(repo, pressButton(world, 'loopx/proposal/one'), 'one')).problems).toEqual([]);
  expect((await repo.ok('todo show a')).todo).toMatchObject({ title: 'Write the formatter', state: 'claimed' });

  world.remote.git('update-ref refs/pull/7/head loopx/proposal/two');
  const { revision } = await repo.ok('proposal accept two --as-person');
  const outcome = await revertBadMerge(await repo.session(), { commit: revision, ref: 'refs/pull/7/head' });
  expect(outcome).toEqual({ problems: [], reverted: [] });
  await repo.ok('verify');
});
