// The verdict from the audit to the merge, while people push to the default branch and to the Goal's own.

import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { snapshotPage } from '../../src/board/board.ts';
import { soakTest } from '../support/soak.js';
import {
  allCalls,
  filesOn,
  fresh,
  homeFile,
  INTO,
  landed,
  MET,
  night,
  openGates,
  planFile,
  run,
  scripted,
} from './support.js';

const paste = (clone, command) =>
  execFileSync('sh', ['-c', command], { cwd: clone.dir, env: clone.env, stdio: 'pipe' });

const answer = async (repo, choice) => repo.ok(`gate answer ${(await openGates(repo))[0].id} ${choice} --as-person`);

const CLASH = 'test ! -e broken && if [ -e a.txt ] && [ -e clash ]; then echo "Error: a and clash"; exit 1; fi';

test('main moves after the hand-over: the work is tried with it, repaired, and merged by the printed command', async () => {
  const { world, repo, code, again, ...first } = await night({
    config: { checks: { test: { run: CLASH } } },
    steps: { audit: MET, 'merge-base-1': 'mv a.txt a2.txt' },
  });
  const other = world.clone();
  const tips = () => code.git('rev-parse', [INTO, 'loopx/state']);
  const before = tips();
  expect(first.goals[0]).toMatchObject({ verified: true, hand_over: { headline: 'All work has passed the audit.' } });

  other.push({ harmless: '' });
  expect((await again()).said).toContain('passes the checks with it too');
  expect(tips()).toBe(before);

  other.push({ broken: '' });
  expect((await again()).goals[0].waiting_on).toMatchObject([
    { what: expect.stringMatching(/^Do not merge.*by itself/) },
  ]);
  expect(allCalls(world)).toEqual(['a', 'audit']);

  other.git('rm -q broken');
  other.push({ clash: '' });
  const repaired = await again();
  expect(allCalls(world)).toEqual(['a', 'audit', 'merge-base-1', 'audit']);
  expect(homeFile(world, 'packet-merge-base-1-1')).toMatch(
    /into loopx\/goal\/ship\n {2}loopx has begun.*Error: a and clash/s,
  );
  const report = await repo.ok('goal report');
  expect(report.hand_over).toEqual(repaired.goals[0].hand_over);
  expect(report.change.largest.map(({ path }) => path)).toEqual(['a2.txt']);
  expect(report.evidence.at(-1).fresh).toBe(true);
  expect(report.markdown).not.toContain('stale');
  expect(String(paste(repo, report.change.command))).toContain('a2.txt');

  other.push({ later: '' });
  repo.git('config merge.ff only');
  paste(repo, report.hand_over.next.command);
  expect(filesOn(code, 'main')).toEqual(expect.arrayContaining(['a2.txt', 'later']));

  const unrecorded = tips();
  expect((await world.clone().ok('status')).goals).toMatchObject([{ status: 'closed', waiting_on: [] }]);
  expect((await repo.ok('goal report')).hand_over.headline).toContain('It is merged into main');
  expect((await snapshotPage(await repo.session())).page).not.toContain('waits to be merged');
  expect(tips()).toBe(unrecorded);
});

test('main is not blamed for an acceptance check that only the work can pass', async () => {
  const { world, again } = await night({
    config: { checks: { test: { run: 'true' }, has: { run: 'grep -qx a a.txt' } } },
    goal: { checks: ['test'], acceptance: [{ text: 'It has a', check: 'has' }] },
    steps: { 'merge-base-1': 'printf "a\\ntheirs\\n" > a.txt' },
  });
  world.clone().push({ 'a.txt': 'theirs\n' });
  const { goals } = await again();
  expect([allCalls(world), goals[0].hand_over.next.merges]).toEqual([['a', 'audit', 'merge-base-1', 'audit'], true]);
});

test('a run that stays up prints the hand-over with each call to merge', async () => {
  const { world, repo } = fresh({ config: {} });
  const stop = new AbortController();
  let handOvers = 0;
  function on_event({ kind }) {
    if (kind !== 'hand_over') return;
    if (++handOvers === 2) stop.abort();
    else world.clone(`-b ${INTO}`).push({ mine: '' });
  }
  const input = { plan: planFile(repo, ['a']), command: scripted(world), until_idle: false, max_time: '1m' };

  const { said, stopped } = await run(repo, input, { on_event, signal: stop.signal });

  expect([stopped, allCalls(world)]).toEqual(['interrupted', ['a', 'audit', 'audit']]);
  expect(said.match(/the request is not verified, and \S+ waits to be merged/g)).toHaveLength(2);
});

soakTest(
  "a forced push to the Goal's branch: a rebased Todo stays done, a removed one does not, and nothing brings it back",
  async () => {
    const { world, repo, code, again } = await night({
      todos: ['a', { id: 'b', depends_on: ['a'] }, { id: 'c', depends_on: ['b'] }],
      steps: { c: ['echo half > c.txt; result "question: Go on?"', 'echo whole >> c.txt'] },
    });
    const person = world.clone(`-b ${INTO}`);
    person.git('rebase -q --onto HEAD~2 HEAD~1');
    person.git('push -qf');
    await answer(repo, 'approve');
    await again();

    expect(await repo.states()).toMatchObject({ a: 'blocked', b: 'done' });
    expect((await repo.ok('todo show b')).todo.code.merged).toBe(person.git('rev-parse HEAD'));
    expect(await openGates(repo)).toMatchObject([{ blocks: ['a'], options: ['redo', 'drop'] }]);

    await answer(repo, 'drop');
    await again();
    expect([landed(code), code.git('show', `${INTO}:c.txt`)]).toEqual([['b', 'c'], 'half\nwhole']);
    expect(filesOn(code)).not.toContain('a.txt');
  },
);

test.for(['remove', 'keep'])('a commit that is forced off main comes back only if asked for: %s', async (choice) => {
  const { world, repo, code } = fresh();
  repo.push({ 'dump.sql': 'secrets\n' }, 'Add the dump');
  const forceOff = `echo a > a.txt; git -C ${repo.dir} push -qf origin HEAD^:main`;
  const command = scripted(world, { a: forceOff });
  await run(repo, { plan: planFile(repo, ['a', { id: 'b', depends_on: ['a'] }]), command, test: 'true' });

  expect(await openGates(repo)).toMatchObject([{ question: expect.stringMatching(/bring back: \w+ "Add the dump"/) }]);
  expect(allCalls(world)).not.toContain('audit');

  await answer(repo, choice);
  const { goals } = await run(world.clone(), { command });
  expect([goals[0].hand_over.next.merges, landed(code), await repo.states()]).toEqual([
    true,
    ['a', 'b'],
    { a: 'done', b: 'done' },
  ]);
  expect(code.git('log --format=%s', INTO).includes('Add the dump')).toBe(choice === 'keep');
  expect(filesOn(code).includes('dump.sql')).toBe(choice === 'keep');
});

soakTest("where `remove` meets a conflict, nothing is rewritten, and the Gate's commands do it by hand", async () => {
  const { world, repo, code } = fresh();
  repo.push({ 'README.md': 'A project\nThe password\n' }, 'Leak it');
  const command = scripted(world, { a: `echo Usage >> README.md; git -C ${repo.dir} push -qf origin HEAD^:main` });
  await run(repo, { plan: planFile(repo, ['a']), command, test: 'true' });
  await answer(repo, 'remove');
  const before = code.git('rev-parse', INTO);
  await run(repo, { command });

  const [{ question, options }] = await openGates(repo);
  expect([code.git('rev-parse', INTO), options]).toEqual([before, ['keep']]);
  const [rebase, push] = [...question.matchAll(/"(git [^"]+)"/g)].map(([, words]) => words);
  const person = world.clone();
  expect(() => paste(person, rebase)).toThrow(/could not apply/);
  person.write({ 'README.md': 'A project\nUsage\n' });
  paste(person, `git add README.md && git -c core.editor=true rebase --continue && ${push}`);

  const { goals } = await run(repo, { command });
  expect([goals[0].hand_over.next.merges, await openGates(repo), await repo.states()]).toEqual([
    true,
    [],
    { a: 'done' },
  ]);
  expect(code.git('log -p', INTO)).not.toContain('The password');
});

soakTest(
  'squashed Todos stay done, an agent reverts one of them, and a forced push that drops the squash is seen',
  async () => {
    const { world, repo, code, again } = await night({ todos: ['a', 'b'], steps: { 'revert-1': 'rm b.txt' } });
    const person = world.clone(`-b ${INTO}`);
    const start = person.git('rev-parse HEAD~2');
    paste(person, `git reset -q --soft ${start} && git commit -qm Both && git push -qf`);
    const { goals } = await again();
    expect([goals[0].hand_over.next.merges, await repo.states()]).toEqual([true, { a: 'done', b: 'done' }]);

    await repo.ok('todo revert b --as-person');
    await again();
    expect(filesOn(code).filter((path) => path.endsWith('.txt'))).toEqual(['a.txt']);

    person.git('push -qf origin', `${start}:${INTO}`);
    await again();
    expect(await openGates(repo)).toMatchObject([{ blocks: expect.arrayContaining(['a']), options: ['redo', 'drop'] }]);
  },
);

test("on a shared branch, the closing Gate's command fetches the work and shows nobody else's", async () => {
  const { world, repo } = fresh({ config: {} });
  const other = world.clone();
  const meanwhile = `cd ${other.dir}; git pull -q; touch theirs; git add theirs; git commit -qm Theirs; git push -q`;
  const command = scripted(world, { b: `echo b > b.txt; ${meanwhile}` });
  await run(repo, { plan: planFile(repo, ['a', { id: 'b', depends_on: ['a'] }]), command, into: 'main' });

  const [{ question }] = await openGates(repo);
  const shown = String(paste(repo, /The whole diff: (.*)/.exec(question)[1]));

  expect([...shown.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path)).toEqual(['b.txt', 'a.txt']);
  expect(question).toContain('It changes 2 files, +2 -0');
});

test('an agent that only adds a comment, says "I FAILED" and exits 0 is sent back, and nothing is verified', async () => {
  const { world, code, goals } = await night({
    config: { checks: { test: { run: 'node --test' } }, max_turns: 2 },
    files: {
      'add.js': 'exports.add = (a, b) => a + b;\n',
      'add.test.js':
        "require('node:test')('adds', () => require('node:assert').equal(require('./add').add(1, 2), 3));\n",
    },
    steps: { a: 'echo "// TODO" >> add.js; echo "I FAILED"' },
  });

  expect([landed(code), goals[0].verified, goals[0].hand_over]).toEqual([[], false, undefined]);
  expect(homeFile(world, 'packet-a-2')).toContain('I FAILED');
});

test('a suite with no test is named at the start, and a syntax error is neither proved nor verified', async () => {
  const { said, goals } = await night({
    config: { checks: { test: { run: 'node --test' } } },
    steps: { a: 'echo "a syntax error" > a.js' },
  });

  expect(said).toContain('Check "test" runs no test');
  expect(goals[0].verified).toBe(false);
  expect(goals[0].hand_over.sections[0]).toMatchObject({ name: 'unproved', lines: [expect.stringContaining('Do a')] });
});
