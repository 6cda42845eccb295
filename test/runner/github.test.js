import { expect, onTestFinished, test } from 'vitest';
import { startGitHub } from '../github/stand-in/index.ts';
import { soakTest } from '../support/soak.js';
import { once, PAGER, pages, setUp, writer } from './support.js';

async function onGitHub(options) {
  const made = await setUp({ remote: true, ...options });
  const github = await startGitHub({ remote: made.world.remote.dir });
  onTestFinished(() => github.stop());
  return { ...made, github, lane: made.lane.with(github.env('writer')) };
}

const PAIRED = { config: { before_turn: { use: 'git' }, publish: { use: 'git' } }, goal: { done_when: 'merged' } };

test('the pull request is opened once through an outage, linked, and read back as an effect', async () => {
  const todos = [{ id: 'a', title: 'First', issue: 11, effects: ['pr_open:loopx/work/ship/a'] }];
  const { github, lane } = await onGitHub({ ...PAIRED, todos });
  const edit = writer(lane);
  const agent = async (turn) => ({ ...(await edit(turn)), summary: 'Ask @everyone. Fixes #7' });
  github.faults.push({ on: /POST .*pulls/, status: 502 }, { on: /POST .*pulls/, status: 502, after: true });
  await expect(once(lane, { agent })).rejects.toMatchObject({ exit: 4, facts: { kept: true } });
  expect(await once(lane, { agent })).toMatchObject({ outcome: 'in_review', todo: { pr: 1 } });
  expect([edit.calls.length, github.threads.length]).toEqual([1, 1]);
  expect(github.notified(github.thread(1))).toEqual([]);
  expect(github.thread(1).body.match(/(closes|fixes) #\d+/gi)).toEqual(['Closes #11']);
  expect((await lane.ok('effect list')).effects).toMatchObject([{ status: 'confirmed' }]);
});

soakTest(
  'only the last of the pull requests that a runner opens asks for a sync, since GitHub starts one for each',
  async () => {
    const todos = [...['a', 'b'].map((id) => ({ id, title: id })), { id: 'c', title: 'c', depends_on: ['a', 'b'] }];
    const { github, lane } = await onGitHub({ ...PAIRED, todos });
    await lane.ok('github setup --notify maintainer --uses example/git-loopx@v1');
    lane.push({}, 'Add the workflow');
    const dispatchesAfterTurn = async () => (await once(lane, { agent: writer(lane) })) && github.dispatches.length;
    expect([await dispatchesAfterTurn(), await dispatchesAfterTurn()]).toEqual([0, 1]);
  },
);

test('where no pull request can be opened, the branch itself goes to review', async () => {
  const config = { ...PAIRED.config, notify: { phone: PAGER } };
  const { world, github, lane } = await onGitHub({ ...PAIRED, config });
  const notices = [];
  const options = { agent: writer(lane), on_event: ({ text }) => notices.push(text) };
  expect(await once(lane.with(github.env('writer', ['pull_requests=read'])), options)).toMatchObject({ spent: 1 });
  expect(notices).toContainEqual(expect.stringContaining('gh pr create --head loopx/work/ship/a'));
  expect(pages(world)).toMatchObject([{ kind: 'review', id: 'a' }]);
});

test('Conditions on a pull request are polled, and one that closes unmerged asks', async () => {
  const waits = { a: 'pr_open:topic', b: 'ci_passed:1', c: 'pr_merged:1', d: 'pr_merged:2' };
  const todos = Object.entries(waits).map(([id, defer_until]) => ({ id, title: id, defer_until }));
  const { world, github, lane } = await onGitHub({ todos });
  const other = world.clone();
  for (const branch of ['topic', 'dead-end']) {
    other.git('switch -q -c', [branch, 'origin/main']);
    other.push({ [branch]: '' });
    github.openPull({ branch });
  }
  const ready = async () => (await lane.ok('monitor poll')) && (await lane.ok('todo list --state ready')).todos.length;
  expect(await ready()).toBe(1);
  expect(await lane.ok('monitor poll')).toMatchObject({ changed: false });
  github.check(1, 'test', 'success');
  expect(await ready()).toBe(2);
  github.merge(1);
  github.close(2);
  expect(await ready()).toBe(3);
  expect((await lane.ok('gate list')).gates).toMatchObject([{ blocks: ['d'], options: ['wait', 'drop'] }]);
});
