import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentOf, hook, loop, once, read, setUp, writer } from './support.js';

const PAIR = { before_turn: { use: 'git' }, publish: { use: 'git' } };
const todo = (id, more) => ({ id, title: `Do ${id}`, checks: ['test'], ...more });
const paired = (done_when, todos = [todo('a')]) => setUp({ remote: true, config: PAIR, goal: { done_when }, todos });
const branches = (world) => world.remote.git('for-each-ref --format=%(refname:short) refs/heads/loopx/work');
const filesOn = (world, id) => world.remote.git(`ls-tree --name-only loopx/work/ship/${id}`).split('\n');

describe('the built-in pair', () => {
  test('gives each Todo a branch that holds its dependencies, and the audit all of them', async () => {
    const { world, lane } = await paired('pushed', [todo('a'), todo('b'), todo('c', { depends_on: ['a'] })]);
    expect(await loop(lane, { agent: writer(lane) })).toMatchObject({ stopped: 'closed', spent: 3 });
    expect(filesOn(world, 'c')).toEqual(['.loopx', 'README.md', 'a.txt', 'c.txt']);
    expect(world.remote.git('log -1 --format=%s loopx/work/ship/c')).toBe('Do c');
    expect(world.remote.git('rev-list --count main')).toBe('1');
    expect(['a', 'b', 'c'].map((id) => read(lane, `${id}.txt`))).not.toContain('');
  });

  test('does not take its own switching and merging for work', async () => {
    const { lane } = await paired('pushed', [todo('a'), todo('b'), todo('c', { depends_on: ['a', 'b'] })]);
    await loop(lane, { agent: writer(lane), max_turns: 2 });
    expect(await once(lane, { agent: agentOf() })).toMatchObject({ todo: { id: 'c' }, outcome: 'no_progress' });
  });

  test('leaves a conflict to the agent, and never commits its markers', async () => {
    const { world, lane } = await paired('pushed', [todo('a'), todo('b'), todo('c', { depends_on: ['a', 'b'] })]);
    const agent = agentOf((_, id) => void lane.write({ 'shared.txt': `${id}\n` }));
    await loop(lane, { agent, max_turns: 2 });
    await expect(once(lane, { agent: agentOf() })).rejects.toMatchObject({ code: 'merge_conflict' });
    expect(await once(lane, { agent })).toMatchObject({ outcome: 'done' });
    expect(agent.calls[2].packet).toContain('A merge is in conflict');
    expect(world.remote.git('show loopx/work/ship/c:shared.txt')).toBe('c');
  });

  test('pushes nothing that failed, and keeps it for when the lane comes back', async () => {
    const { world, repo, lane } = await paired('pushed', [todo('a'), todo('b')]);
    const sloppy = agentOf(() => void lane.write({ 'a.txt': 'half', broken: '' }));
    await expect(once(lane, { agent: sloppy })).rejects.toMatchObject({ code: 'validation_failed' });
    expect(branches(world)).toBe('');
    await repo.ok('gate open "Really?" --id g --blocks a');
    await once(lane, { agent: writer(lane) });
    expect(filesOn(world, 'b')).toEqual(['.loopx', 'README.md', 'b.txt']);
    await repo.ok('gate answer g approve --as-person');
    expect(await once(lane, { agent: agentOf(() => void lane.write({ broken: null })) })).toMatchObject({ spent: 1 });
    expect(filesOn(world, 'a')).toEqual(['.loopx', 'README.md', 'a.txt']);
  });

  test('publishes unfinished work that the agent recorded itself, with its words', async () => {
    const { world, lane } = await paired('pushed');
    const agent = agentOf(
      async () => void (await lane.write({ 'a.txt': '' }).ok('turn finish --summary "Half: the parser"')),
    );
    expect(await once(lane, { agent })).toMatchObject({ outcome: 'progress' });
    expect(world.remote.git('log -1 --format=%b loopx/work/ship/a')).toBe('Half: the parser');
  });

  test("leaves the user's own changes alone", async () => {
    const { lane } = await paired('pushed');
    const agent = writer(lane.write({ 'notes.txt': 'mine' }));
    await expect(loop(lane, { agent })).rejects.toMatchObject({ code: 'work_tree_dirty', exit: 2 });
    expect([agent.calls, lane.git('status --short --branch')]).toEqual([[], '## main...origin/main\n?? notes.txt']);
  });

  test("obeys the user's hooks, and checks the code that they leave", async () => {
    const { world, lane } = await paired('pushed');
    hook(join(lane.dir, '.git'), 'pre-commit', 'exit 1');
    await expect(once(lane, { agent: writer(lane) })).rejects.toMatchObject({ code: 'publish_failed' });
    expect(branches(world)).toBe('');
    hook(join(lane.dir, '.git'), 'pre-commit', 'touch broken && git add broken');
    await expect(once(lane, { agent: agentOf() })).rejects.toMatchObject({ code: 'validation_failed' });
    expect(await lane.states()).toEqual({ a: 'claimed' });
  });

  test('takes a push that broke off but landed as done, and a merge by hand as the review', async () => {
    const { world, lane } = await paired('merged');
    const cut = '[ "$1" = committed ] && grep -q loopx/work && kill -9 $PPID; exit 0';
    hook(world.remote.dir, 'reference-transaction', cut);
    expect(await once(lane, { agent: writer(lane) })).toMatchObject({ outcome: 'in_review' });
    world.remote.git('update-ref refs/heads/main loopx/work/ship/a');
    expect(await loop(lane, { agent: agentOf() })).toMatchObject({ stopped: 'closed', turns: 1 });
  });
});

test("the user's own steps get the Todo as variables, and a false claim of a push is found out", async () => {
  const config = {
    before_turn: { run: 'git switch -C "$LOOPX_BRANCH"' },
    publish: { run: 'git add -A; git commit -m "$LOOPX_TODO_TITLE"; [ -z "$REALLY" ] || git push origin HEAD' },
  };
  const title = 'Quote $(echo x > hacked) and `this`';
  const { world, lane } = await setUp({
    remote: true,
    config,
    goal: { done_when: 'pushed' },
    todos: [{ id: 'a', title }],
  });
  await expect(once(lane, { agent: writer(lane) })).rejects.toMatchObject({ code: 'code_not_pushed' });
  expect(await once(lane.with({ REALLY: '1' }), { agent: agentOf() })).toMatchObject({ outcome: 'done' });
  expect(world.remote.git('log -1 --format=%s loopx/work/ship/a')).toBe(title);
  expect(filesOn(world, 'a')).not.toContain('hacked');
});

test('without before_turn, the agent is asked to move the work tree for the audit', async () => {
  const { world, lane } = await setUp({ remote: true, goal: { done_when: 'merged' } });
  const agent = agentOf((_, id) => {
    lane.git(id ? 'switch -q -c loopx/work/ship/a' : 'pull -q origin main');
    if (id) lane.push({ 'a.txt': 'work' });
  });
  await once(lane, { agent });
  const person = world.clone();
  person.git('merge -q origin/loopx/work/ship/a');
  person.push({ 'later.txt': 'more' });
  expect(await loop(lane, { agent })).toMatchObject({ stopped: 'closed' });
  expect(agent.calls.map(({ env }) => env.LOOPX_TURN_KIND)).toEqual(['todo', 'audit']);
});
