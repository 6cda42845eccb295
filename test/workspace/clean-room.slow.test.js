// Whole runs in which agents, and the machine, do what once gave a wrong result.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { play } from '../engine/ways.js';
import {
  calls,
  filesOn,
  fresh,
  homeFile,
  INTO,
  landed,
  night,
  planFile,
  run,
  scripted,
  started,
  until,
} from '../run/support.js';

import { confined, PLAIN_PATH } from '../sandbox/support.js';

const runsIn = ({ root }) => join(root, '.cache/git-loopx/runs');

const keptIn = (world) =>
  readdirSync(runsIn(world), { recursive: true })
    .filter((path) => /\/kept\/.*\.(txt|js)$/.test(path))
    .map((path) => path.replace(/.*\/kept\/[^/]+\//, ''));

test('only its own change lands from each agent, and ignored files and stashes are named and kept', async () => {
  const { world, repo, code, said } = await night({
    files: { '.gitignore': 'lib/\n' },
    config: { checks: { test: { run: 'test ! -e uses-helper || test -e web/lib/helper.js' } } },
    todos: ['a', { id: 'b', depends_on: ['a'] }, { id: 'c', depends_on: ['b'] }],
    steps: {
      b: 'git checkout -qb feature main; echo attempt > README.md; git stash -q; mkdir lib; touch b.txt lib/notes.txt; git init -q tool; touch tool/main',
      c: ['mkdir -p web/lib; echo 1 > web/lib/helper.js; touch uses-helper', 'git add -f web/lib/helper.js'],
    },
  });
  expect(filesOn(code)).toEqual([
    '.gitignore',
    '.loopx/config.yaml',
    'README.md',
    'a.txt',
    'b.txt',
    'tool/main',
    'uses-helper',
    'web/lib/helper.js',
  ]);
  expect(code.git('show', [`${INTO}:README.md`])).toBe('A project');
  expect(homeFile(world, 'packet-c-2')).toMatch(/git ignores it.*web\/lib\/helper\.js/);
  expect(said).toContain('b: the agent wrote lib/notes.txt, which git ignores');
  expect(keptIn(world)).toEqual(['lib/notes.txt']);
  const [, getStash] = /b: A stash was left.* To get it: (.*)/.exec(said);
  execSync(getStash, { cwd: repo.dir, env: repo.env, stdio: 'pipe' });
  expect(readFileSync(join(repo.dir, 'README.md'), 'utf8')).toBe('attempt\n');
});

test('a run from a subfolder builds and checks there, with no output of another commit, and last in a new clone', async () => {
  const { world, repo, code } = fresh({ files: { '.gitignore': 'dist/\n', 'apps/web/used.js': '' } });
  const command = scripted(world, { a: ['mkdir -p dist; cp used.js dist; mv used.js renamed.js', 'touch used.js'] });
  const flags = { build: 'mkdir -p dist; cp *.js dist', test: 'pwd >> "$HOME/checked"; test -e dist/used.js' };
  const inFolder = { session: (options) => repo.session({ ...options, cwd: join(repo.dir, 'apps/web') }) };
  await run(inFolder, { plan: planFile(repo, ['a']), command, ...flags });

  expect([calls(world).filter((work) => work === 'a'), landed(code)]).toEqual([['a', 'a'], ['a']]);
  expect(filesOn(code)).toContain('apps/web/renamed.js');
  expect(code.git('show', [`${INTO}:.loopx/config.yaml`])).toContain('run: cd apps/web && mkdir -p dist');
  expect(homeFile(world, 'checked').trim().split('\n').at(-1)).toMatch(/\/new-clone\/apps\/web$/);
});

test.each(['push', 'pull_request', 'work_tree'])(
  'under delivery by %s, the checks see nothing that only the agent has',
  async (delivery) => {
    const { isFinished, turns } = await play('loop', delivery, {
      files: { '.gitignore': 'dist/\n' },
      checks: { test: { run: 'test -e dist/needed || test -e needed' } },
      steps: ['mkdir dist; touch dist/needed a.txt', 'touch needed'],
    });
    expect([isFinished, turns]).toEqual([true, 2]);
  },
);

test('a cache folder that is deleted during a run is made anew', async () => {
  const { world, repo, code } = fresh({ config: {} });
  const command = scripted(world, { b: [`rm -rf '${runsIn(world)}'`, 'touch b.txt'] });
  const { said } = await run(repo, { plan: planFile(repo, ['a', { id: 'b', depends_on: ['a'] }]), command });
  expect(landed(code)).toEqual(['a', 'b']);
  expect(said).toContain('has been made anew');
  expect(said).not.toContain('could not be reached');
});

test('a run with several jobs is killed, and the next one starts and keeps what the agents had written', async () => {
  const { world, repo, code } = fresh({ config: {} });
  const ids = ['a', 'b', 'c'];
  const first = (id) => `touch half-${id}.txt "$HOME/wrote-${id}"; await false`;
  const command = scripted(world, Object.fromEntries(ids.map((id) => [id, [first(id), `touch ${id}.txt`]])));
  const child = started(repo, ['run', '--plan', planFile(repo, ids), '-j', '3', '--', ...command]);
  await until(() => ids.every((id) => existsSync(join(world.root, `wrote-${id}`))));
  child.kill('SIGKILL');
  await new Promise((resolve) => child.on('close', resolve));
  const [folder] = readdirSync(runsIn(world));
  rmSync(join(runsIn(world), folder, 'clone.git/HEAD'));

  const { said } = await run(repo, { command, jobs: 3 });
  expect(landed(code).toSorted()).toEqual(ids);
  expect(keptIn(world).toSorted()).toEqual(ids.map((id) => `half-${id}.txt`));
  expect(said).toContain('A turn ended before its work was committed');
});

confined('in the sandbox too, a run goes on after its cache folder is deleted, and from a moved HEAD', async () => {
  const { world, repo, code } = fresh({ config: {} });
  const command = [
    'sh',
    '-c',
    '[ -z "$LOOPX_TODO_ID" ] || { git checkout -qb feature main && touch $LOOPX_TODO_ID.txt; }',
  ];
  const on_event = ({ kind, todos }) =>
    kind === 'landed' && todos[0] === 'a' && rmSync(runsIn(world), { recursive: true });
  const plan = planFile(repo, ['a', { id: 'b', depends_on: ['a'] }]);
  await run(repo.with({ LOOPX_SANDBOX: 'on', PATH: PLAIN_PATH }), { plan, command }, { on_event });
  expect(filesOn(code)).toEqual(['.loopx/config.yaml', 'README.md', 'a.txt', 'b.txt']);
});

test('an agent finds origin/main, and is told what holds its work back even if its turn failed', async () => {
  const { world, code, said } = await night({
    steps: {
      a: ['head -c 6000000 /dev/zero > a.bin; exit 1', 'rm a.bin; git rev-parse origin/main > a.txt'],
    },
  });
  expect(said).toMatch(/a: Nothing was pushed.*a\.bin/);
  expect(homeFile(world, 'packet-a-2')).toMatch(/Nothing was pushed.*a\.bin/);
  expect(code.git('show', [`${INTO}:a.txt`])).toBe(code.git('rev-parse main'));
});

test('a commit that mends earlier work does not name the whole Todo, and one that replaces it does', async () => {
  const first = (id, message) => `touch ${id}.txt broken; git add -A; git commit -qm '${message}'`;
  const { code } = await night({
    todos: ['a', { id: 'b', depends_on: ['a'] }, { id: 'c', depends_on: ['b'] }],
    steps: {
      a: ['touch a.txt broken', 'git rm -q broken; git commit -qm "Mend it"'],
      b: [first('b', 'feat: add b'), 'git rm -q broken; git commit -qm "fix: a typo"'],
      c: [first('c', 'Try'), 'git rm -q broken; git commit -q --amend -m "Add c"'],
    },
  });
  expect(code.git('log -3 --reverse --format=%s', INTO).split('\n')).toEqual(['Do a', 'feat: add b', 'Add c']);
  expect(code.git('log -1 --format=%b', `${INTO}~2`)).toMatch(/^Mend it\n\nLoopx-Goal/);
});
