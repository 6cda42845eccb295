import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { passOf } from '../../src/board/pass.ts';
import { project } from '../support/world.js';
import { formOf, served } from './served.js';

const secretOf = ({ url }) => new URL(url).pathname.split('/')[1];

test('nothing can be read or done without the secret, or a pass for this start', async () => {
  const { repo } = await project();
  const board = await served(repo);
  const status = async (path, headers) => (await board.ask(path, { headers })).status;
  for (const path of ['/', '/view', '/lines', '/log', '/ending', `/${'0'.repeat(32)}/`, `/view?${secretOf(board)}`])
    expect(await status(path)).toBe(403);
  const body = String(new URLSearchParams({ ...formOf(await board.view(), 'answer'), choice: 'code' }));
  const withKey = { origin: new URL(board.url).origin, authorization: `Bearer ${board.key}` };
  expect((await board.ask('/act', { method: 'POST', headers: withKey, body })).status).toBe(403);

  const { headers } = await board.ask('/view');
  const pass = async (side, start) => ({ 'loopx-pass': await passOf(side, start, secretOf(board)) });
  expect(headers['loopx-pass']).toBeUndefined();
  expect(await status('/view', await pass('page', 'an earlier start'))).toBe(403);
  const answer = await board.ask('/view', { headers: await pass('page', headers['loopx-start']) });
  expect(answer).toMatchObject({ status: 200, headers: await pass('board', headers['loopx-start']) });
});

test('a clone keeps its address, until another program is found on its port', async () => {
  const { repo, world } = await project();
  const first = await served(repo);
  const beside = await served(repo);
  expect([first.warning, beside.warning]).toEqual([undefined, expect.stringContaining('another board')]);
  expect(secretOf(beside)).not.toBe(secretOf(first));
  await Promise.all([first.close(), beside.close()]);
  const second = await served(repo);
  expect([second.url, second.key === first.key]).toEqual([first.url, false]);
  await second.close();

  const other = createServer().listen(new URL(first.url).port, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const moved = await served(repo);
  expect(moved.warning).toContain('Another program has taken port');
  expect((await moved.ask(`/${secretOf(first)}/`)).status).toBe(403);
  await moved.close();
  expect((await served(repo)).url).toBe(moved.url);
  const folder = join(world.root, '.config/git-loopx/boards');
  const [file] = readdirSync(folder).sort();
  if (process.platform !== 'win32') expect(statSync(join(folder, file)).mode & 0o777).toBe(0o600);
});
