import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failure, small, tip, titles } from '../store/support.js';
import { soakTest } from '../support/soak.js';
import { world as emptyWorld, REFTABLE } from '../support/world.js';
import { serve } from './http-remote.js';

async function overHttp() {
  const { world, repo } = await small({ remote: true });
  const server = await serve(world);
  repo.git('remote set-url origin', server.url);
  return { world, repo, ...server, before: tip(world.remote), hasty: repo.with({ LOOPX_GIT_TIMEOUT: '2s' }) };
}

const drop = ({ response }) => response.destroy();
const hang = () => undefined;
const status =
  (code) =>
  ({ response }) =>
    response.writeHead(code, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
const afterLanding = (then) => async (exchange) => {
  await exchange.backend();
  await then(exchange);
};

test('a read is one listing of refs, and an uncontested write one push', async () => {
  const { world, repo, steps } = await overHttp();
  await repo.ok('status');
  expect(steps.splice(0)).toEqual(['list', 'fetch']);
  expect((await repo.ok('todo add Second')).revision).toBe(tip(world.remote));
  expect(steps).toEqual(['offer', 'push']);
});

test.each([
  ['a dropped connection', afterLanding(drop)],
  ['a hang', afterLanding(hang)],
  ['a 502', afterLanding(status(502))],
  ['a proxy that sends the push twice', afterLanding(({ pass }) => pass())],
])('after the ref moved, %s is read back as success', async (name, fault) => {
  const { world, repo, hasty, on } = await overHttp();
  on.push = fault;
  expect((await (name === 'a hang' ? hasty : repo).ok('todo add Once')).revision).toBe(tip(world.remote));
  expect(await titles(repo)).toEqual(['First', 'Once']);
});

test('a lost reply is read back even when another write came on top', async () => {
  const { world, repo, on } = await overHttp();
  // Git resends a request whose connection drops, so the rival writes only the first time.
  on.push = afterLanding(async (exchange) => {
    on.push = drop;
    await world.clone().ok('todo add Later');
    drop(exchange);
  });
  await repo.ok('todo add Once');
  expect(await titles(repo)).toEqual(['First', 'Later', 'Once']);
});

test('a dropped push that another write overtook can never land, and is made again', async () => {
  const { world, repo, on } = await overHttp();
  let late;
  on.push = async (exchange) => {
    [late, on.push] = [exchange.backend, undefined];
    await world.clone().ok('todo add Sooner');
    drop(exchange);
  };
  await repo.ok('todo add Once');
  await late();
  expect(await titles(repo)).toEqual(['First', 'Once', 'Sooner']);
});

test.each([
  ['is dropped and never lands', drop, false],
  ['hangs and lands later', hang, true],
])('a push that %s has an unknown outcome, and its repeat takes effect once', async (_, fault, lands) => {
  const { world, repo, hasty, on, before } = await overHttp();
  let late;
  on.push = (exchange) => {
    late = exchange.backend;
    fault(exchange);
  };
  const result = await (lands ? hasty : repo).run('todo add Once');
  expect(result).toMatchObject(failure(5, 'outcome_unknown'));
  expect(result.error.next).toEqual([`loopx --json todo add Once --op-id ${result.error.op_id}`]);
  expect(tip(world.remote)).toBe(before);
  on.push = undefined;
  if (lands) await late();
  expect(await repo.ok(`todo add Once --op-id ${result.error.op_id}`)).toMatchObject({ changed: !lands });
  expect(await titles(repo)).toEqual(['First', 'Once']);
});

test('a landed push that cannot be read back is unknown, never "nothing was written"', async () => {
  const { repo, on } = await overHttp();
  Object.assign(on, { push: afterLanding(drop), list: drop });
  expect(await repo.run('todo add Once --op-id job')).toMatchObject(failure(5, 'outcome_unknown'));
  on.list = undefined;
  expect(await repo.ok('todo add Once --op-id job')).toMatchObject({ changed: false });
});

test('init with an unknown outcome says to run it again', async () => {
  const world = emptyWorld();
  world.repo('remote.git', '--bare');
  const [repo, { on, url }] = [world.repo(), await serve(world)];
  repo.commit({ 'README.md': 'A project\n' });
  repo.git('push -q ../remote.git HEAD');
  repo.git('remote add origin', url);
  on.push = drop;
  const { exit, error } = await repo.run('init --public');
  expect([exit, error.next]).toEqual([5, ['loopx init --public']]);
  on.push = undefined;
  expect(await repo.ok('init --public')).toMatchObject({ result: 'created' });
});

soakTest('a server that hangs, drops or is gone before anything is sent is exit 4', async () => {
  const { world, repo, hasty, on, close, before } = await overHttp();
  Object.assign(on, { list: hang, offer: hang });
  expect(await hasty.run('todo add Second')).toMatchObject(failure(4, 'remote_unreachable', /did not answer in time/));
  Object.assign(on, { list: drop, offer: drop });
  expect(await repo.run('todo add Second')).toMatchObject(failure(4, 'remote_unreachable'));
  close();
  expect(await repo.run('status')).toMatchObject(failure(4, 'remote_unreachable', /connect/));
  expect(await titles(repo, '--offline')).toEqual(['First']);
  expect(tip(world.remote)).toBe(before);
});

test('401 and 403 are exit 4 with the cause, at either step of a push, and reads go on', async () => {
  const { world, repo, on, before } = await overHttp();
  for (const step of ['offer', 'push']) {
    for (const [code, cause] of [
      [401, /Username|Authentication/],
      [403, /403/],
    ]) {
      on[step] = status(code);
      expect(await repo.run('todo add Second'), `${code} at ${step}`).toMatchObject(failure(4, 'push_refused', cause));
    }
    on[step] = undefined;
  }
  expect(await titles(repo)).toEqual(['First']);
  expect(tip(world.remote)).toBe(before);
});

test("git's credentials are used, and never shown", async () => {
  const { repo, on, url } = await overHttp();
  const expected = `Basic ${btoa('maintainer:right-password')}`;
  for (const step of ['list', 'fetch', 'offer', 'push'])
    on[step] = (exchange) =>
      exchange.request.headers.authorization === expected ? exchange.pass() : status(401)(exchange);
  repo.git('remote set-url origin', url.replace('//', '//maintainer:wrong-password@'));
  for (const line of ['status', 'todo add Second']) {
    const { exit, err } = await repo.text(line);
    expect([exit, err]).toEqual([4, expect.stringContaining('Authentication failed')]);
    expect(err).not.toContain('wrong-password');
  }
  repo.git('remote set-url origin', url.replace('//', '//maintainer:right-password@'));
  await repo.ok('todo add Second');
});

test("a protected branch is exit 4 in the server's words, after one push", async () => {
  const { world, repo, steps, before } = await overHttp();
  writeFileSync(join(world.remote.dir, 'hooks', 'update'), '#!/bin/sh\necho "Protected branch" >&2\nexit 1\n', {
    mode: 0o755,
  });
  expect(await repo.run('todo add Second')).toMatchObject(failure(4, 'push_refused', /Protected branch/));
  expect(steps.filter((step) => step === 'push')).toHaveLength(1);
  expect((await repo.ok('status --offline')).revision).toBe(before);
});

test('a file that a server names as a lock is not ours to remove', async () => {
  const { world, repo } = await overHttp();
  const lock = join(world.remote.dir, REFTABLE ? 'reftable/tables.list.lock' : 'refs/heads/loopx/state.lock');
  writeFileSync(lock, '');
  utimesSync(lock, 1, 1);
  expect(await repo.run('todo add Second')).toMatchObject(failure(4, 'push_refused', /state\.lock|lock references/));
  expect(existsSync(lock)).toBe(true);
});
