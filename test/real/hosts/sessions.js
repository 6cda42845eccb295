// A long-lived session of each real host, driven as its own interface drives it.
import { execFile } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { start } from './start.js';

function converse(command, args, options) {
  const child = start(command, args, options);
  const lines = createInterface({ input: child.stdout });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  return { lines, send };
}

async function lineLike(lines, pattern) {
  for (;;) {
    const match = pattern.exec((await once(lines, 'line'))[0]);
    if (match) return match;
  }
}

// Stands where the harness's web page would: it holds one agent, and passes on what the person does.
const DSH_KEYBOARD = `import { createInterface } from 'node:readline';
export const inject = ['agents', 'agentDefaultModel'];
export function apply(ctx) {
  (async () => {
    await ctx.get('loader').await();
    const agentOptions = ctx.agentDefaultModel.currentSelection();
    const { agent } = await ctx.agents.create({ sessionId: 'session-1', meta: { cwd: process.cwd() }, agentOptions });
    for await (const line of createInterface({ input: process.stdin })) {
      const { text } = JSON.parse(line);
      if (!text) agent.cancel({ kind: 'user' });
      else agent.followup({ id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } });
    }
  })();
}`;

export const SESSIONS = {
  async pi(options) {
    const { send } = converse('pi', ['--mode', 'rpc'], options);
    return {
      enter: () => send({ type: 'prompt', message: '/loopx' }),
      type: (message) => send({ type: 'prompt', message, streamingBehavior: 'followUp' }),
      interrupt: () => send({ type: 'abort' }),
      compact: () => send({ type: 'compact' }),
    };
  },

  async opencode(options) {
    const { lines } = converse('opencode', ['serve', '--hostname', '127.0.0.1', '--port', '0'], options);
    const [url] = await lineLike(lines, /http:\/\/127\.0\.0\.1:\d+/);
    const post = (path, body = {}) =>
      fetch(`${url}/session${path}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      });
    const { id } = await (await post('')).json();
    return {
      enter: () => void post(`/${id}/command`, { command: 'loopx', arguments: '' }).catch(() => {}),
      type: (text) => post(`/${id}/prompt_async`, { parts: [{ type: 'text', text }] }),
      interrupt: () => post(`/${id}/abort`),
      compact: () => post(`/${id}/summarize`, { providerID: 'mock', modelID: 'm' }),
    };
  },

  async opencode2(options) {
    const run = async (...args) => (await promisify(execFile)('opencode2', args, options)).stdout;
    const post = async (path, body = {}) =>
      JSON.parse((await run('api', 'post', `/api/session${path}`, '-d', JSON.stringify(body))) || '{}');
    onTestFinished(() => run('service', 'stop'));
    const { id } = (await post('', { location: { directory: options.cwd } })).data;
    return {
      enter: () => post(`/${id}/command`, { name: 'loopx', text: '' }),
      type: (text) => post(`/${id}/prompt`, { text }),
      interrupt: () => post(`/${id}/interrupt`),
    };
  },

  async 'deepseek-harness'(options) {
    const [plugin, patch] = ['keyboard.mjs', 'keyboard.yml'].map((name) => join(options.env.HOME, name));
    writeFileSync(plugin, DSH_KEYBOARD);
    writeFileSync(
      patch,
      JSON.stringify([{ id: 'headless-runner', disabled: true }, { insert: [{ id: 'keyboard', name: plugin }] }]),
    );
    const { send } = converse(
      'dsh',
      ['--profile', 'headless', '--patch', '.dsh/loopx.patch.yml', '--patch', patch, 'unused'],
      options,
    );
    return { enter: () => send({ text: '/loopx' }), type: (text) => send({ text }), interrupt: () => send({}) };
  },
};

/** Codex through its app-server, which is what its terminal interface and its App talk to. */
export async function codexSession(options, person) {
  const { lines, send } = converse('codex', ['app-server'], options);
  const events = new EventEmitter();
  lines.on('line', (line) => {
    const { id, method, result, error } = JSON.parse(line);
    if (method === 'mcpServer/elicitation/request') send({ id, result: person() });
    else events.emit(method ?? `reply ${id}`, result, error);
  });
  let serial = 0;
  async function request(method, params) {
    send({ id: ++serial, method, params });
    const [result, error] = await once(events, `reply ${serial}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  await request('initialize', { clientInfo: { name: 'test', version: '1' }, capabilities: { experimentalApi: true } });
  send({ method: 'initialized' });
  // The person trusts our hook, as /hooks would.
  for (const { key, currentHash } of (await request('hooks/list', { cwds: [options.cwd] })).data[0].hooks) {
    const value = { [key]: { trusted_hash: currentHash } };
    await request('config/value/write', { keyPath: 'hooks.state', value, mergeStrategy: 'upsert' });
  }
  const threadId = (await request('thread/start', { cwd: options.cwd, sandbox: 'workspace-write' })).thread.id;
  return {
    type: (text) => request('turn/start', { threadId, input: [{ type: 'text', text }] }),
    goal: (goal) => request('thread/goal/set', { threadId, ...goal }),
    compact: () => request('thread/compact/start', { threadId }),
    idle: () => once(events, 'turn/completed'),
  };
}
