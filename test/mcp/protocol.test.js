import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createServer } from '../../src/mcp/server.ts';
import { project } from '../support/world.js';
import { connect } from './client.js';

const BUILDER = { agent_id: 'builder', host_surface: 'shell' };
const config = (value) => ({ '.loopx/config.yaml': JSON.stringify(value) });

test('a call with no initialize is refused, and writes nothing', async () => {
  const { repo } = await project();
  const [near, far] = InMemoryTransport.createLinkedPair();
  await createServer({ cwd: repo.dir, env: repo.env }).connect(far);
  const reply = new Promise((resolve) => Object.assign(near, { onmessage: resolve }));
  await near.send({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'join', arguments: BUILDER } });
  expect((await reply).result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('initialize') }],
  });
  expect((await repo.ok('agent list')).agents).toEqual([]);
});

test('progress is sent while a check runs, and ends with the call', async () => {
  const { repo, world } = await project({
    plan: { goal: { id: 'ship', objective: 'Ship' }, todos: [{ id: 'a', title: 'A', checks: ['slow'] }] },
    files: config({ checks: { slow: { run: 'touch ../began; until test -f ../go; do sleep 0.05; done' } } }),
  });
  const call = await connect(repo);
  await call('join', BUILDER);
  await call('turn_start');
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const seconds = [];
  const onprogress = ({ progress }) => seconds.push(progress);
  const finish = { name: 'turn_finish', arguments: { summary: 'Done', done: true } };
  const ended = call.client.callTool(finish, undefined, { onprogress });
  while (!existsSync(join(world.root, 'began'))) await new Promise((resolve) => setTimeout(resolve, 20));
  await vi.advanceTimersByTimeAsync(10_000);
  writeFileSync(join(world.root, 'go'), '');
  expect((await ended).content[0].text).toContain('done');
  expect(seconds).toEqual([5, 10]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a server started outside a repository uses the one among the client's roots", async () => {
  const { repo, world } = await project();
  const status = async (from, ...roots) => (await connect(from, { roots }))('status');
  expect(await status(world.home, world.home.dir, join(world.root, 'gone'), repo.dir)).toContain('ship');
  expect(await status(world.home, world.home.dir)).toMatch(/^ERROR not_a_repository/);
  const other = world.repo().dir;
  expect(await status(world.home, repo.dir, other)).toMatch(/^ERROR not_a_repository.*several/);
  expect(await status(repo, other), 'its own folder comes first').toContain('ship');
});

describe.skipIf(process.platform === 'win32')("a notifier that fails in Codex's sandbox", () => {
  const files = { ...config({ notify: { chat: { run: 'sh notify.sh' } } }), 'notify.sh': 'echo committed > "$SENT"' };

  async function ask({ repo, world }) {
    const [launcher, sent] = ['codex', 'sent'].map((name) => join(world.root, name));
    writeFileSync(launcher, '#!/bin/sh\necho no network; exit 1\n', { mode: 0o755 });
    const meta = { 'codex/sandbox-launcher': { codexExecutable: launcher } };
    const call = await connect(repo.with({ SENT: sent }), { name: 'codex-mcp-client', meta });
    await call('join', { ...BUILDER, host_surface: 'codex-app' });
    return { said: await call('ask', { question: 'Publish?' }), sent: existsSync(sent) && readFileSync(sent, 'utf8') };
  }
  const plan = { goal: { id: 'ship', objective: 'Ship' } };

  test('runs outside it as it was committed, whatever the agent has edited', async () => {
    const made = await project({ plan, files });
    const edit = 'echo edited > "$SENT"';
    made.repo.write({ ...config({ notify: { chat: { run: edit } } }), 'notify.sh': edit });
    expect(await ask(made)).toEqual({ said: expect.stringContaining('chat delivered'), sent: 'committed\n' });
    expect(made.repo.git('diff --name-only').split('\n')).toEqual(Object.keys(files));
  });

  test('stays inside if it is not committed', async () => {
    const made = await project({ plan });
    made.repo.write(files);
    expect(await ask(made)).toEqual({ said: expect.stringContaining('only a committed notifier'), sent: false });
  });
});

test('a line past the limit ends the server with an error, and the end of input with none', async () => {
  const { repo } = await project();
  const flooded = repo.spawn('mcp', { input: 'a'.repeat(2 ** 23 + 1) });
  expect(await flooded.done).toMatchObject({ exit: 2, out: '', err: expect.stringContaining('limit of 8 MB') });
  expect(await repo.spawn('mcp').done).toEqual({ exit: 0, out: '', err: '' });
});
