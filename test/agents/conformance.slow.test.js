// What must hold on every host, through its own driver and the one shared loop. The programs are stand-ins;
// test/real/hosts.test.js runs the real ones.

import { execFileSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { HOSTS, hostOf } from '../../src/agents/catalog.ts';
import { runBridge } from '../../src/engine/loop/bridge.ts';
import { runLoop } from '../../src/engine/loop/index.ts';
import { IS_SOAK } from '../support/soak.js';
import { BIN, project } from '../support/world.js';
import { standIns } from './stand-ins.js';

const PLAN = {
  goal: { id: 'ship', objective: 'Ship' },
  todos: [
    { id: 'theirs', title: 'Held by another agent', priority: 0 },
    { id: 'a', title: 'Gated', checks: ['test'] },
    { id: 'b', title: 'Later', depends_on: ['a'] },
  ],
  gates: [{ id: 'g', question: 'Go on?', blocks: ['a'] }],
};

async function hosted(id, plan = PLAN, settings = {}) {
  const host = standIns(settings);
  const repo = (await project({ plan })).repo.with(host.env);
  await repo.ok(`start-goal --host-surface ${id} --agent-id mine --thread-id ses_1`);
  return { host, repo };
}

const CODEX_APPS = ['codex-app', 'codex-app-ssh'];

test.each(CODEX_APPS)('%s is started as Codex CLI is', (id) => {
  const { program, preset } = hostOf('codex-cli-tui');
  expect(hostOf(id)).toMatchObject({ program, preset });
});

/** The stand-ins do not speak ACP. test/agents/turn has an agent that does. */
const STOOD_IN = HOSTS.filter(({ id, preset }) => !CODEX_APPS.includes(id) && !preset?.acp);

test.each(IS_SOAK ? STOOD_IN.map(({ id }) => id) : ['claude-code', 'kunluncode', 'opencode2'])(
  '%s waits for free, keeps to its own work, is validated, and stops when told',
  async (id) => {
    const { host, repo } = await hosted(id);
    await (await repo.lane('other')).ok('todo claim theirs');
    let slept = 0;
    const clock = () => new Date(Date.now() + slept).toISOString();
    const sleep = async (ms) => {
      slept += ms;
    };
    const session = await repo.session({ host_surface: id, agent_id: 'mine', clock });
    const loop = (options) => runLoop(session, { agent: id === 'shell' ? { argv: ['agent'] } : undefined, ...options });

    const before = repo.git('rev-parse loopx/state');
    expect(await loop({ max_time: '20m', poll: '10m', sleep })).toMatchObject({ stopped: 'max_time', turns: 0 });
    expect([host.calls(), repo.git('rev-parse loopx/state')]).toEqual([[], before]);

    await repo.ok('gate answer g approve --as-person');
    host.act("require('fs').writeFileSync('broken', '')");
    expect(await loop({ max_turns: 1 })).toMatchObject({ turns: 1, spent: 0 });
    expect((await repo.states()).a).not.toBe('done');

    host.act("require('fs').renameSync('broken', 'mended')");
    expect(await loop({ max_turns: 1 })).toMatchObject({ turns: 1, spent: 1 });
    expect(await repo.states()).toMatchObject({ a: 'done', theirs: 'claimed' });

    await repo.ok('goal pause --as-person');
    expect(await loop()).toMatchObject({ stopped: 'paused', turns: 0 });
    expect(host.calls().map(({ prompt }) => /of agent (\S+) .* work on (\w+)/.exec(prompt).slice(1))).toEqual([
      ['mine', 'a'],
      ['mine', 'a'],
    ]);
  },
);

const ONE = { goal: PLAN.goal, todos: [{ id: 'a', title: 'A', checks: ['test'] }] };
const WORK = "require('fs').writeFileSync('work', '');";

test('a host that is too old is named, and no turn starts', async () => {
  const { repo } = await hosted('claude-code', ONE, { version: '1.0.0' });
  const { exit, error } = await repo.run('turn loop --host-surface claude-code --agent-id mine');
  expect([exit, error.message]).toEqual([2, expect.stringMatching(/Claude Code.*too old/)]);
  expect((await repo.states()).a).toBe('ready');
});

describe('KunlunCode', () => {
  const once = (repo, flags = '') => repo.run('turn run-once --host-surface kunluncode --agent-id mine', flags);

  test('passing checks are not enough without its verifier, and its model cannot finish first', async () => {
    const { repo, host } = await hosted('kunluncode', ONE, { ending: { status: 'complete' } });
    const loopx = (line) =>
      `require('child_process').spawnSync(process.execPath, ${JSON.stringify([BIN, ...line.split(' ')])});`;
    host.act(
      WORK + loopx('todo note a Tried') + loopx('todo done a --summary x') + loopx('turn finish --summary x --done'),
    );
    expect((await once(repo)).error.message).toContain('without verification_passed');
    const { todo } = await repo.ok('todo show a');
    expect([todo.status, todo.notes[0].text]).toEqual(['open', 'Tried']);
    expect((await repo.ok('quota show')).quota.spent).toBe(0);
  });

  test('--strict completes no Todo that has no check', async () => {
    const { repo, host } = await hosted('kunluncode', { ...ONE, todos: [{ id: 'a', title: 'A' }] });
    host.act(WORK);
    expect(await once(repo, '--strict')).toMatchObject({ outcome: 'progress' });
    expect((await repo.states()).a).not.toBe('done');
  });

  test('loopx-kunluncode is the loop on that host', async () => {
    const { repo, host } = await hosted('kunluncode', ONE);
    host.act(WORK);
    const args = [BIN.replace('loopx.cjs', 'loopx-kunluncode.cjs'), '--agent-id', 'mine', '--max-turns', '1'];
    execFileSync(process.execPath, args, { cwd: repo.dir, env: repo.env, stdio: 'pipe' });
    expect((await repo.states()).a).toBe('done');
  });
});

describe('the bridge to a plugin', () => {
  async function bridged(thread_id) {
    const { repo } = await hosted('pi', { ...ONE, todos: [...ONE.todos, { id: 'b', title: 'B' }] });
    await repo.ok('start-goal --host-surface shell --agent-id resident --new-peer --bind-worktree');
    const [input, output] = [new PassThrough(), new PassThrough()];
    const prompts = createInterface({ input: output })[Symbol.asyncIterator]();
    const ended = runBridge(await repo.session({ host_surface: 'pi', thread_id }), { input, output, notify() {} });
    return { repo, input, ended, prompt: async () => JSON.parse((await prompts.next()).value).prompt };
  }

  test('sends one turn for each stop of the model, and ends when the person interrupts', async () => {
    const { repo, input, ended, prompt } = await bridged('ses_1');
    expect(await prompt()).toMatch(/agent mine .* work on a/);
    repo.write({ work: '' });
    input.write('{"ok":true}\n');
    expect(await prompt()).toContain('work on b');
    repo.write({ half: '' });
    input.end();
    expect(await ended).toEqual({ stopped: 'interrupted' });
    expect(await repo.states()).toMatchObject({ a: 'done', b: expect.not.stringMatching('done') });
  });

  test("a thread that joined nothing does not get the work tree's agent", async () => {
    const { repo, ended } = await bridged('another');
    expect(await ended).toEqual({ stopped: 'unbound' });
    expect((await repo.states()).a).toBe('ready');
  });
});
