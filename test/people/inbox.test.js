import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { status } from '../../src/index.ts';
import { givenExample } from '../support/rules.js';
import { project } from '../support/world.js';
import { story } from './story.js';

/** Git's own upload-pack behind HTTP. `/private/…` wants the token, `/silent` never answers, and the rest is 404. */
async function forge(repos, token) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    const [, locked, name, verb] = /^(\/private)?\/(\w+)\/(info|git)/.exec(request.url) ?? [];
    const given = Buffer.from(request.headers.authorization?.slice(6) ?? '', 'base64').toString();
    if (name === 'silent') return;
    if (!repos[name]) return response.writeHead(404).end();
    if (locked && !given.endsWith(`:${token}`)) return response.writeHead(401).end();
    const asks = verb === 'info';
    response.setHeader('content-type', `application/x-git-upload-pack-${asks ? 'advertisement' : 'result'}`);
    if (asks) response.write('001e# service=git-upload-pack\n0000');
    const git = spawn(
      'git',
      ['upload-pack', '--stateless-rpc', ...(asks ? ['--advertise-refs'] : []), repos[name].dir],
      { env: repos[name].env },
    );
    request.pipe(git.stdin.on('error', () => undefined));
    git.stdout.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

test('the inbox lists what waits for one login or role, oldest first', async () => {
  const goal = givenExample();
  goal.wait('2h');
  goal.withGate('licence', { blocks: ['a'], authority: ['@Release-Bot'] });
  goal.withGate('key', { kind: 'user_action', authority: ['admin'] });
  const statusFor = (...logins) => goal.person.call(status, { for: logins });
  const ids = async (...logins) => (await statusFor(...logins)).inbox.map(({ id }) => id);
  expect(await ids('maintainer')).toEqual(['g']);
  expect(await ids('admin')).toEqual(['g', 'key']);
  expect(await ids('release-bot', 'MAINTAINER')).toEqual(['g', 'licence']);
  expect(await statusFor('@release-bot')).toMatchObject({ for_roles: 2, goals: [{ waiting_on: [{ id: 'licence' }] }] });
});

test('status --for prints the inbox, with the commands that answer', async () => {
  const { repo, world } = await project();
  world.advance({ hours: 2 });
  await repo.ok('gate open "Rotate the key" --id key --kind user_action --authority admin');
  expect((await repo.ok('status --for nobody --for admin')).inbox).toHaveLength(2);
  expect((await repo.text('status --for maintainer')).out).toMatch(
    /\(2h\), undelivered\n {2}Gate g: What should.*\n {2}Holds up c\n {2}loopx gate answer g error_code/,
  );
  expect((await repo.text('status --for nobody')).out).toMatch(/^Nothing waits for nobody\.\n\n2 more for a role/);
});

test('a login that is told about questions has those for roles, and a broken Goal is in the inbox too', async () => {
  const { repo, world } = await project({ remote: true });
  world.byHand({ 'loopx.yaml': 'format: 3\ngithub:\n  notify: [on-call]\n', 'goals/broken/goal.yaml': 'id: [' });
  const { inbox } = await repo.ok('status --for on-call');
  expect(inbox.map(({ goal_id }) => goal_id).sort()).toEqual(['broken', 'ship']);
});

test('--repo gives what a clone gives, with no repository here and no git program', async () => {
  const { repo, world } = await story();
  const { url } = await forge({ one: repo });
  const [cloned, uncloned] = [
    await repo.ok('status'),
    await world.home.with({ PATH: '' }).ok(`status --repo ${url}/one`),
  ];
  expect(uncloned.revision).toBe(cloned.revision);
  expect(uncloned.goals).toEqual(cloned.goals.map((goal) => ({ ...goal, repo: `${url}/one` })));
});

test('repositories that cannot be read are reported, and hide no other', async () => {
  const [{ repo, world }, other] = [await project(), await project()];
  const bare = world.repo();
  bare.commit({});
  const { url } = await forge({ one: repo, two: other.repo, bare });
  const flags = ['two', 'gone', 'bare', 'one'].map((name) => `--repo ${url}/${name}`).join(' ');
  const here = world.home;
  const { inbox, repos } = await here.ok(`status --for maintainer ${flags} --repo git@example.com:a/b`);
  expect(inbox.map((ask) => ask.repo)).toEqual([`${url}/one`, `${url}/two`]);
  expect(repos.map(({ error }) => error?.message)).toEqual([
    undefined,
    expect.stringContaining('HTTP 404'),
    'It has no loopx/state branch.',
    undefined,
    expect.stringContaining('https://'),
  ]);
  expect((await here.text(`status --repo ${url}/one --repo ${url}/gone`)).out).toMatch(
    /Implement formatter[\s\S]*gone: It could not be read/,
  );
  expect(await here.run(`status --repo ${url}/gone`)).toMatchObject({ exit: 4, ok: false });
  const silent = await here.with({ LOOPX_GIT_TIMEOUT: '1s' }).run(`status --repo ${url}/silent`);
  expect(silent.error.message).toContain('no answer within 1s');
});

test('a token goes only to its own server, and no credential is shown', async () => {
  const { repo, world } = await project();
  const { url, seen } = await forge({ one: repo }, 'sesame');
  const line = `status --repo ${url}/private/one`;
  expect((await world.home.with({ GITHUB_TOKEN: 'sesame' }).run(line)).error.message).toContain('HTTP 401');
  expect(seen.filter(Boolean)).toEqual([]);
  await world.home.with({ GITHUB_TOKEN: 'sesame', GITHUB_SERVER_URL: url }).ok(line);
  expect((await world.home.with({ GITHUB_TOKEN: 'wrong', GITHUB_SERVER_URL: url }).run(line)).error.message).toContain(
    'HTTP 401',
  );
  const inAddress = await world.home.ok(line.replace('//', '//user:sesame@'));
  expect(JSON.stringify(inAddress)).not.toContain('sesame');
});

test('--at shows a past revision or time with the clock of that moment', async () => {
  const { repo } = await story();
  const started = (await repo.ok('log')).entries.findLast(({ command }) => command === 'turn start');
  const states = async (at) => (await repo.ok(`status --at ${at}`)).goals[0];
  expect((await states(started.revision.slice(0, 8))).todos[0]).toMatchObject({ id: 'a', state: 'claimed' });
  expect(await states('2027-01-08T12:00Z')).toMatchObject({ status: 'paused', counts: { done: 1 } });
  expect(await states('5h')).toMatchObject({ status: 'paused' });
  expect((await repo.ok('status')).goals[0].counts.done).toBe(2);
  for (const at of ['HEAD', 'nonsense', '2020-01-01', '--all'])
    expect(await repo.run(`status --at=${at}`)).toMatchObject({ exit: 2, error: { code: 'unknown_revision' } });
});
