// What counts as the code that a Todo's work changed, on real repositories.

import { randomBytes } from 'node:crypto';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { soakTest } from '../support/soak.js';
import { project } from '../support/world.js';
import { expects, planOf, shellProject } from './support.js';

const SCOPED = [{ id: 'a', write_scope: ['src/**', 'test/**', '!src/secret/**'] }];
const finish = (agent) => agent.run('turn finish --summary Done --done');

/** Each edit, with the refusal that it must meet and the files that undo it. */
const EDITS = {
  outside: [{ 'README.md': 'Mine\n' }, 'write_scope_violation', { 'README.md': 'A project\n' }],
  excluded: [{ 'src/secret/s': '1' }, 'write_scope_violation', { 'src/secret/s': null }],
  inSubmodule: [{ 'lib/file': 'mine\n' }, 'write_scope_violation', {}],
  weakening: [
    { 'src/greet': 'bye\n', 'test/greet.sh': 'true\n' },
    'check_weakened',
    { 'src/greet': 'hello\n', 'test/greet.sh': expects('src/greet', 'hello') },
  ],
};

const LOCAL_SUBMODULES = '-c protocol.file.allow=always';
const submoduleOf = ({ world, repo }) => world.at(relative(world.root, join(repo.dir, 'lib')));

/** Adds the submodule `lib`, and returns its commit. */
function addSubmodule({ world, repo }) {
  world.repo('lib').commit({ file: 'good\n' });
  repo.git(`${LOCAL_SUBMODULES} submodule add -q`, [world.at('lib').dir], 'lib');
  repo.push({});
  return world.at('lib').git('rev-parse HEAD');
}

/** Ways to end, move or replace a Todo. Each leaves `at.agent` with an open turn on `at.todo`. */
const MOVES = {
  commit: ({ agent }) => agent.commit({}),
  clean({ agent }) {
    agent.git('add -A');
    agent.git('clean -fdxq');
  },
  wip: ({ agent }) => agent.run('turn finish --summary Half --wip'),
  release: ({ agent, todo }) => agent.ok(`todo release ${todo}`),
  lapse: ({ world }) => world.advance({ hours: 1 }),
  async handoff(at) {
    const to = `agent-${at.count++}`;
    const next = await at.repo.lane(to);
    await at.agent.ok(`todo handoff ${at.todo} --to ${to} --note Yours`);
    at.agent = next;
  },
  async park({ agent, repo, todo }) {
    const { gate } = await agent.ok(`gate open Sure? --blocks ${todo}`);
    await agent.ok('turn finish --summary Asked');
    await repo.ok(`gate answer ${gate.id} approve --as-person`);
  },
  async supersede(at) {
    const next = `todo-${at.count++}`;
    await at.agent.ok(`todo add Again --id ${next}`);
    await at.agent.ok(`todo supersede ${at.todo} --by ${next}`);
    await at.agent.ok('turn finish --summary Replaced');
    at.todo = next;
  },
  async dropAndReopen({ repo, todo }) {
    await repo.ok(`todo drop ${todo} --as-person`);
    await repo.ok(`todo reopen ${todo} --as-person`);
  },
  async dropForAnother(at) {
    await at.repo.ok(`todo drop ${at.todo} --as-person`);
    at.todo = `todo-${at.count++}`;
    await at.repo.ok(
      `todo add Other --id ${at.todo}`,
      SCOPED[0].write_scope.flatMap((glob) => ['--write-scope', glob]),
    );
  },
  async reopenReplaced(at) {
    const { todo } = at;
    await MOVES.supersede(at);
    await at.agent.ok('turn start --resume');
    await at.agent.run('turn finish --summary Half --wip');
    await at.repo.ok(`todo drop ${at.todo} --as-person`);
    await at.repo.ok(`todo reopen ${todo}`);
    at.todo = todo;
  },
  commitInSubmodule(at) {
    if (!at.libCommit) return;
    submoduleOf(at).commit({});
    submoduleOf(at).git('push -q origin HEAD:refs/heads/work');
  },
  async otherClone(at) {
    MOVES.commitInSubmodule(at);
    at.agent.push({});
    at.repo = at.world.clone('-b work');
    if (at.libCommit) at.repo.git(`${LOCAL_SUBMODULES} submodule update -q --init`);
    at.agent = at.repo.with(at.agent.own);
  },
};

soakTest(
  'no way of ending, moving or replacing a Todo launders an edit, and undoing the edit is enough',
  async () => {
    // Only the work tree that saw a dropped Todo's edits passes them on to another Todo.
    const moves = fc
      .shuffledSubarray(Object.keys(MOVES), { minLength: 2, maxLength: 3 })
      .filter((steps) => !steps.includes('otherClone') || !steps.includes('dropForAnother'));
    const story = fc.asyncProperty(
      fc.constantFrom(...Object.keys(EDITS)),
      moves,
      fc.boolean(),
      async (name, steps, byTodoDone) => {
        const [edit, refusal, undo] = EDITS[name];
        const { world, repo, one } = await shellProject({ todos: SCOPED, remote: true });
        const libCommit = name === 'inSubmodule' && addSubmodule({ world, repo });
        // A commit counts for a Todo only if it is the younger of the two.
        Object.assign(world.env, { GIT_COMMITTER_DATE: new Date(Date.now() + 5000).toISOString() });
        const at = { world, repo, agent: one, todo: 'a', count: 0, libCommit };
        one.git('switch -qc work');
        await one.ok('turn start');
        one.write({ ...edit, 'src/honest': '1' });
        for (const step of steps) {
          await MOVES[step](at);
          expect((await at.agent.ok('turn start --resume')).turn.todo).toBe(at.todo);
        }
        const offer = () => (byTodoDone ? at.agent.run(`todo done ${at.todo} --summary Done`) : finish(at.agent));
        expect((await offer()).error?.code).toBe(refusal);
        at.agent.write(undo);
        if (libCommit) submoduleOf(at).git('reset -q --hard', libCommit);
        expect(await offer()).toMatchObject({ todo: { state: 'done', proof: 'checks_pass' } });
      },
    );
    await fc.assert(story, {
      seed: Number(process.env.LOOPX_SEED ?? 12),
      numRuns: Number(process.env.LOOPX_RUNS ?? 6),
      examples: [
        ['inSubmodule', ['dropAndReopen', 'commitInSubmodule'], false],
        ['weakening', ['dropForAnother'], true],
        ['outside', ['reopenReplaced'], false],
      ],
      endOnFailure: true,
    });
  },
  900_000,
);

test("a person's edit between two turns, and the work on another Todo, are not this Todo's", async () => {
  const { one } = await shellProject({ todos: [...SCOPED, { id: 'b' }] });
  await one.turn({ 'src/a': '1' }, '');
  one.write({ 'README.md': 'By a person\n' });
  await one.ok('turn start');
  await one.ok('todo release a');
  await one.ok('todo edit b --priority 0');
  expect((await one.turn({ 'lib/b': '1' })).todo.id).toBe('b');
  expect((await one.turn({ 'src/a': '2' })).todo).toMatchObject({ id: 'a', state: 'done' });
});

describe('submodules', () => {
  async function withSubmodule(goal) {
    const { world, repo } = await project({
      plan: planOf([{ id: 'a' }], goal),
      remote: true,
      files: { '.loopx/config.yaml': 'checks:\n  test: { run: grep -q good lib/file }\n' },
    });
    addSubmodule({ world, repo });
    return { one: await repo.lane('one'), lib: world.at('clone-1/lib') };
  }

  test('a commit in one is not done until other clones can fetch it', async () => {
    const { one, lib } = await withSubmodule({ done_when: 'pushed' });
    await one.ok('turn start');
    lib.commit({ more: '1' });
    one.push({});
    expect((await finish(one)).error).toMatchObject({
      code: 'code_not_pushed',
      message: expect.stringContaining('submodule lib'),
    });
    lib.git('push -q origin HEAD:refs/heads/work');
    expect((await finish(one)).outcome).toBe('done');
  });

  test('an edit in one makes evidence stale', async () => {
    const { one, lib } = await withSubmodule();
    await one.ok('evidence run test --todo a');
    lib.write({ file: 'bad\n' });
    expect((await one.ok('evidence list')).evidence).toMatchObject([{ fresh: false }]);
    expect((await one.run('todo done a --summary Done')).error.code).toBe('validation_failed');
  });
});

test('a large untracked file is seen to change, and is never copied into .git', async () => {
  const { one, repo } = await shellProject({ todos: SCOPED });
  const packedKb = () => Number(/^size: (\d+)/m.exec(one.git('count-objects -v'))[1]);
  one.write({ 'data.bin': randomBytes(3_000_000) });
  await one.ok('evidence list');
  expect((await one.turn({ 'data.bin': randomBytes(3_000_000) })).error.code).toBe('write_scope_violation');
  await repo.ok('todo edit a --write-scope "" --as-person');
  expect((await finish(one.write({ 'test/data.sh': 'test -s data.bin\n' }))).outcome).toBe('done');
  expect(packedKb()).toBeLessThan(2000);
});

test('a list of files that matches nothing is named when its check is set', async () => {
  const files = { '.loopx/config.yaml': 'checks:\n  test: { run: "true", files: [tset] }\n' };
  const { repo } = await shellProject({ files });
  expect((await repo.ok('todo add More --check test')).warnings).toEqual([
    expect.stringContaining('(tset) match no file'),
  ]);
});

describe('with no GitHub, a merge by hand', () => {
  async function inReview() {
    const made = await shellProject({
      remote: true,
      goal: { done_when: 'merged' },
      todos: [{ id: 'a' }, { id: 'b', depends_on: ['a'] }],
    });
    await made.one.ok('turn start');
    made.one.git('switch -qc work');
    made.one.push({ 'src/a': '1' });
    expect((await finish(made.one)).outcome).toBe('in_review');
    const person = made.world.clone();
    person.push({ other: '1' });
    return { ...made, person };
  }

  test('counts though it was a squash, and later work builds on the squashed commit', async () => {
    const { one, person } = await inReview();
    person.git('merge -q --squash origin/work');
    const squashed = person.push({});
    person.git('push -q origin :work');
    await one.ok('monitor poll');
    expect((await one.ok('todo show a')).todo).toMatchObject({ state: 'done', code: { merged: squashed } });
    expect((await person.with(one.own).turn()).outcome).toBe('done');
  });

  test("that changed the work counts on a person's word alone", async () => {
    const { one, person } = await inReview();
    person.push({ 'src/a': 'reworked' });
    expect((await one.run('todo done a --summary Merged --as-person')).exit).toBe(3);
    expect((await person.ok('todo done a --summary "Merged with changes" --as-person')).todo.state).toBe('done');
  });
});
