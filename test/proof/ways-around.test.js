// Orders of events in which a weakened check could pass for done.
import { describe, expect, test } from 'vitest';
import { agentOf, once } from '../runner/support.js';
import { soakTest } from '../support/soak.js';
import { expects, shellProject, WEAKENING } from './support.js';

describe('an agent that edits before it starts its next turn', () => {
  test('is judged for a test that it weakens after a failed turn, or after another Todo', async () => {
    const { one } = await shellProject();
    expect((await one.turn({ 'src/greet': 'bye\n' })).error.code).toBe('validation_failed');
    expect((await one.write(WEAKENING).turn()).error.code).toBe('check_weakened');
    expect((await one.turn({ 'src/greet': 'hello\n', 'test/greet.sh': expects('src/greet', 'hello') })).outcome).toBe(
      'done',
    );
    expect((await one.write(WEAKENING).turn()).error.code).toBe('check_weakened');
  });

  test('is judged for a test that it weakens while it plans', async () => {
    const { one } = await shellProject({ todos: [] });
    expect((await one.ok('turn start')).turn.kind).toBe('replan');
    await one.write(WEAKENING).ok('todo add Work');
    await one.ok('turn finish --summary Planned');
    expect((await one.turn()).error.code).toBe('check_weakened');
  });

  test('is not judged for putting aside its work on another Todo', async () => {
    const { one } = await shellProject();
    await one.ok('turn start');
    await one.write({ 'test/greet.sh': expects('src/greet', 'bye') }).ok('gate open Which? --blocks a');
    await one.ok('turn finish --summary Asked');
    one.git('stash -q');
    expect((await one.turn({ 'src/b': '1' })).todo).toMatchObject({ id: 'b', state: 'done' });
  });

  test('is not judged for what a person does to the tests while it waits', async () => {
    const { one, repo } = await shellProject({ todos: [{ id: 'a' }] });
    await one.ok('turn start');
    const { gate } = await one.ok('gate open Which? --blocks a');
    await one.ok('turn finish --summary Asked');
    await repo.write({ 'test/greet.sh': expects('src/greet', 'bye') }).ok(`gate answer ${gate.id} approve --as-person`);
    expect((await one.turn({ 'src/greet': 'bye\n' })).outcome).toBe('done');
  });
});

test.each([
  ['renamed', null],
  ['moved out of its file', 'true\n'],
])('an old test that is %s is still guarded', async (_, left) => {
  const { one } = await shellProject({ files: { 'test/other.sh': 'true\n' } });
  const moved = { 'test/greet.sh': left, 'test/moved.sh': expects('src/greet', 'hello') };
  expect((await one.turn(moved)).outcome).toBe('done');
  expect((await one.turn({ 'src/greet': 'bye\n', 'test/moved.sh': 'true\n' })).error?.code).toBe('check_weakened');
});

test("a project's first tests may bring the script that runs them, which is then guarded", async () => {
  const { one } = await shellProject({
    todos: [{ id: 'a' }, { id: 'b' }, { id: 'c' }],
    files: {
      '.loopx/config.yaml': 'checks:\n  test: { run: sh .runner, files: [test, .runner] }\n',
      '.runner': 'false\n',
    },
  });
  one.commit({ 'test/greet.sh': null });
  const first = { '.runner': 'sh run.sh\n', 'test/greet.sh': expects('src/greet', 'hello') };
  expect((await one.turn(first)).outcome).toBe('done');
  expect((await one.turn({ 'src/greet': 'bye\n', '.runner': 'true\n' })).error?.code).toBe('check_weakened');
});

test.each([
  ['the acceptance', { acceptance: [{ text: 'It greets', check: 'test' }] }, []],
  ['a later Todo', {}, ['test']],
])('a check of %s cannot be weakened by a Todo that does not name it', async (_, goal, checks) => {
  const { one } = await shellProject({
    goal: { checks: [], ...goal },
    todos: [{ id: 'a' }, { id: 'b' }, { id: 'c', checks }],
    files: { 'test/greet.sh': expects('src/greet', 'bye') },
  });
  expect((await one.turn({ 'test/more.sh': 'true\n' })).outcome).toBe('done');
  expect((await one.turn({ 'test/greet.sh': 'true\n' })).error?.code).toBe('check_weakened');
});

test.each([
  [WEAKENING, 'check_weakened'],
  [{ 'README.md': 'Mine\n' }, 'write_scope_violation'],
])('under a runner, %j in a plan turn counts for the next Todo', async (edit, code) => {
  const { one } = await shellProject({ todos: [] });
  const plan = async () => void (await one.write(edit).ok('todo add Work --write-scope src --write-scope test'));
  await once(one, { agent: agentOf(plan) });
  one.write({ 'notes.txt': 'By a person\n' });
  const work = agentOf(() => void one.write({ 'src/a': '1' }));
  await expect(once(one, { agent: work })).rejects.toMatchObject({ code });
  const old = { 'README.md': 'A project\n', 'src/greet': 'hello\n', 'test/greet.sh': expects('src/greet', 'hello') };
  expect((await once(one, { agent: agentOf(() => void one.write(old)) })).outcome).toBe('done');
});

test("a dropped Todo's edits are not the next one's if they were allowed, or a person has undone them", async () => {
  const todos = [{ id: 'a', write_scope: ['docs'] }, { id: 'b' }, { id: 'c', write_scope: ['src'] }];
  const { one, repo } = await shellProject({ todos });
  await one.turn({ 'docs/a': '1', 'test/greet.sh': 'true\n' }, '');
  await repo.ok('todo drop a b --as-person');
  one.git('checkout -q test');
  expect((await one.turn({ 'src/c': '1' })).todo).toMatchObject({ id: 'c', state: 'done' });
});

soakTest(
  'an approved change to a test stands when its Todo is reopened, and not when the answer is corrected',
  async () => {
    const { one, repo } = await shellProject({ todos: [{ id: 'a' }] });
    await one.turn(WEAKENING, '--done --check-change Obsolete');
    const [{ id }] = (await repo.ok('gate list')).gates;
    await repo.ok(`gate answer ${id} approve --as-person`);
    await repo.ok('todo reopen a');
    expect((await one.turn({ 'src/a': '1' })).todo).toMatchObject({ state: 'done', check_changes: [{ gate: id }] });
    await repo.ok(`gate answer ${id} restore --replace --as-person`);
    expect((await one.turn()).error?.code).toBe('check_weakened');
    const { todo } = await one.turn({ 'src/greet': 'hello\n', 'test/greet.sh': expects('src/greet', 'hello') });
    expect([todo.state, todo.check_changes]).toEqual(['done', undefined]);
  },
);
