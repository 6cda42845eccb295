import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parseConfig } from '../../src/app/config/parse.ts';
import { soakTest } from '../support/soak.js';
import { setUp } from './support.js';

const example = (name) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));

soakTest('the short week closes its Goal', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [example('week.mjs')]);
  expect(stdout).toMatch(
    /format: check test failed.*merges format.*reminder 3.*hour 29 .* answers Gate name.*merges errors/s,
  );
  expect(stdout).toContain('The Goal is closed. The agent ran 3 times, and 2 turns were spent.');
});

test('the chat notifier delivers only when the webhook accepts', async () => {
  const posted = [];
  const server = createServer(async (request, response) => {
    response.writeHead(posted.push(await json(request)) === 1 ? 503 : 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const { chat } = parseConfig(readFileSync(example('notifiers/config.yaml'), 'utf8')).config.notify;
  const files = { '.loopx/chat.mjs': readFileSync(example('notifiers/chat.mjs')) };
  const made = await setUp({ config: { notify: { chat } }, files });
  const repo = made.repo.with({ CHAT_WEBHOOK_URL: `http://127.0.0.1:${server.address().port}/hook` });
  await repo.ok('gate open "Tell <!channel>?" --id g --blocks a');
  expect((await repo.ok('gate show g')).gate.delivery.error).toContain('the webhook answered 503');
  await repo.ok('monitor poll');
  expect((await repo.ok('gate show g')).gate.delivery.status).toBe('delivered');
  expect(posted[1].text).toContain('Tell &lt;!channel&gt;?');
});
