// `loopx run --ntfy` with the real ntfy server on loopback. The test plays the app: it reads the topic, and presses buttons.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { calls, fresh, homeFile, planFile, run, scripted, until } from '../run/support.js';
import { confined, PLAIN_PATH } from '../sandbox/support.js';
import { program } from './installed.js';

async function ntfyServer({ root }) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const host = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), 'close');
  const config = join(root, 'ntfy.yml');
  const settings = { 'listen-http': host, 'cache-file': join(root, 'ntfy.db'), 'visitor-request-limit-burst': 100_000 };
  writeFileSync(config, JSON.stringify(settings));
  const url = `http://${host}`;
  return {
    url,
    async start() {
      const child = spawn(program('ntfy'), ['serve', '--config', config], { env: { HOME: root }, stdio: 'ignore' });
      onTestFinished(() => void child.kill());
      await until(() => fetch(`${url}/v1/health`).catch(() => false));
    },
  };
}

async function messagesAt(topicUrl) {
  const lines = (await (await fetch(`${topicUrl}/json?poll=1&since=all`)).text()).split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

async function press({ actions }, label, body) {
  const button = actions.find((action) => action.label === label);
  const { method = 'POST', headers } = button;
  expect((await fetch(button.url, { method, headers, body: body ?? button.body })).status).toBe(200);
}

const asks = (question) => `result 'question: "${question}"' 'options: [red, blue]'`;

test('a question reaches the phone, its button answers, and the work goes on', async () => {
  const { world, repo, code } = fresh({ config: {} });
  const server = await ntfyServer(world);
  const command = scripted(world, {
    a: [asks('Which **colour**, 語?'), `env > "$HOME/env"; ${asks('And the border?')}`, 'echo a > a.txt'],
  });
  const gates = async () => (await repo.ok('gate list')).gates;
  let shown = '';
  const showOnTerminal = (text) => {
    shown += text;
  };

  // The server is down, so the question stays undelivered. It is sent once the server is up.
  const stop = new AbortController();
  const input = { plan: planFile(repo, ['a']), command, ntfy: server.url, until_idle: false };
  const running = run(repo, input, { showOnTerminal, signal: stop.signal });
  await until(async () => (await repo.run('gate list')).gates?.[0]?.delivery.error);
  expect((await gates())[0].delivery).toMatchObject({
    status: 'undelivered',
    error: expect.stringContaining('could not be reached'),
  });
  await server.start();
  await until(async () => (await gates())[0].delivery.status === 'delivered');
  stop.abort();
  const first = await running;
  const [topicUrl] = /http\S+/.exec(shown);
  const topic = topicUrl.split('/').at(-1);
  const [outdated, ...others] = await messagesAt(topicUrl);
  expect([outdated.message, others]).toEqual([expect.stringContaining('Which **colour**, 語?'), []]);
  expect(outdated.actions.map(({ label }) => label)).toEqual(['red', 'blue', 'reject']);

  // A wrong code, and one for words that have been changed, do nothing. The next run remembers the phone.
  await repo.ok(`gate edit ${(await gates())[0].id} --question "Which colour for all?" --as-person`);
  await press(outdated, 'red');
  await press(outdated, 'red', 'red');
  await run(repo, { command });
  await run(repo, { command });
  expect([(await gates())[0].status, calls(world)]).toEqual(['open', ['a']]);

  // A press while no run is up is taken by the next. A second press of that question is not.
  const reworded = (await messagesAt(topicUrl)).at(-1);
  await press(reworded, 'blue');
  await press(reworded, 'red');
  const byVariable = repo.with({ LOOPX_NTFY_URL: topicUrl });
  const done = new AbortController();
  const second = run(byVariable, { command, until_idle: false }, { signal: done.signal });
  const newest = async (words) => (await messagesAt(topicUrl)).findLast(({ message }) => message.includes(words));
  await until(() => newest('And the border?'));
  await press(reworded, 'blue');
  await press(await newest('And the border?'), 'red');
  await until(() => newest('merge'));
  done.abort();
  expect((await gates()).map(({ answer }) => answer)).toMatchObject([
    { choice: 'blue', via: 'phone', by: 'maintainer' },
    { choice: 'red', via: 'phone' },
  ]);

  const logs = readdirSync(join(world.root, '.cache'), { recursive: true }).filter((path) => path.endsWith('.log'));
  expect([logs.length > 0, homeFile(world, 'env')]).toEqual([true, expect.stringContaining('LOOPX_TODO_ID')]);
  const seenByOthers = [
    JSON.stringify([first, await second]),
    code.git('log --all --patch'),
    homeFile(world, 'env'),
    readFileSync(join(repo.dir, '.git/config'), 'utf8'),
    ...logs.map((path) => homeFile(world, `.cache/${path}`)),
  ];
  expect(seenByOthers.filter((text) => text.includes(topic))).toEqual([]);
}, 180_000);

test('an agent cannot choose the phone', async () => {
  const { world, repo } = fresh({ config: {} });
  const input = { plan: planFile(repo, ['a']), command: scripted(world), ntfy: (await ntfyServer(world)).url };
  await expect(run(repo.with({ LOOPX_AGENT_ID: 'one' }), input)).rejects.toMatchObject({ code: 'person_required' });
});

confined(
  'an agent in the sandbox cannot read the topic, even where the config opens the folder around it',
  async () => {
    const { world, repo } = fresh({ config: { sandbox: { read: ['~/.config'] } } });
    const server = await ntfyServer(world);
    await server.start();
    world.home.write({ '.config/open.txt': 'readable' });
    const folder = join(world.root, '.config');
    const script = `n=$(cat ${folder}/git-loopx/phones/* | wc -c); echo "question: $(cat ${folder}/open.txt) $n" > "$LOOPX_RESULT_FILE"`;
    const input = { plan: planFile(repo, ['a']), command: ['sh', '-c', script], ntfy: server.url };
    await run(repo.with({ LOOPX_SANDBOX: 'on', PATH: PLAIN_PATH }), input);
    expect(readdirSync(join(folder, 'git-loopx/phones'))).toHaveLength(1);
    expect((await repo.ok('gate list')).gates).toMatchObject([{ question: 'readable 0' }]);
  },
);
