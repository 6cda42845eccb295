import { describe, expect, test } from 'vitest';
import { hostOf } from '../../src/agents/catalog.ts';
import { kunluncodeDriver } from '../../src/agents/drivers/kunluncode.ts';
import { opencode2Worker } from '../../src/agents/drivers/opencode2.ts';
import { programProblem } from '../../src/agents/program.ts';
import { standIns } from './stand-ins.js';

const turn = ({ env }) => ({ prompt: 'Do "it" & $more', env, signal: new AbortController().signal });

describe('KunlunCode', () => {
  function kunlun(settings, threadId) {
    const host = standIns(settings);
    const driver = kunluncodeDriver(host.dir, { read: () => threadId, write: (id) => (threadId = id) });
    return { ...host, run: () => driver(turn(host)), methods: () => host.requests().map(({ method }) => method) };
  }

  test('sets a strict goal, starts it, and reads it back', async () => {
    const host = kunlun();
    expect(await host.run()).toMatchObject({ ok: true });
    expect(host.methods().join(' ')).toBe(
      'initialize initialized thread/start thread/goal/set thread/goal/get turn/start thread/goal/get',
    );
    expect(host.requests()[3].params).toMatchObject({ mode: 'strict', objective: 'Do "it" & $more' });
  });

  test.each([
    [{ ending: { status: 'complete', events: [{ kind: 'verification_failed' }] } }, /without verification_passed/],
    [{ ending: { status: 'complete', mode: 'arrangement', events: ['verification_passed'] } }, /without/],
    [{ ending: { status: 'budget_limited' } }, /budget_limited/],
    [{ protocol: '2025-01-01' }, /KunlunCode speaks protocol 2025-01-01/],
    [{ askOn: 'turn/start' }, /asked for a person/],
    [{ exitOn: 'thread/start' }, /exited with 9/],
  ])('fails the turn on %j', async (settings, summary) => {
    expect(await kunlun(settings).run()).toMatchObject({ ok: false, summary: expect.stringMatching(summary) });
  });

  test('resumes the thread of an interrupted run, and only that', async () => {
    const host = kunlun({ exitOn: 'turn/start' });
    await host.run();
    host.set({});
    expect(await host.run()).toMatchObject({ ok: true });
    await host.run();
    expect(host.methods().filter((method) => /thread\/(start|resume)/.test(method))).toEqual([
      'thread/start',
      'thread/resume',
      'thread/start',
    ]);
  });

  test('starts afresh when KunlunCode has lost the thread', async () => {
    expect(await kunlun({}, 'gone').run()).toMatchObject({ ok: true });
  });
});

test.each([
  ['succeeded', { ok: true }],
  ['failed', { ok: false, stop: false }],
  ['interrupted', { ok: false, stop: true }],
])("the OpenCode 2 worker prompts the user's session, and reports a run that %s", async (outcome, expected) => {
  const host = standIns({ outcome });
  expect(await opencode2Worker(host.dir, 'ses_1')(turn(host))).toMatchObject(expected);
  expect(host.requests()[0].path).toBe('/api/session/ses_1/prompt');
  expect(host.calls()).toEqual([{ name: 'opencode2', prompt: 'Do "it" & $more' }]);
});

test.each([
  ['claude-code', '2.1.9 (Claude Code)', /Claude Code.*2\.1\.9.*too old.*2\.1\.72/],
  ['claude-code', '2.1.100 (Claude Code)', /^fine$/],
  ['codex-cli-tui', 'codex-cli 0.99.0', /Codex CLI.*too old/],
  ['opencode', '2.2.5', /another host surface/],
  ['pi', undefined, /Pi cannot be started: there is no `pi` on PATH/],
])('%s at version %s', async (id, version, message) => {
  const host = standIns({ version });
  const problem = await programProblem(hostOf(id), host.dir, version ? host.env : { PATH: `${host.dir}/none` });
  expect(problem?.message ?? 'fine').toMatch(message);
});
