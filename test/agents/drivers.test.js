import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hostOf } from '../../src/agents/catalog.ts';
import { programProblem } from '../../src/agents/program.ts';
import { runAgentTurn } from '../../src/agents/turn/run.ts';
import { Launcher } from '../../src/exec/launcher.ts';
import { isRunning } from '../runner/support.js';
import { standIns } from './stand-ins.js';

const PROMPT = 'Do "it" & $more';

/** A host's driver with its stand-in. `run` takes a turn with it, in the stand-in's folder unless told another. */
function driven(id, settings, threadId) {
  const host = standIns(settings);
  const records = {};
  const local = { read: (name) => records[name], write: (name, value) => Object.assign(records, { [name]: value }) };
  const agent = hostOf(id).driver({ threadId, local });
  const turn = { prompt: PROMPT, launcher: new Launcher({ env: host.env }), timeoutMs: 100_000 };
  const purpose = { variables: { LOOPX_AGENT_ID: 'mine' } };
  const run = (cwd = host.dir) => runAgentTurn(agent, { ...turn, purpose, cwd });
  return { ...host, run, methods: () => host.requests().map(({ method }) => method) };
}

describe('KunlunCode', () => {
  const kunlun = (settings) => driven('kunluncode', settings);
  const threadCalls = (host) => host.methods().filter((method) => /thread\/(start|resume)/.test(method));

  test('sets a strict goal, starts it, and reads it back', async () => {
    const host = kunlun();
    expect(await host.run()).toMatchObject({ ok: true });
    expect(host.methods().join(' ')).toBe(
      'initialize initialized thread/start thread/goal/set thread/goal/get turn/start thread/goal/get',
    );
    expect(host.requests()[3].params).toMatchObject({ mode: 'strict', objective: expect.stringContaining(PROMPT) });
  });

  test.each([
    [{ ending: { status: 'complete', events: [{ kind: 'verification_failed' }] } }, /without verification_passed/],
    [{ ending: { status: 'complete', mode: 'arrangement', events: ['verification_passed'] } }, /without/],
    [{ ending: { status: 'budget_limited' } }, /budget_limited/],
    [{ protocol: '2025-01-01' }, /KunlunCode speaks protocol 2025-01-01/],
    [{ askOn: 'turn/start' }, /asked for a person/],
    [{ exitOn: 'thread/start' }, /exited with 9/],
  ])('fails the turn on %j', async (settings, error) => {
    expect(await kunlun(settings).run()).toMatchObject({
      ok: false,
      limit: undefined,
      error: expect.stringMatching(error),
    });
  });

  test('resumes the thread of an interrupted run, and only that', async () => {
    const host = kunlun({ exitOn: 'turn/start' });
    await host.run();
    host.set({});
    expect(await host.run()).toMatchObject({ ok: true });
    await host.run();
    expect(threadCalls(host)).toEqual(['thread/start', 'thread/resume', 'thread/start']);
  });

  test('starts afresh when KunlunCode has lost the thread', async () => {
    const host = kunlun({ exitOn: 'turn/start' });
    await host.run();
    host.set({});
    rmSync(join(host.dir, 'threads.json'));
    expect(await host.run()).toMatchObject({ ok: true });
    expect(threadCalls(host)).toEqual(['thread/start', 'thread/resume', 'thread/start']);
  });

  test("works in each turn's own folder, and resumes no thread of another", async () => {
    const host = kunlun({ exitOn: 'turn/start' });
    await host.run();
    const other = join(host.dir, 'other');
    mkdirSync(other);
    host.set({});
    host.act("require('fs').writeFileSync('work', '')");
    await host.run(other);
    const starts = host.requests().filter(({ method }) => method === 'thread/start');
    expect(starts.map(({ params }) => params.cwd)).toEqual([host.dir, other]);
    expect(readdirSync(other)).toEqual(['work']);
  });

  test('is at a limit when its goal ends as usage_limited', async () => {
    expect(await kunlun({ ending: { status: 'usage_limited' } }).run()).toMatchObject({ ok: false, limit: {} });
  });
});

describe('OpenCode 2', () => {
  const answer = (more) => [{ type: 'assistant', ...more }];
  const refusal = { error: { message: 'Slow down', status: 429 } };

  test.each([
    [{ outcome: 'succeeded' }, { ok: true, endsOnLimit: undefined }],
    [
      { outcome: 'failed', messages: [{ type: 'user' }, ...answer(refusal)] },
      { ok: false, limit: undefined, stoppedByPerson: undefined },
    ],
    [{ outcome: 'interrupted' }, { ok: false, stoppedByPerson: true }],
    [
      { outcome: 'failed', messages: answer(refusal) },
      { ok: false, limit: {} },
    ],
    [
      { messages: answer({ content: [{ type: 'text', text: 'Usage limit reached.' }] }) },
      { ok: true, endsOnLimit: {} },
    ],
  ])("prompts the user's session, and reports %j", async (settings, expected) => {
    const host = driven('opencode2', settings, 'ses_1');
    expect(await host.run()).toMatchObject(expected);
    expect(host.requests()[0].path).toBe('/api/session/ses_1/prompt');
    expect(host.calls()).toEqual([{ name: 'opencode2', prompt: expect.stringContaining(PROMPT) }]);
  });

  test("a server that a call starts is left running, and does not have the agent's identity", async () => {
    const host = driven('opencode2', {}, 'ses_1');
    host.act(`const options = { detached: true, stdio: 'ignore' };
const server = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], options);
server.unref();
require('fs').writeFileSync('server', JSON.stringify({ pid: server.pid, agent: process.env.LOOPX_AGENT_ID }));`);
    await host.run();
    const { pid, agent } = JSON.parse(readFileSync(join(host.dir, 'server'), 'utf8'));
    expect(isRunning(pid)).toBe(true);
    process.kill(pid);
    expect(agent).toBeUndefined();
  });
});

test.each([
  ['claude-code', '2.1.9 (Claude Code)', /Claude Code.*2\.1\.9.*too old.*2\.1\.72/],
  ['claude-code', '2.1.100 (Claude Code)', /^fine$/],
  ['codex-cli-tui', 'codex-cli 0.99.0', /Codex CLI.*too old/],
  ['opencode', '2.2.5', /another host surface/],
  ['pi', undefined, /Pi cannot be started: there is no `pi` on PATH/],
])('%s at version %s', async (id, version, message) => {
  const host = standIns({ version });
  const env = version ? host.env : { PATH: `${host.dir}/none` };
  const problem = await programProblem(hostOf(id), host.dir, new Launcher({ env }));
  expect(problem?.message ?? 'fine').toMatch(message);
});
