// A night in which everything goes wrong once: twelve Todos, three levels deep, on four jobs.
import { spawnSync } from 'node:child_process';
import { expect, onTestFailed } from 'vitest';
import {
  branches,
  calls,
  fresh,
  homeFile,
  INTO,
  keepTips,
  landed,
  openGates,
  processesIn,
  scripted,
  started,
  tipsOf,
  until,
  workTreesIn,
} from './support.js';

const TODOS = ['a', 'b', 'c'].flatMap((level, depth, levels) =>
  [1, 2, 3, 4].map((n) => ({
    id: `${level}${n}`,
    title: `Add ${level}${n}`,
    depends_on: depth ? [`${levels[depth - 1]}${n}`] : [],
  })),
);

/** Adds a module that builds on the level below, with a test. It fails unless that level has landed. */
function feature(id, value = "'m'") {
  const below = TODOS.find((todo) => todo.id === id).depends_on[0];
  return `echo "module.exports = ${below ? `require('./${below}')` : value};" > lib/${id}.js
echo "require('assert').equal(require('../lib/${id}'), 'm');" >> test/added-${id}.js
usage '{"cost_usd":0.1}'; echo "Added ${id}"`;
}

const firstLevelHasBegun = `await '[ $(grep -c ^a "$HOME/calls") -ge 4 ]'`;
const keepBothSides = `grep -v '^[<=>]\\{7\\}' ORDER > merged; mv merged ORDER`;
const useNewName = `sed 's/[.]unit;/.symbol;/' lib/a4.js > mended; mv mended lib/a4.js`;

const STEPS = {
  replan: `result '${JSON.stringify({ todos: TODOS })}'`,
  // These two add a line at the same place, in a file that loopx does not merge by itself as it does a changelog.
  a1: [`${firstLevelHasBegun}; echo a1 >> ORDER; ${feature('a1')}`, keepBothSides],
  a2: [`${firstLevelHasBegun}; echo a2 >> ORDER; ${feature('a2')}`, keepBothSides],
  // One renames what the other starts to use.
  a3: [`${firstLevelHasBegun}; echo "exports.symbol = 'm';" > lib/metre.js; ${feature('a3')}`, useNewName],
  a4: [`${firstLevelHasBegun}; ${feature('a4', "require('./metre').unit")}`, useNewName],
  b1: feature('b1'),
  b2: [`usage "{\\"retry_at\\":\\"$(node -p 'new Date(Date.now() + 2000).toISOString()')\\"}"; exit 75`, feature('b2')],
  b3: ['sleep 600', feature('b3')],
  b4: [
    `result 'question: Metres or feet?' 'options: [metres, feet]'`,
    `grep -q metres "$LOOPX_PACKET_FILE" || exit 1\n${feature('b4')}`,
  ],
  c1: feature('c1'),
  c2: feature('c2'),
  c3: feature('c3'),
  c4: [`await false`, feature('c4')],
};

/** It fails once, the first time that it sees the work of b1. */
const FLAKY = `const fs = require('fs');
const once = process.env.HOME + '/flaked';
if (fs.existsSync('lib/b1.js') && !fs.existsSync(once)) { fs.writeFileSync(once, ''); throw new Error('Timed out'); }
`;

/** `files` are a CommonJS package whose command `test` runs every file in test/. */
export async function wholeNight({ files, test, setup }) {
  const { world, repo, code } = fresh({
    files: { ...files, ORDER: 'Order\n', 'lib/metre.js': "exports.unit = 'm';\n", 'test/flaky.js': FLAKY },
    config: { checks: { test: { run: test, files: ['test/**'], retries: 1 } }, setup, stall: '4s' },
  });
  keepTips(code);
  // The run that is killed leaves its scratch trees, which then go with this world.
  world.env.TMPDIR = world.root;
  const typed = ['run', 'Ship', '-j', '4', '--json', '--', ...scripted(world, STEPS)];
  const whileAlive = async (child, isSo) => {
    await until(async () => child.exitCode !== null || (await isSo()));
    if (child.exitCode !== null) throw new Error(`The run has ended: ${JSON.stringify(await child.done)}`);
  };

  const first = started(repo, typed);
  let said = '';
  onTestFailed(() => console.log(said));
  first.stderr.on('data', (chunk) => {
    said += chunk;
  });
  await whileAlive(
    first,
    () => /Metres or feet/.test(said) && /b3: .*no sign of work/.test(said) && /b2\b.*: landed/.test(said),
  );
  const [gate] = await openGates(repo);
  await repo.ok(`gate answer ${gate.id} metres --as-person`);
  await whileAlive(first, () => homeFile(world, 'packet-c4-1'));
  first.kill('SIGKILL');
  await first.done;

  const other = world.clone();
  const second = started(other, typed);
  second.stderr.on('data', (chunk) => {
    said += chunk;
  });
  await whileAlive(second, () => said.includes('waits to be merged'));
  const tips = tipsOf(code);
  repo.git('pull -q --no-rebase origin', INTO);
  repo.git('push -q');
  const { exit, out } = await second.done;

  expect([exit, JSON.parse(out).stopped]).toEqual([0, 'closed']);
  expect(landed(code, 'main').toSorted()).toEqual(TODOS.map(({ id }) => id));
  expect(said).toMatch(/a[12]: goes back to an agent, because it conflicts with \S+ in ORDER/);
  expect(said).toMatch(/a[34]: goes back to an agent, because merged with \S+ as it is now, check test failed/);
  expect(said).toMatch(/b2: The agent has reached its usage limit/);
  expect(calls(world).filter((work) => ['replan', 'b1'].includes(work))).toEqual(['replan', 'b1']);
  expect(code.git('log -p loopx/state')).toMatch(/flaky/);
  expect((await other.ok('gate list --goal-id ship')).gates).toHaveLength(1);
  expect(code.git('show main:ORDER').split('\n').toSorted()).toEqual(['Order', 'a1', 'a2']);
  await other.ok('verify');

  for (const [index, tip] of tips.entries()) {
    if (index) code.git('merge-base --is-ancestor', tips[index - 1], tip);
    repo.git('switch -q --detach', tip);
    const commands = [index === 0 && setup, test].filter(Boolean).join(' && ');
    expect(spawnSync('sh', ['-c', commands], { cwd: repo.dir, env: repo.env }).status, tip).toBe(0);
  }
  expect(branches(code)).toEqual([INTO, 'loopx/state', 'main']);
  await expect.poll(() => processesIn(world), { timeout: 10_000 }).toEqual([]);
  expect(workTreesIn(world)).toEqual([]);
  return { said, tips };
}
