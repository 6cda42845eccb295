// The scripts that `host install --loop` writes, in a stand-in for each host's plugin interface.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { processesIn } from '../run/support.js';
import { BIN, project } from '../support/world.js';
import { standIns } from './stand-ins.js';

/** Each loads the plugin, and gives the events that its host sends on /loopx, on a stop of the model, on its error, and on an abort. */
const PLUGINS = {
  async opencode(load, cwd, prompt) {
    const client = { tui: { showToast() {} }, session: { promptAsync: ({ body }) => prompt(body.parts[0].text) } };
    const hooks = await (await load('.opencode/plugins/loopx.js')).Loopx({ client, directory: cwd });
    const emit = (type, more) => hooks.event({ event: { type, properties: { sessionID: 's', ...more } } });
    return {
      enter: () => hooks['command.execute.before']({ command: 'loopx', sessionID: 's' }),
      idle: () => emit('session.idle'),
      fail: (message) => emit('session.error', { error: { name: 'APIError', data: { message } } }),
      abort: () => emit('session.error', { error: { name: 'MessageAbortedError' } }),
    };
  },
  async pi(load, cwd, prompt) {
    const on = {};
    const ctx = { cwd, hasUI: true, ui: { notify() {} }, sessionManager: { getSessionId: () => 's' } };
    const api = { on: (name, handler) => Object.assign(on, { [name]: handler }), sendUserMessage: prompt };
    (await load('.pi/extensions/loopx.js')).default(api);
    return {
      enter: () => on.input({ text: '/loopx go' }, ctx),
      idle: () => on.agent_settled({ aborted: false }, ctx),
      fail: (errorMessage) => on.agent_end({ messages: [{ stopReason: 'error', errorMessage, content: [] }] }),
      abort: () => on.agent_settled({ aborted: true }, ctx),
    };
  },
  async 'deepseek-harness'(load, cwd, prompt) {
    const on = {};
    const agent = { id: 's', session: { header: { cwd } }, followup: ({ content }) => prompt(content[0].text) };
    (await load('.dsh/loopx.mjs')).apply({ on: (name, handler) => Object.assign(on, { [name]: handler }) });
    const emit = (type, data) => on['session/event'](agent, { type, data });
    let failure;
    const end = (kind) => {
      emit('turn/end', { reason: failure ?? { kind } });
      failure = undefined;
      on['agent/status']({ agent, status: 'idle' });
    };
    return {
      enter: () => emit('user/message', { source: { kind: 'user' }, content: [{ text: '/loopx' }] }),
      idle: () => end('completed'),
      fail(message) {
        failure = { kind: 'error', error: { message } };
      },
      abort: () => end('aborted'),
    };
  },
};

/** A Goal with the Todos a and b, and a chat on that host in which the agent has joined. */
async function chatOn(id) {
  const todos = ['a', 'b'].map((name) => ({ id: name, title: name }));
  const host = standIns();
  symlinkSync(BIN, join(host.dir, 'git-loopx'));
  const repo = (await project({ plan: { goal: { id: 'ship', objective: 'Ship' }, todos } })).repo.with(host.env);
  await repo.ok(`host install ${id} --loop`);
  repo.commit({});
  await repo.ok(`start-goal --host-surface ${id} --agent-id mine --thread-id s`);

  // A plugin starts loopx in its host's environment, which here is this process's.
  for (const name of Object.keys({ ...process.env, ...repo.env })) vi.stubEnv(name, repo.env[name]);
  vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  const prompts = [];
  const load = (path) => import(pathToFileURL(join(repo.dir, path)).href);
  const session = await PLUGINS[id](load, repo.dir, (text) => prompts.push(/work on (\w)/.exec(text)[1]));
  return { repo, session, prompts };
}

const eventually = (look) => expect.poll(look, { timeout: 60_000, interval: 200 });

test.skipIf(process.platform === 'win32').each(Object.keys(PLUGINS))(
  'the plugin for %s goes on after /loopx, until an abort',
  async (id) => {
    const { repo, session, prompts } = await chatOn(id);
    session.enter();
    session.idle();
    await eventually(() => prompts).toEqual(['a']);
    repo.write({ work: '' });
    session.idle();
    await eventually(() => prompts).toEqual(['a', 'b']);
    session.abort();
    session.idle();
    await eventually(async () => (await repo.ok('agent list')).agents[0].activity).toBe('idle');
    await eventually(
      async () => (await repo.run('turn run-once --agent-id mine -- agent')).error?.code,
    ).toBeUndefined();
    expect(prompts).toEqual(['a', 'b']);
    expect((await repo.states()).a).toBe('done');
  },
);

test.skipIf(process.platform === 'win32').each(Object.keys(PLUGINS))(
  'the plugin for %s passes on a usage limit, and the loop waits',
  async (id) => {
    const { repo, session, prompts } = await chatOn(id);
    session.enter();
    session.idle();
    await eventually(() => prompts).toEqual(['a']);
    session.fail('You exceeded your current quota. Try again in 3 hours.');
    session.idle();
    await eventually(async () => (await repo.text('status')).out).toContain('usage limit');
    session.abort();
    await eventually(() => processesIn({ root: repo.env.HOME })).toEqual([]);
    expect(prompts).toEqual(['a']);
  },
);
