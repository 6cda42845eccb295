// Steering, reverting and lessons under `loopx run`, on real repositories.

import { expect, test } from 'vitest';
import { eventLines } from '../../src/cli/run/lines.ts';
import { withLabel } from '../github/scene.js';
import {
  allCalls,
  calls,
  filesOn,
  fresh,
  homeFile,
  INTO,
  night,
  run,
  scripted,
  started,
  until,
} from '../run/support.js';
import { soakTest } from '../support/soak.js';

const NPM_SCRIPTS = JSON.stringify({ scripts: { lint: 'test ! -e untidy' } });
const plan = (...lines) => `result ${lines.map((line) => `'${line}'`).join(' ')}`;
const waitsOf = ({ goals }) => goals[0].waiting_on.map(({ id }) => id);

test('a maintainer reads the plan, changes their mind twice, takes a Todo out, and is offered the rest', async () => {
  const { world, repo, code } = fresh({ files: { 'CLAUDE.md': '# Rules\r\n', 'package.json': NPM_SCRIPTS } });
  const command = scripted(world, {
    replan: [
      plan(
        'goal: { acceptance: [It prints XML], assumptions: [UTF-8 only] }',
        'todos: [{ id: a, title: Print XML }, { id: b, title: Sort }, { id: c, title: Sort twice, depends_on: [b] }]',
      ),
      plan('goal: { acceptance: [It prints JSON] }', 'todos: [{ id: a, title: Print JSON }]', 'reply: JSON it is.'),
      plan('todos: [{ id: d, title: Document it }]', 'reply: Added.'),
      plan('reply: No item asks for that.'),
    ],
    a: ['echo half > kept.txt; echo XML > a.txt; echo written >> "$HOME/calls"; await false', 'echo JSON > a.txt'],
    b: `echo b > b.txt; ${plan('lessons: [Sort with LC_ALL=C]')}`,
  });
  const first = { objective: 'Ship', command, jobs: 2, approve_plan: true, test: 'true' };
  const asked = await run(repo.with({ LOOPX_GOAL_ID: 'ship' }), first, { ask: async () => 'yes' });
  const [gate] = waitsOf(asked);
  expect((await repo.text(`gate show ${gate}`)).out).toMatch(/c: Sort twice \(after b\).*UTF-8 only/s);
  const plain = new Proxy({}, { get: () => (text) => text });
  const printed = eventLines(
    asked.events.findLast(({ kind }) => kind === 'waiting'),
    plain,
  );
  expect(printed).toMatch(/May this plan start\?\n {4}The plan has.*"WHAT TO CHANGE"\n {2}loopx gate answer/s);
  expect(homeFile(world, 'packet-replan-1')).toMatch(/instructions in CLAUDE.md.*- lint: npm run lint/s);
  await repo.ok(`gate answer ${gate} approve --as-person`);

  const running = run(repo, { command, jobs: 2 });
  await until(() => calls(world).includes('written'));
  await world.clone().ok('steer "JSON, not XML" --as-person');
  const steered = await running;
  expect(steered.said).toContain('The acceptance lost "It prints XML"');
  expect(homeFile(world, 'packet-a-2')).toMatch(/JSON, not XML.*Print JSON/s);
  expect(code.git(`show ${INTO}:a.txt ${INTO}:kept.txt`)).toBe('JSON\nhalf');
  expect(code.git('log -1 --format=%s', INTO)).toBe('Add 1 lesson to CLAUDE.md');
  expect(code.git(`show ${INTO}:CLAUDE.md`)).toBe(
    '# Rules\r\n\r\n## Lessons from earlier work\r\n\r\n- Sort with LC_ALL=C',
  );
  expect(waitsOf(steered)).toEqual(['merge']);

  await repo.ok('steer "Document it" --as-person');
  expect(waitsOf(await repo.ok('status'))).toEqual(['replan']);
  expect(waitsOf(await run(repo, { command }))).toEqual(['merge']);

  const before = code.git('rev-parse', INTO);
  expect((await repo.ok('todo revert b --as-person')).reverting).toEqual(['b', 'c']);
  expect(waitsOf(await run(repo, { command }))).toEqual(['merge']);
  expect(code.git(`log --format=%s ${before}..${INTO}`)).toBe('Revert "Sort"\nRevert "Sort twice"');
  expect(filesOn(code).filter((name) => name.endsWith('.txt'))).toEqual(['a.txt', 'd.txt', 'kept.txt']);
  expect(await repo.states()).toEqual({ a: 'done', b: 'dropped', c: 'dropped', d: 'done' });
  // Each change of mind after the hand-over has cost a plan turn and an audit, beside its own work.
  expect(allCalls(world).slice(-5)).toEqual(['replan', 'd', 'audit', 'replan', 'audit']);
  expect((await repo.ok('gate list')).gates).toHaveLength(1);
  await repo.ok('verify');
}, 180_000);

soakTest(
  "a maintainer's comment on the pull request takes a Todo out of it",
  async () => {
    const { world, repo, github, sync, say } = await withLabel();
    github.openIssue({ title: 'Add two things', body: 'Please', author: 'writer' });
    github.label(1, 'loopx');
    await sync();
    repo.git('config loopx.issues true');
    const agent = scripted(world, { replan: [plan('todos: [{ id: a, title: A }, { id: b, title: B }]'), 'true'] });
    const withCost = ['sh', '-c', `echo '{"cost_usd": 0.1}' > "$LOOPX_USAGE_FILE"; exec "$@"`, 'sh'];
    const work = () => run(repo.with(github.env('writer')), { all: true, command: [...withCost, ...agent] });
    await work();
    world.advance({ minutes: 5 });
    expect(await say('maintainer', '/loopx revert b: too slow', 2)).toContain('is being taken out');
    await work();
    expect(world.remote.git('ls-tree --name-only loopx/goal/issue-1').match(/\w+\.txt/g)).toEqual(['a.txt']);
    expect(github.thread(2).body).toMatch(/What changed: 1 Todo.*too slow.*took out \W*B/s);
  },
  240_000,
);

test('a revert that conflicts says so and loses nothing, and an agent takes the work out', async () => {
  const { world, repo, code, again } = await night({
    todos: ['a', 'b'],
    steps: {
      a: 'echo a > list.txt',
      b: ['echo b >> list.txt', 'printf "a\\nb\\n" > list.txt'],
      'revert-1': 'cat list.txt > "$HOME/given"; echo b > list.txt',
    },
  });
  await repo.ok('todo revert a --as-person');
  expect((await again()).said).toContain('"a" cannot simply be reverted, because later work has changed list.txt');
  expect([homeFile(world, 'given'), code.git(`show ${INTO}:list.txt`)]).toEqual(['a\nb\n', 'b']);
  expect(await repo.states()).toEqual({ a: 'dropped', b: 'done', 'revert-1': 'done' });
}, 120_000);

soakTest(
  'the tests that a revert removes are not lost, whether git or an agent takes them out',
  async () => {
    const testOf = (name) =>
      `require('node:test')('${name}', () => require('node:assert').equal(require('./names.js').${name}?.(), 1));`;
    const adds = (name, file = 'names.js') =>
      `echo 'exports.${name} = () => 1;' >> ${file}; echo "${testOf(name).replace('names.js', file)}" > ${name}.test.js`;
    const { repo, code, again } = await night({
      config: { checks: { test: { run: 'node --test' } } },
      files: { 'names.js': 'exports.old = () => 1;\n', 'other.js': '', 'old.test.js': testOf('old') },
      todos: ['a', 'b', 'c'],
      steps: {
        a: adds('a'),
        b: [adds('b'), 'grep ^exports names.js > rest; mv rest names.js'],
        c: adds('c', 'other.js'),
        'revert-1': `git rm -q a.test.js; grep -v 'exports.a ' names.js > rest; mv rest names.js`,
      },
    });
    await repo.ok('todo revert c --as-person');
    await again();
    await repo.ok('todo revert a --as-person');
    const last = await again();
    expect(waitsOf(last), last.said).toEqual(['merge']);
    expect(filesOn(code).filter((name) => name.endsWith('.test.js'))).toEqual(['b.test.js', 'old.test.js']);
    expect(await repo.states()).toEqual({ a: 'dropped', b: 'done', c: 'dropped', 'revert-1': 'done' });
    expect((await repo.ok('todo show revert-1')).todo.notes).toEqual([]);
  },
  300_000,
);

test("inside a turn, an agent reads another Goal's notes, changes nothing there, and cannot steer", async () => {
  const { world, repo } = fresh({ config: {} });
  await repo.ok('init');
  for (const id of ['other', 'ship'])
    await repo.ok('goal apply', repo.plan({ goal: { id, objective: id }, todos: [{ id: 'a', title: 'A' }] }));
  await repo.ok('goal note "Use UTC" --goal-id other');
  const tries = ['goal notes --goal-id other', 'goal note x --goal-id other', 'steer x --as-person', 'todo revert a'];
  const a = `${tries.map((words) => `loopx ${words} >> "$HOME/said" 2>&1`).join('\n')}\necho a > a.txt`;
  await started(repo, ['run', '--goal-id', 'ship', '--until-idle', '--', ...scripted(world, { a })]).done;
  expect(homeFile(world, 'said')).toMatch(
    /Use UTC.*can change no other.*cannot call "steer".*Only a person may revert/s,
  );
}, 120_000);
