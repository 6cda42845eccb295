// Nights in which something goes wrong that no agent has caused. Each counts how often the agent was called.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { play } from '../engine/ways.js';
import { soakTest } from '../support/soak.js';
import { calls, fresh, homeFile, INTO, landed, MET, night, openGates, planFile, run, scripted } from './support.js';

const together = (count) => `await '[ $(wc -l < "$HOME/calls") -ge ${count} ]'`;
const each = (ids, step) => Object.fromEntries(ids.map((id) => [id, step]));
const checkThat = (run) => ({ checks: { test: { run } } });

test('a shared changelog costs no turn, and each conflict in code costs one', async () => {
  const todos = [...'abcd'];
  const add = `echo "- $work" >> CHANGELOG.md; sed -i "1s/$/ $work/" words; ${together(4)}`;
  const resolve = `! grep -q '^<<<' CHANGELOG.md && echo $(grep -v '^[<=>]' words | tr ' ' '\\n' | sort -u) > words`;
  const files = { 'CHANGELOG.md': '# Changes\n', words: '0\n' };
  const { world, code } = await night({ todos, files, steps: each(todos, [add, resolve]), input: { jobs: 4 } });

  const order = landed(code);
  expect(calls(world).slice(4)).toEqual(order.slice(1));
  expect(code.git('show', `${INTO}:words`)).toBe('0 a b c d');
  expect(code.git('show', `${INTO}:CHANGELOG.md`)).toBe(['# Changes', ...order].join('\n- '));
});

test("a resolution that throws the other side's work away goes back", async () => {
  const add = `sed -i "1s/$/ $work/" words; ${together(2)}`;
  const keepOwn = 'echo "0 $work" > words';
  const todos = ['a', 'b'];
  const steps = each(todos, [add, keepOwn, 'echo "0 a b" > words']);
  const { world, code } = await night({ todos, files: { words: '0\n' }, steps, input: { jobs: 2 } });

  const [first, second] = landed(code);
  expect([calls(world).slice(2), code.git('show', `${INTO}:words`)]).toEqual([[second, second], '0 a b']);
  expect(homeFile(world, `packet-${second}-3`)).toMatch(new RegExp(`throws away.*Lost in words: 0 ${first}`, 's'));
});

soakTest('each return to an agent is said, also for the same reason', async () => {
  const made = fresh({ config: {} });
  const person = made.world.clone();
  const push = (word) =>
    `(cd ${person.dir}; git pull -q; git switch -q ${INTO}; echo ${word} > words; git add .; git commit -qm ${word}; git push -q)`;
  const steps = { a: [`echo a > words; ${push('one')}`, `echo a one > words; ${push('two')}`, 'echo a two > words'] };
  const { said } = await run(made.repo, { plan: planFile(made.repo, ['a']), command: scripted(made.world, steps) });
  expect(said.match(/a: goes back to an agent/g)).toHaveLength(2);
});

soakTest('a test that fails by chance is named', async () => {
  // It fails once on the starting commit, and twice on the work.
  const check = `most=1; [ -e a.txt ] && most=2; echo >> "$HOME/tries-$most"
[ $(wc -l < "$HOME/tries-$most") -le $most ] && failure='<failure message="no"/>'
echo "<testsuite><testcase name='dice'>$failure</testcase></testsuite>" > report.xml; [ -z "$failure" ]`;
  const config = { checks: { test: { run: check, report: ['report.xml'] } } };
  const { said } = await night({ config, files: { '.gitignore': 'report.xml\n' } });
  expect(said).toMatch(/By chance.*What failed: dice/);
});

test("a job's next turn starts with its last work, and a failure by chance stops nothing", async () => {
  const failsOnce = (name) => `{ [ -e "$HOME/${name}" ] || ! touch "$HOME/${name}"; }`;
  const { world, code, said } = await night({
    todos: ['a', 'b'],
    files: { words: '0\n' },
    config: checkThat(`${failsOnce('at-start')} && { ! grep -q b words || ${failsOnce('on-b')}; }`),
    steps: each(['a', 'b'], 'sed -i "1s/$/ $work/" words'),
  });
  expect([calls(world), code.git('show', `${INTO}:words`)]).toEqual([['a', 'b'], '0 a b']);
  expect(said).toContain('By chance, check test failed');
});

soakTest('checks that collide run one at a time, also between two runs of one machine', async () => {
  // Like a port, this lock is free again when a check is stopped because the other run has landed first.
  const { world, repo, code } = fresh({ config: checkThat('flock -n "$HOME/port" sleep 0.5') });
  const todos = [...'abcd'];
  const command = scripted(world, each(todos, `touch $work.txt; ${together(4)}`));
  const input = { plan: planFile(repo, todos), command, jobs: 2 };
  const runs = await Promise.all([run(repo, input), run(world.clone(), input)]);
  await run(repo, input);
  expect([calls(world).toSorted(), landed(code).toSorted()]).toEqual([todos, todos]);
  expect(runs.map(({ said }) => said).join()).toContain('runs alone from now on');
});

test("a person's red commit is named and repaired, and the work that met it lands with no second turn", async () => {
  const made = fresh({ config: {} });
  const person = made.world.clone();
  const pushRed = `(cd ${person.dir}; git pull -q; git switch -q ${INTO}; touch broken; git add .; git commit -qm Oops; git push -q)`;
  const steps = { a: `touch a.txt; ${pushRed}`, 'repair-*': 'rm broken' };
  const { said } = await run(made.repo, {
    plan: planFile(made.repo, ['a', 'b']),
    command: scripted(made.world, steps),
  });

  const repair = `repair-${person.git('rev-parse HEAD').slice(0, 10)}`;
  expect([calls(made.world).toSorted(), landed(made.code)[0]]).toEqual([['a', 'b', repair], repair]);
  expect(landed(made.code).toSorted()).toEqual(['a', 'b', repair]);
  expect(said).toMatch(/fails by itself at \w+ "Oops", by maintainer/);
});

soakTest('a refused push and a failing machine repeat only the step of loopx, until a Gate asks', async () => {
  const { world, repo, code } = fresh({ config: checkThat('test ! -e "$HOME/down"') });
  const hook = `#!/bin/sh
case $1 in */work/*) [ -e "$HOME/refusing" ] && echo "No, thanks" && exit 1 ;;
*/goal/*) [ -e "$HOME/once" ] && rm "$HOME/once" && exit 1 ;; esac; exit 0`;
  writeFileSync(join(code.dir, 'hooks/update'), hook, { mode: 0o755 });
  const command = scripted(world, { a: 'touch a.txt "$HOME/down"', review: `result 'verdict: approve'` });
  const faults = [];
  const on_event = ({ kind, failure }) => {
    if (kind === 'ended' && failure && faults.push(failure.code) === 1) world.home.write({ down: null, refusing: '' });
  };
  await run(repo, { plan: planFile(repo, ['a']), command, review: true }, { on_event });
  expect(faults).toEqual(['machine_fails', 'push_refused', 'push_refused', 'push_refused', 'push_refused']);

  const [gate] = await openGates(repo);
  expect(gate.question).toContain('No, thanks');
  world.home.write({ refusing: null, once: '' });
  await repo.ok(`gate answer ${gate.id} approve --as-person`);
  await run(repo, { command });
  expect([calls(world), landed(code), await openGates(repo)]).toEqual([['a', 'review'], ['a'], []]);
});

test('a machine that fails during the audit leads to no new plan', async () => {
  const { world, repo } = fresh({ config: checkThat('test ! -e "$HOME/down"') });
  const faults = [];
  const on_event = ({ kind, turn, failure }) => {
    if (kind === 'started' && turn.kind === 'audit' && faults.length === 0) world.home.write({ down: '' });
    if (kind === 'ended' && failure && faults.push(failure.code)) world.home.write({ down: null });
  };
  await run(repo, { plan: planFile(repo, ['a']), command: scripted(world, { audit: MET }) }, { on_event });
  expect([faults, calls(world)]).toEqual([['machine_fails'], ['a']]);
});

test('what before_turn breaks goes to the agent, since no repair of the branch would mend it', async () => {
  const commands = { before_turn: { run: 'touch broken' } };
  const { turns } = await play('loop', 'landing', { commands, steps: ['touch a.txt', 'rm broken'] });
  expect(turns).toBe(2);
});

soakTest('npm makes a lock file again in which two Todos conflict', async () => {
  const manifest = (name) => `${JSON.stringify({ name, version: '1.0.0' }, null, 2)}\n`;
  const npm = (words) => `npm install ${words} --package-lock-only --offline --no-audit --no-fund --no-update-notifier`;
  const { world, code } = await night({
    todos: ['a', 'b'],
    files: {
      'package.json': manifest('app'),
      'a/package.json': manifest('a'),
      'b/package.json': manifest('b'),
      '.npmrc': 'offline=true\n',
    },
    steps: each(['a', 'b'], `${npm('./$work')}; ${together(2)}`),
    input: { jobs: 2 },
  });
  const { packages } = JSON.parse(code.git('show', `${INTO}:package-lock.json`));
  expect([calls(world).toSorted(), packages[''].dependencies]).toEqual([['a', 'b'], { a: 'file:a', b: 'file:b' }]);
  expect(Object.keys(packages)).toEqual(['', 'a', 'b', 'node_modules/a', 'node_modules/b']);
});

soakTest(
  'agents read a plan as its author has edited it, and never an older one than the starting commit has',
  async () => {
    const [plan, spec] = ['tasks', 'spec'].map((name) => `specs/001-ship/${name}.md`);
    const { world, repo, code } = fresh({ config: {}, files: { [plan]: '- [ ] T001 Old\n', [spec]: 'Old\n' } });
    world.clone().push({ [spec]: 'Newer\n' }, 'Edit the spec');
    repo.git('fetch -q');
    repo.write({ [plan]: '- [ ] T001 New\r\n' });
    await repo.run(`run --plan ${plan} --until-idle --`, scripted(world));
    const onGoal = (path) => code.git('show', `loopx/goal/001-ship:${path}`);
    expect([onGoal(plan), onGoal(spec)]).toEqual(['- [ ] T001 New', 'Newer']);
  },
);

soakTest('a flaky test is not shown to the agent beside a true failure', async () => {
  const suite = `const { test } = require('node:test'), fs = require('node:fs');
const [isBroken, rolled] = [fs.existsSync('broken'), process.env.HOME + '/rolled'];
test('steady', () => require('node:assert').ok(!isBroken));
test('dice', () => {
  if (!isBroken || fs.existsSync(rolled)) return;
  fs.writeFileSync(rolled, '');
  throw new Error('Bad luck');
});`;
  const config = checkThat(`'${process.execPath}' --test a.test.js`);
  const steps = { a: ['touch broken', 'mv broken a.txt'] };
  const { world } = await night({ config, files: { 'a.test.js': suite }, steps });
  const packet = homeFile(world, 'packet-a-2');
  expect(packet.match(/(?<=Failed: \S+ > )\w+/g), packet).toEqual(['steady']);
});
