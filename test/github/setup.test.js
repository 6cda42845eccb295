import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { ciWorkflows } from '../../src/forge/github/setup/read-workflows.ts';
import { project } from '../support/world.js';
import { scene } from './scene.js';

const workflowOf = (repo) => load(readFileSync(join(repo.dir, '.github/workflows/loopx.yml'), 'utf8'));

it('setup writes a workflow and a runner that syncs by itself, and a second setup changes nothing', async () => {
  const files = {
    '.github/workflows/ci.yml': '\ufeffname: C++ build\r\non: push\r\n',
    '.github/workflows/lint.yaml': 'on: [pull_request]\n',
    '.github/workflows/nightly.yml': 'name: Nightly\non:\n  schedule: [{ cron: "0 0 * * *" }]\n',
    '.github/workflows/empty.yml': '',
  };
  const { world, repo, github, keyed } = await scene({
    notify: false,
    files,
    plan: { goal: { id: 'ship', objective: 'Ship' } },
  });
  const setup = await repo.ok('github setup --notify @maintainer,owner');
  expect(setup).toMatchObject({
    files: ['.github/workflows/loopx.yml', '.github/workflows/loopx-schedule.yml', '.github/loopx/runner.cjs'],
    minutes: { schedule: 240, per_pull_request: 8, pull_requests: 1, per_month: 248, agents_per_hour: 0 },
    github: { notify: ['maintainer', 'owner'] },
  });
  const { on, jobs } = workflowOf(repo);
  expect(on.workflow_run.workflows).toEqual(['C\\+\\+ build', '.github/workflows/lint.yaml']);
  expect(Object.keys(on).filter((event) => ['pull_request_target', 'schedule'].includes(event))).toEqual([]);
  expect(readFileSync(join(repo.dir, '.github/loopx/runner.cjs')).length).toBeLessThan(500_000);
  expect(jobs.sync.steps[1].run).toBe('node .github/loopx/runner.cjs');
  expect(await repo.ok('github setup')).toMatchObject({ changed: false, files: [] });

  repo.push({});
  await repo.ok('gate open "Go?" --blocks-goal');
  const granted = Object.entries(jobs.sync.permissions).map(([name, level]) => `${name.replace('-', '_')}=${level}`);
  const job = world
    .clone('--depth 1')
    .with({ ...github.env(undefined, granted), GITHUB_ACTIONS: 'true', HOME: world.at('nobody').dir });
  const { stdout } = await promisify(execFile)(process.execPath, ['.github/loopx/runner.cjs'], {
    cwd: job.dir,
    env: job.env,
  });
  expect(stdout).toContain('Deliver gate');
  expect(github.notified(keyed('ask ')[0])).toEqual(['maintainer', 'owner']);
});

it('setup keeps an edited workflow, and writes nothing where it would have to replace it', async () => {
  const { repo } = await scene();
  const path = '.github/workflows/loopx.yml';
  const read = () => readFileSync(join(repo.dir, path), 'utf8');
  const written = read();
  const edited = written.replace('      - id: loopx-checkout', '      - uses: some/hardening@v1\n$&');
  repo.write({ [path]: edited });
  expect(await repo.ok('github setup --notify owner')).toMatchObject({ files: [] });
  const refusal = { error: { code: 'file_exists', message: expect.stringContaining('has been edited') } };
  expect(await repo.run('github setup --runs-on ubuntu-slim')).toMatchObject(refusal);
  expect([read(), repo.git('diff --name-only')]).toEqual([edited, path]);

  repo.write({ [path]: written.replaceAll('\n', '\r\n') });
  expect((await repo.ok('github setup --runs-on ubuntu-slim')).files).toContain(path);

  repo.write({ [path]: edited.replace(/^# Set-up tells.*/m, '') });
  expect(await repo.run('github setup')).toMatchObject({ error: { message: expect.stringContaining('Commit them') } });
  repo.commit({});
  expect((await repo.ok('github setup')).warnings).toEqual([expect.stringContaining(`git diff ${path}`)]);
});

it("setup takes the config's label, and keeps that in step with --label", async () => {
  const { repo } = await scene();
  const config = () => load(readFileSync(join(repo.dir, '.loopx/config.yaml'), 'utf8'));
  repo.write({ '.loopx/config.yaml': 'budget_usd: 5\ngithub: { label: agents }\n' });
  expect((await repo.ok('github setup')).github.label).toBe('agents');
  expect(workflowOf(repo).jobs.sync.if).toContain("'agents'");
  expect([(await repo.ok('github setup --label bots')).github.label, config().github.label]).toEqual(['bots', 'bots']);
  expect([(await repo.ok('github setup --label', [''])).github.label, config().github?.label]).toEqual([
    undefined,
    undefined,
  ]);
});

it('setup refuses what it cannot make work, and writes nothing then', async () => {
  const { repo } = await project({ remote: true });
  for (const flags of [
    '--notify org/team',
    '--uses "x; y"',
    '--label loopx',
    '--label "a ${{ b" --budget 5',
    `--label ${'x'.repeat(51)} --budget 5`,
    '--label a,b --budget 5',
    '--budget 0',
    '--with nobody',
    '-j 2',
    '--with claude -j 65',
    '--test " "',
    '--runs-on "a\nb: c"',
    '--app "my app"',
  ])
    expect(await repo.run(`github setup ${flags}`), flags).toMatchObject({ exit: 2 });
  expect(repo.git('status --short')).toBe('');
  expect(await repo.run('github sync')).toMatchObject({ exit: 2, error: { code: 'not_on_github' } });
  await repo.ok('github setup --answers github-only --uses example/git-loopx@v1');
  expect(await repo.run('gate answer g code --as-person')).toMatchObject({ error: { code: 'github_only' } });
  expect(await repo.run('github setup --answers any')).toMatchObject({ error: { code: 'confirmation_required' } });
  repo.write({ '.github/workflows/loopx.yml': 'name: mine\n' });
  expect(await repo.run('github setup')).toMatchObject({ error: { code: 'file_exists' } });
  expect(await (await project()).repo.run('github setup')).toMatchObject({ error: { code: 'state_is_local' } });
});

it('a write that needs GitHub sends the dispatch, and stands if that fails; others send nothing', async () => {
  const { world, repo, github } = await scene();
  const user = repo.with(github.env('writer'));
  world.advance({ minutes: 1 });
  for (const line of ['todo add Docs', 'todo note a Why', 'status'])
    expect(await github.during(() => user.ok(line))).toEqual([]);
  await user.ok('gate open "Go?" --blocks a');
  expect(github.dispatches).toEqual([{ workflow: 'loopx.yml', ref: 'main' }]);
  github.workflows['loopx.yml'] = undefined;
  const { gate, warnings } = await user.ok('gate open "Now?" --blocks a');
  expect([gate.status, warnings.join()]).toEqual(['open', expect.stringContaining('waits for its schedule')]);
});

it('only a command that needs GitHub loads octokit', async () => {
  const { world, repo, github } = await scene();
  world.advance({ minutes: 1 });
  const spy = `const fs = require('node:fs');
    const read = fs.readFileSync;
    let loaded = false;
    fs.readFileSync = (...args) => {
      const content = read(...args);
      loaded ||= content.includes('octokit.js/');
      return content;
    };
    process.on('exit', () => console.error(loaded ? 'LOADED' : 'SPARED'));`;
  world.home.write({ 'spy.cjs': spy });
  const user = repo.with({
    ...github.env('writer'),
    NODE_OPTIONS: `--require ${JSON.stringify(join(world.root, 'spy.cjs'))}`,
  });
  for (const line of ['status', 'todo add Docs']) expect((await user.spawn(line).done).err).toContain('SPARED');
  expect((await user.spawn('gate open "Go?" --blocks a').done).err).toContain('LOADED');
});

it('a workflow file past the limit is refused by name', async () => {
  const { repo } = await project();
  repo.write({ '.github/workflows/big.yml': '#'.repeat(2 ** 23 + 1) });
  expect(() => ciWorkflows(repo.dir)).toThrow(/big\.yml: it is larger than the limit of 8 MB/);
});
