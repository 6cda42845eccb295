import { expect, it } from 'vitest';
import { soakTest } from '../support/soak.js';
import { busy } from './busy.js';
import { asked, BOT, scene, writes } from './scene.js';

// test/real/github-kill.test.js kills a process at every request. These are the two cuts that could repeat something.
it.each([
  ['between the commits of its commands and their replies', /^POST .*1\/comments$/],
  ['between opening an issue and asking there', /^POST .*2\/comments$/],
])('a sync that is cut off %s is finished by the next', async (_when, fatal) => {
  const { github, bot, sync, expectSettled } = await busy();
  let cut = false;
  github.before = ({ method, path }) => {
    cut ||= fatal.test(`${method} ${path}`);
    return !cut;
  };
  expect(await bot.run('github sync')).toMatchObject({ exit: 4, error: { code: 'github_unreachable' } });
  github.before = undefined;
  await sync();
  expectSettled();
});

soakTest('three syncs at once post each thing once, though no list shows what the others have posted', async () => {
  const { world, github, sync, expectSettled } = await busy();
  const others = [world.clone(), world.clone()].map((clone) => clone.with(github.env()));
  github.lag();
  const requests = await github.during(() => Promise.all([sync(), ...others.map((clone) => clone.ok('github sync'))]));
  expect(requests.filter(({ method }) => method === 'DELETE')).toEqual([]);
  expectSettled();
});

/** Holds the next request whose path matches, until `work` is done. */
function overtake(github, path, work) {
  github.before = (request) => {
    if (!path.test(request.path)) return;
    github.before = undefined;
    return work();
  };
}

it('a slow sync does not ask again what another has meanwhile taken the answer to', async () => {
  const { world, github, pr, sync, keyed } = await asked();
  overtake(github, /pulls\/1$/, async () => {
    github.comment(pr, 'maintainer', '/loopx answer code');
    await world.clone().with(github.env()).ok('github sync');
  });
  await sync();
  expect(keyed('ask')).toHaveLength(1);
});

it('a question that is opened during a sync goes to its own thread, though the look did not read that', async () => {
  const { repo, github, pr, pull, sync, keyed } = await asked();
  const other = pull('other');
  github.comment(pr, 'writer', '/loopx status');
  overtake(github, /pulls\/1$/, () => repo.ok(`gate open "Late?" --id late --blocks d --pr ${other}`));
  await sync();
  expect([keyed('ask ship gate:late').map(({ thread }) => thread), github.threads.length]).toEqual([[other], 2]);
});

it('the readback does not read a pull request again that has not changed', async () => {
  const { repo, github, sync, keyed } = await asked();
  await repo.ok('gate open "Publish?" --id publish --blocks d');
  const requests = await github.during(sync);
  expect(keyed('ask ship gate:publish')).toHaveLength(1);
  expect(requests.filter(({ path }) => path.endsWith('/check-runs'))).toHaveLength(1);
});

it('a sync looks again when it takes the turn from one that never said what it posted', async () => {
  const { world, github, pr, sync } = await asked();
  github.comment(pr, 'writer', '/loopx status');
  overtake(github, /permission$/, async () => {
    await world.clone().with(github.env()).ok('github sync');
    const lapsed = JSON.stringify({ holder: { id: 'other', machine: 'other', pid: 1, at: 0 }, posts: [] });
    const commit = world.remote.git('commit-tree refs/loopx/posting^{tree} -m', [lapsed]);
    world.remote.git('update-ref refs/loopx/posting', [commit]);
  });
  const posts = writes(await github.during(sync)).filter(({ method }) => method !== 'PATCH');
  expect(posts).toMatchObject([{ method: 'POST' }]);
});

soakTest(
  'where syncs cannot take turns, two at once still take each command once, and leave one of each comment',
  async () => {
    const { world, github, sync, expectSettled } = await busy();
    world.remote.git('config receive.hideRefs refs/loopx');
    // The first create waits for the other sync's, so that both have looked before either has written.
    let release;
    github.before = ({ method }) => {
      if (method !== 'POST') return;
      if (release) return release();
      return new Promise((resolve) => {
        release = resolve;
      });
    };
    const requests = await github.during(() =>
      Promise.all([sync(), world.clone().with(github.env()).ok('github sync')]),
    );
    expect(requests.some(({ method }) => method === 'DELETE')).toBe(true);
    expectSettled();
  },
);

it.each([
  ['after it took effect', true],
  ['before it took effect', false],
])('a 502 on each create, %s, leaves one of each', async (_when, after) => {
  const { github, sync, expectSettled } = await busy();
  for (const on of [/^POST .*issues$/, /^POST .*1\/comments$/, /^POST .*2\/comments$/])
    github.faults.push({ on, status: 502, after });
  const requests = await github.during(sync);
  expect(requests.filter(({ status }) => status === 502)).toHaveLength(3);
  expect(requests.filter(({ method }) => method === 'DELETE')).toEqual([]);
  expectSettled();
});

it('a spent rate limit ends the sync at once, and one failing thread does not stop the rest', async () => {
  const { github, bot, sync, gate, keyed, expectSettled } = await busy();
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '2100000000' };
  github.faults.push({ on: /reviews$/, status: 403, message: 'API rate limit exceeded', headers });
  const limited = await bot.with(github.env('writer')).run('github sync');
  expect(limited).toMatchObject({ exit: 4, error: { code: 'github_rate_limited' } });
  expect(github.requests.at(-1).status).toBe(403);

  github.faults.push({ on: /\/(pulls|issues)\/1\b/, status: 500, times: 999 });
  const partial = await bot.run('github sync');
  expect(partial).toMatchObject({ exit: 4, error: { message: expect.stringContaining('#1: ') } });
  expect((await gate('publish')).delivery.status).toBe('delivered');
  expect([(await gate()).delivery.url, keyed('ask ship gate:g ').length]).toEqual([
    expect.stringContaining('/pull/1#'),
    1,
  ]);
  github.faults.length = 0;
  await sync();
  expectSettled();
});

it('a missing or weak token is named with its cure, and reaches neither the state nor the output', async () => {
  const { world, github, bot, sync, gate } = await scene();
  const missing = await bot.with({ GITHUB_TOKEN: '' }).run('github sync');
  expect(missing).toMatchObject({ exit: 4, error: { code: 'github_token_missing', next: ['gh auth login'] } });
  const broken = await bot.with({ GITHUB_TOKEN: 'two\nlines' }).text('github sync');
  expect([broken.exit, broken.err]).toEqual([4, expect.not.stringContaining('lines')]);

  const weak = github.env(BOT, ['issues=read', 'pull_requests=read']);
  const result = await bot.with({ ...weak, LOOPX_DEBUG: '1' }).text('github sync');
  expect([result.exit, result.err]).toEqual([4, expect.stringContaining('needs issues=write')]);
  expect((await gate()).delivery).toMatchObject({
    status: 'undelivered',
    error: expect.stringContaining('issues=write'),
  });
  await sync();
  expect((await gate()).delivery.error).toBeUndefined();
  expect(result.err + world.remote.git('log -p loopx/state')).not.toContain('stand-in-token');
});

it('an answer among 300 comments is found, and an idle sync then only pages through them', async () => {
  const { github, pr, sync, gate, keyed } = await asked();
  for (let n = 0; n < 300; n++) github.comment(pr, 'maintainer', n === 120 ? '/loopx answer code' : `Chat ${n}`);
  await sync();
  expect([(await gate()).answer.choice, keyed('reply').length]).toEqual(['code', 1]);
  const requests = await github.during(sync);
  expect(writes(requests)).toEqual([]);
  expect(requests.filter(({ path }) => path.endsWith(`${pr}/comments`))).toHaveLength(3);
});
