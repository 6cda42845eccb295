import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { SURFACES } from '../../src/agents/runtime.ts';
import { project, world } from '../support/world.js';
import { standIns } from './stand-ins.js';

function fresh(settings) {
  const repo = world().repo().with(standIns(settings).env);
  repo.commit({ 'README.md': '' });
  return repo;
}

test('host list has every surface, and labels the stand-ins, also outside a repository', async () => {
  const { hosts } = await world().home.ok('host list');
  expect([...hosts.map(({ id }) => id), 'other-agent'].sort()).toEqual([...SURFACES].sort());
  const standIn = hosts.filter(({ tested }) => tested.against === 'stand-in').map(({ id }) => id);
  expect(standIn).toEqual(['codex-app', 'codex-app-ssh', 'kunluncode']);
});

test('a dry run names the files that the install then writes, and uninstall leaves a clean tree', async () => {
  const repo = fresh();
  const dry = await repo.ok('host install Claude-Code pi --loop --dry-run');
  expect(repo.git('status --porcelain')).toBe('');
  expect((await repo.ok('host install claude-code pi --loop')).files).toEqual(dry.files);
  expect(repo.git('ls-files --others').split('\n')).toEqual(dry.files.map(({ path }) => path).sort());
  expect((await repo.ok('host list')).hosts.filter(({ installed }) => installed)).toHaveLength(2);
  await repo.ok('host uninstall claude-code pi');
  expect(repo.git('status --porcelain --ignored')).toBe('');
});

test('--user writes in the home folder and not in the project', async () => {
  const repo = fresh();
  await repo.ok('host install codex-app --user');
  expect(existsSync(join(repo.env.HOME, '.codex/config.toml'))).toBe(true);
  expect(repo.git('status --porcelain')).toBe('');
});

test.each([
  ['host install claude-code', { version: '1.0.0' }, {}, 'host_version'],
  ['host install claude', {}, {}, 'unknown_host'],
  ['host install pi claude-code', {}, { '.mcp.json': '{' }, 'host_config_broken'],
  ['init --host pi --host claude-code', {}, { '.mcp.json': '{' }, 'host_config_broken'],
  ['init --host pi --github', {}, {}, 'state_is_local'],
  ['init --host pi --loop', { version: '0.9.0' }, {}, 'host_version'],
])('%s is refused whole (%j, %j)', async (line, settings, files, code) => {
  const repo = fresh(settings);
  repo.commit(files);
  expect(await repo.run(line)).toMatchObject({ exit: 2, error: { code } });
  expect(repo.git('status --porcelain --ignored') + repo.git('branch --list loopx/state')).toBe('');
});

test('init --host sets up state and hosts, says what is left, and can be repeated', async () => {
  const repo = fresh();
  const { out } = await repo.text('init --host claude-code --host codex-cli-tui');
  expect(out).toMatch(
    /Created loopx\/state[\s\S]*\.mcp\.json[\s\S]*\.codex\/config\.toml[\s\S]*Left to do[\s\S]*git add/,
  );
  const again = await repo.ok('init --host claude-code --host codex-cli-tui');
  expect(again.files.filter(({ action }) => action !== 'unchanged')).toEqual([]);
});

test('init --github adds the workflow to the same set-up', async () => {
  const made = world();
  made.home.git('init -q --bare remote.git');
  const repo = made.clone().with(standIns().env);
  repo.push({ 'README.md': 'A project\n' });
  const { steps } = await repo.ok('init --host pi --github --notify maintainer');
  repo.git(/git (add .*)/.exec(steps[0])[1]);
  expect(repo.git('ls-files')).toMatch(/\.github\/workflows[\s\S]*\.pi\/prompts/);
  expect(repo.git('ls-files --others --exclude-standard')).toBe('');
  expect(made.remote.git('show loopx/state:loopx.yaml')).toContain('maintainer');
});

test('host packet prints the open turn of this thread, and of no other', async () => {
  const { repo } = await project();
  const [one, two] = ['one', 'two'].map((id) => repo.with({ PI_CODING_AGENT: 'true', PI_SESSION_ID: id }));
  await one.ok('start-goal --agent-id builder');
  expect((await one.text('host packet')).out).toBe('');
  const { packet } = await one.ok('turn start');
  expect((await one.text('host packet')).out).toBe(`${packet}\n`);
  expect(await two.text('host packet')).toMatchObject({ exit: 0, out: '' });
});

test('a settings file that is no regular file is refused, and not read', async () => {
  const repo = fresh();
  mkdirSync(join(repo.dir, '.mcp.json'));
  const { error } = await repo.run('host install claude-code');
  expect(error).toMatchObject({ code: 'host_config_broken', message: expect.stringContaining('not a regular file') });
});

test('bootstrap texts name the surface, and the agent that was declared', async () => {
  const repo = fresh();
  const text = async (line) => (await repo.ok('host bootstrap', line)).text;
  expect(await text('codex-cli-tui --agent-id b')).toMatch(/^\/goal .*host_surface codex-cli-tui, agent_id b\./);
  expect(await text('codex-app-ssh')).toMatch(/no automation tool[\s\S]*blocked.*\/goal resume/);
  expect(await text('codex-app')).toMatch(/heartbeat[\s\S]*host ack --rrule/);
  expect(await repo.run('host bootstrap pi')).toMatchObject({ exit: 2, error: { code: 'no_bootstrap' } });
});

test('a host that cannot be started is named, and its own files stay as they were unless forced', async () => {
  const made = world();
  const repo = made.repo().write({ 'bin/claude': '#!/bin/sh\nexit 1\n', 'bin/claude.cmd': '@exit 1' });
  chmodSync(join(repo.dir, 'bin/claude'), 0o755);
  const without = repo.with({ PATH: join(repo.dir, 'bin') + delimiter + made.env.PATH });
  repo.commit({ '.mcp.json': '{}\n' });
  const refused = await without.run('host install claude-code');
  expect(refused).toMatchObject({
    exit: 2,
    error: { code: 'host_missing', message: expect.stringMatching(/^Claude Code.*\.mcp\.json/) },
  });
  expect(repo.git('status --porcelain --ignored')).toBe('');
  await without.ok(refused.error.next.at(-1).replace('loopx ', ''));
  expect(repo.git('diff --name-only')).toBe('.mcp.json');
  expect((await without.ok('host install claude-code')).warnings[0]).toMatch(/^Claude Code/);
});

const inClaude = (repo, id, pid = '7') => repo.with({ CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: id, CLAUDE_PID: pid });

test('a thread whose agent was continued elsewhere takes no turn, until it joins again', async () => {
  const { repo } = await project();
  const [one, two] = ['one', 'two'].map((id) => inClaude(repo, id));
  for (const thread of [one, two]) {
    await thread.ok('start-goal --agent-id builder');
    await thread.ok('turn start');
  }
  for (const line of ['turn finish --summary Mine --done', 'turn start', 'turn start --agent-id builder'])
    expect(await one.run(line), line).toMatchObject({ exit: 3, error: { code: 'stale_epoch' } });
  expect(await two.write({ 'a.js': '' }).ok('turn finish --summary Mine --done')).toMatchObject({ outcome: 'done' });
  await one.ok('start-goal');
  expect(await one.ok('turn start')).toHaveProperty('packet');
});

test("after Claude Code's /clear, the new session goes on with the open turn", async () => {
  const { repo } = await project();
  const [before, after, other] = [inClaude(repo, 'one'), inClaude(repo, 'two'), inClaude(repo, 'three', '8')];
  const hook = async (thread, event) => {
    const input = JSON.stringify({ session_id: thread.env.CLAUDE_CODE_SESSION_ID, ...event });
    return (await thread.spawn('host packet --hook --format text', { input }).done).out;
  };
  await before.ok('start-goal --agent-id builder');
  const { packet } = await before.ok('turn start');
  expect(await hook(before, { hook_event_name: 'SessionEnd', reason: 'clear' })).toBe('');
  const started = { hook_event_name: 'SessionStart', source: 'clear' };
  expect(await hook(other, started), 'another process takes nothing over').toBe('');
  expect(await hook(after, started)).toBe(`${packet}\n`);
  expect(JSON.stringify((await after.ok('todo note a Seen')).todo.notes)).toContain('builder');
  expect(await after.write({ 'a.js': '' }).ok('turn finish --summary Made --done')).toMatchObject({ outcome: 'done' });
});
