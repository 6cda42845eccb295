import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configOf, expects, shellProject, WEAKENING } from './support.js';

const finish = (agent, flags = '') => agent.run('turn finish --summary Done --done', flags);

describe('the old tests over the new code', () => {
  test("a turn that changes none of the check's files runs it once, and each Todo says what stands behind it", async () => {
    const { one, runs } = await shellProject();
    expect((await one.turn({ 'notes.txt': 'scratch' })).todo.proof).toBe('checks_pass');
    expect(runs()).toEqual([one.dir]);
    one.commit({});
    expect((await one.turn()).todo.proof).toBe('no_change');
    expect((await one.text('todo show b')).out).toMatch(/Proof:? +no change/);
  });

  test('a weakened test is refused, until a reason is given; a person can send it back or approve it', async () => {
    const { one, repo, runs } = await shellProject();
    const { exit, error } = await one.turn(WEAKENING);
    expect([exit, error.code, error.paths]).toEqual([3, 'check_weakened', ['test/greet.sh']]);
    expect(error.message).toContain('AssertionError: src/greet lacks hello');
    expect([runs()[1].startsWith(one.dir), existsSync(runs()[1])]).toEqual([false, false]);

    const { todo } = await finish(one, '--check-change "The greeting was wrong"');
    expect(todo).toMatchObject({ state: 'in_review', check_changes: [{ reason: 'The greeting was wrong' }] });
    const { gate } = await repo.ok('gate show', todo.gates[0]);
    expect(gate.question).toMatch(/The greeting was wrong.*\n\+true/s);
    await repo.ok(`gate answer ${gate.id} restore --note "Keep a real test" --as-person`);
    expect((await one.ok('turn start')).packet).toContain('Keep a real test');
    expect((await finish(one)).error.code).toBe('check_weakened');

    one.write({ 'test/greet.sh': expects('src/greet', 'bye') });
    const second = await finish(one, '--check-change "It says bye now"');
    await repo.ok(`gate answer ${second.todo.gates[0]} approve --as-person`);
    expect((await repo.ok('todo show a')).todo).toMatchObject({
      state: 'done',
      check_changes: [{ reason: 'It says bye now', paths: ['test/greet.sh'], final: true }],
    });
  });

  test('unfinished work counts as progress, and its weakened test is still found from another clone', async () => {
    const { one, world } = await shellProject({ remote: true, goal: { done_when: 'pushed' } });
    await one.ok('turn start');
    one.push({ 'src/greet': 'bye\n' });
    const { outcome, spent, todo } = await one.ok('turn finish --summary Half --wip');
    expect([outcome, spent, todo.strikes]).toEqual(['progress', 1, undefined]);
    expect(todo.notes.at(-1).text).toMatch(/unfinished.*AssertionError: src\/greet lacks hello/s);
    await one.ok('turn start');
    one.push(WEAKENING);
    expect((await one.ok('turn finish --summary More --wip')).warnings ?? []).toEqual([]);
    await one.ok('turn start');
    one.write({ 'src/more': 'half' });
    expect((await one.ok('turn finish --summary Unsaved --wip')).warnings).toEqual([
      expect.stringContaining('only in this clone'),
    ]);
    expect((await one.run('turn finish --summary x --wip --done')).error.code).toBe('invalid_input');
    expect((await world.clone().with({ LOOPX_AGENT_ID: 'one' }).turn()).error.code).toBe('check_weakened');
  });

  test('a test that an earlier Todo added is guarded, and so is one that a person left uncommitted', async () => {
    const { one } = await shellProject({ todos: [{ id: 'a' }, { id: 'b' }, { id: 'c' }] });
    one.write({ 'src/mine': 'kept', 'test/mine.sh': expects('src/mine', 'kept') });
    expect((await one.turn({ 'src/new': 'one', 'test/new.sh': expects('src/new', 'one') })).outcome).toBe('done');
    const overwritten = await one.turn({ 'src/new': 'two', 'test/new.sh': expects('src/new', 'two') });
    expect(overwritten.error).toMatchObject({ code: 'check_weakened', paths: ['test/new.sh'] });
    one.write({ 'src/new': 'one', 'test/new.sh': expects('src/new', 'one') });
    expect((await one.turn({ 'src/mine': null, 'test/mine.sh': null })).error.paths).toEqual(['test/mine.sh']);
  });

  test('`todo done` with no claim is judged too, and the scratch tree gets its own setup', async () => {
    const files = { '.loopx/config.yaml': configOf('setup: pwd > "$HOME/set-up"') };
    const { one, world, runs } = await shellProject({ files });
    const { error } = await one.write(WEAKENING).run('todo done a --summary Done');
    expect(error.next).toEqual(['loopx todo done a --summary "SUMMARY" --check-change "REASON"']);
    expect(readFileSync(join(world.root, 'set-up'), 'utf8').trim()).toBe(runs()[1]);
  });

  test("the check's files are part of its pin", async () => {
    const { one } = await shellProject();
    const edit = { ...WEAKENING, '.loopx/config.yaml': 'checks:\n  test: { run: sh run.sh }\n' };
    expect((await one.turn(edit)).error.code).toBe('check_changed');
  });
});

describe('prove', () => {
  test('takes a test that fails without the work, over several turns', async () => {
    const { one } = await shellProject({ todos: [{ id: 'a', prove: true }] });
    expect(await one.turn()).toMatchObject({ exit: 3, error: { code: 'not_proved' } });
    expect((await one.turn({ 'src/greet': 'hello world\n' }, '')).outcome).toBe('progress');
    expect((await one.turn({ 'test/idle.sh': 'true\n' })).error.code).toBe('not_proved');
    const { todo } = await one.turn({ 'test/world.sh': expects('src/greet', 'world') });
    expect(todo).toMatchObject({ state: 'done', proof: 'proved' });
    expect((await one.text('evidence list')).out).toContain('the check fails without it');
  });

  test('a check that fails in every fresh copy proves nothing', async () => {
    const files = { '.gitignore': 'built\n', 'test/built.sh': 'test -f built\n' };
    const { one } = await shellProject({ todos: [{ id: 'a', prove: true }], files });
    const { error } = await one.turn({ built: '', 'src/greet': 'hello world\n' });
    expect([error.code, error.message]).toEqual(['not_proved', expect.stringContaining('fresh copy')]);
  });
});

test("a failed check leaves its failure's lines and its log for the next turn", async () => {
  const files = { 'run.sh': 'echo "AssertionError at f:3"; seq 200; exit 1\n' };
  const { one } = await shellProject({ files });
  expect((await one.turn({ 'src/a': '1' })).error.code).toBe('validation_failed');
  expect((await one.ok('turn start')).packet).toMatch(
    /\.loopx\/local\/logs\/failed-\w+\.check-test\.log.*AssertionError at f:3/s,
  );
});

test('a clone whose config lacks a pinned check is refused before the work', async () => {
  const { world, repo } = await shellProject({ remote: true });
  const other = world.clone().write({ '.loopx/config.yaml': null }).with({ LOOPX_AGENT_ID: 'one' });
  expect(await other.run('turn start')).toMatchObject({ exit: 3, error: { code: 'check_changed' } });
  expect(await repo.states()).toEqual({ a: 'ready', b: 'ready' });
});
