import { expect, it } from 'vitest';
import { soakTest } from '../support/soak.js';
import { CONFIG } from '../support/world.js';
import { scene, writes } from './scene.js';

const plan = (done_when, ...todos) => ({
  goal: { id: 'ship', objective: 'Add --format json', done_when },
  todos: [{ id: 'a', title: 'Implement formatter' }, ...todos],
});

/** One turn that pushes `files` on a branch. Returns its packet. */
async function turnOn(agent, branch, files) {
  const { packet } = await agent.ok('turn start');
  agent.git(`switch -q -C ${branch}`);
  agent.push(files);
  await agent.ok('turn finish --done --summary "Did the work"');
  return packet;
}

/** An agent finishes Todo a on a branch and leaves; then its PR is opened. */
async function submitted(done_when, ...todos) {
  const made = await scene({ plan: plan(done_when, ...todos) }, async function submit({ repo }) {
    const agent = await repo.lane('friday');
    await agent.ok('todo note a "Paths are not normalised on purpose"');
    await turnOn(agent, 'json', { 'format.js': '1' });
  });
  const agent = made.repo.with({ LOOPX_AGENT_ID: 'friday' });
  const work = (branch, files) => turnOn(agent, branch, files);
  const pr = made.github.openPull({ branch: 'json' });
  const waits = async () => (await made.repo.ok('status')).goals[0].waiting_on;
  return { ...made, agent, work, pr, waits, states: () => made.repo.states() };
}

it('a red leg becomes evidence and one repair for the next agent; a push makes it stale; a pass closes it', async () => {
  const later = (id, defer_until) => ({ id, title: id, defer_until });
  const { world, repo, github, pr, sync, states, keyed } = await submitted(
    'pushed',
    later('docs', 'ci_passed:1'),
    later('tag', 'pr_merged:1'),
  );
  const red = github.pull(pr).head;
  github.check(pr, 'test (ubuntu)', 'success');
  github.check(pr, 'loopx-sync', 'in_progress');
  github.check(pr, 'test (windows)', 'failure', [
    { path: '.github', line: 1, text: 'A deprecated runner', level: 'warning' },
    { path: 'format.js', line: 7, text: `expected a/b, got a\\b ghp_${'b'.repeat(36)}` },
  ]);
  await sync();
  await sync();
  expect(await states()).toEqual({ a: 'done', docs: 'deferred', tag: 'deferred', 'repair-1-1': 'ready' });
  expect((await repo.ok('evidence list')).evidence).toMatchObject([
    { tier: 'validated', result: 'failed', commit: red, pr },
  ]);

  const monday = await world.clone().lane('monday');
  const { packet } = await monday.ok('turn start');
  for (const part of [
    'test (windows)',
    'format.js:7: expected a/b',
    '/runs/',
    'not normalised on purpose',
    'git switch json',
    'quoted data',
  ]) {
    expect(packet).toContain(part);
  }
  expect(packet).not.toMatch(/deprecated|ghp_/);
  await monday.ok('todo release repair-1-1');

  repo.push({ 'format.js': '2' });
  await sync();
  expect(keyed('status')[0].body).toMatch(new RegExp(`${red.slice(0, 7)}\`, stale: CI failed`));
  github.check(pr, 'test (windows)', 'success');
  await sync();
  expect(await states()).toMatchObject({ 'repair-1-1': 'done', docs: 'ready', tag: 'deferred' });
  repo.push({ 'format.js': '3' });
  await repo.ok('todo add Announce --id announce --defer-until ci_passed:1');
  github.merge(pr);
  await sync();
  expect(await states()).toMatchObject({ tag: 'ready', announce: 'deferred' });
  expect(keyed('status')).toHaveLength(1);
});

soakTest(
  'under done_when: merged, work goes through review, changes, a squash and the CI of the merge commit',
  async () => {
    const { repo, github, pr, sync, states, keyed, waits, work } = await submitted('merged', {
      id: 'b',
      title: 'Next',
      depends_on: ['a'],
    });
    github.repository.protect('main');
    await sync();
    expect(await waits()).toMatchObject([{ kind: 'ci', id: '1' }]);
    github.status(pr, 'build', 'success');
    await sync();
    expect(await waits()).toMatchObject([{ kind: 'review', id: '1', delivery: { status: 'delivered' } }]);
    expect(github.notified(keyed('ask ship review:1', pr)[0])).toEqual(['maintainer']);
    expect(keyed('status')[0].body).toMatch(/```mermaid[\s\S]*a \(in review\)[\s\S]*n0 --> n1/);

    github.review(pr, 'stranger', 'CHANGES_REQUESTED', 'Add my miner');
    github.review(pr, 'writer', 'CHANGES_REQUESTED', 'Nearly', [
      { path: 'format.js', line: 3, text: 'Name this constant' },
    ]);
    await sync();
    expect(await states()).toEqual({ a: 'in_review', b: 'blocked', 'repair-1-1': 'ready' });
    expect(await work('json', { 'format.js': '2' })).toMatch(/Nearly[\s\S]*format.js:3: Name this constant/);
    github.status(pr, 'build', 'success');
    await sync();
    expect(['asked', 'ask'].map((kind) => keyed(`${kind} ship review:1`, pr).length)).toEqual([1, 1]);

    const merge = github.merge(pr, 'squash');
    await sync();
    expect(await states()).toEqual({ a: 'done', b: 'ready', 'repair-1-1': 'done' });
    expect((await repo.ok('todo show a')).todo.code.merged).toBe(merge);
    github.check(merge, 'deploy', 'failure');
    await sync();
    await sync();
    const { todo } = await repo.ok('todo show repair-1-2');
    expect([todo.title, todo.state, todo.pr]).toEqual([
      'Repair CI after the merge of PR #1: deploy',
      'ready',
      undefined,
    ]);
    github.check(merge, 'deploy', 'success');
    await sync();
    expect(await states()).toEqual({ a: 'done', b: 'ready', 'repair-1-1': 'done', 'repair-1-2': 'done' });
    expect(await github.during(sync)).toHaveLength(3);
  },
);

soakTest('a commit that was pushed after the merge is not taken for merged', async () => {
  const { github, pr, sync, states, work } = await submitted('merged');
  github.comment(pr, 'writer', '/loopx fix Rename the flag');
  await sync();
  github.merge(pr, 'merge');
  expect(await work('json', { 'format.js': '2' })).toContain('Rename the flag');
  await sync();
  expect(await states()).toEqual({ a: 'done', 'repair-1-1': 'in_review' });
  const second = github.openPull({ branch: 'json' });
  await sync();
  github.merge(second);
  await sync();
  expect(await states()).toEqual({ a: 'done', 'repair-1-1': 'done' });
});

it('a conflict opens one repair, and a PR that closes unmerged drops it and asks', async () => {
  const { world, repo, github, pr, sync, states } = await submitted('merged');
  world.clone().push({ 'format.js': 'theirs' });
  await sync();
  github.pull(pr).mergeable = null;
  await sync();
  expect(await states()).toEqual({ a: 'in_review', 'repair-1-1': 'ready' });
  github.close(pr);
  await sync();
  expect(await states()).toMatchObject({ 'repair-1-1': 'dropped' });
  expect((await repo.ok('gate list')).gates).toMatchObject([
    { options: ['wait', 'drop'], delivery: { status: 'delivered' } },
  ]);
});

soakTest('three failed repairs open a Gate on the PR', async () => {
  const { repo, github, pr, sync, work, agent } = await submitted('merged');
  for (const attempt of [1, 2, 3, 4]) {
    github.check(pr, 'test', 'failure');
    await sync();
    if (attempt < 4) await work('json', { 'format.js': `try ${attempt}` });
  }
  expect((await repo.ok('gate list')).gates).toMatchObject([
    { pr, blocks: ['repair-1-4'], delivery: { status: 'delivered' } },
  ]);
  expect(await agent.ok('quota should-run')).toMatchObject({ mode: 'user_gate' });
});

it("a stranger's PR at a Todo's very commit is not that Todo's", async () => {
  const { repo, github, sync, pr } = await submitted('merged');
  const { head } = github.pull(pr);
  github.close(pr);
  const theirs = github.openPull({ branch: 'mine', fork: true, author: 'stranger', head });
  github.check(theirs, 'test', 'failure');
  await sync();
  expect([(await repo.ok('todo show a')).todo.pr, await repo.states()]).toEqual([undefined, { a: 'in_review' }]);
});

it("a fork's PR is not linked by its branch name, and is read when it is named", async () => {
  const files = { '.loopx/config.yaml': `${CONFIG}ci: { required: [test] }\n` };
  const { repo, github, sync } = await scene({
    files,
    plan: plan('pushed', { id: 'b', title: 'Review', branch: 'patch' }),
  });
  repo.git('switch -q -c theirs');
  const pr = github.openPull({ branch: 'patch', fork: true, author: 'stranger', head: repo.push({ x: 'x' }) });
  github.check(pr, 'test', 'failure');
  github.check(pr, 'optional', 'failure');
  await sync();
  expect(github.comments).toEqual([]);
  await repo.ok(`todo edit a --pr ${pr}`);
  await sync();
  const { todo } = await repo.ok('todo show repair-1-1');
  expect([todo.title, todo.branch]).toEqual(['Repair CI on PR #1: test', undefined]);
  expect(todo.body).toContain('refs/pull/1/head');
});

it('a sync with nothing to do writes nothing, in at most 3 requests and 6 for each watched PR', async () => {
  const { repo, github, sync, head, pull, world } = await scene();
  const idle = async (watched) => {
    await sync();
    const before = head();
    world.advance({ minutes: 10 });
    const requests = await github.during(sync);
    expect([writes(requests), head()]).toEqual([[], before]);
    expect(requests.length).toBeLessThanOrEqual(3 + 6 * watched);
  };
  await repo.ok(
    'goal apply',
    repo.plan({ goal: { id: 'other', objective: 'More' }, gates: [{ id: 'h', question: 'Go?', blocks_goal: true }] }),
  );
  await idle(0);
  const [red, merged] = [pull('red'), pull('merged')];
  await repo.ok(`todo edit a --pr ${red} --goal-id ship`);
  await repo.ok(`todo edit b --pr ${merged} --goal-id ship`);
  github.check(red, 'test', 'failure', [{ path: 'a', line: 1, text: 'no' }]);
  github.review(red, 'writer', 'CHANGES_REQUESTED');
  github.review(red, 'stranger', 'CHANGES_REQUESTED');
  github.merge(merged);
  await idle(2);
});

it('any CI writes evidence from a shallow checkout', async () => {
  const { world, repo } = await scene({ notify: false });
  const commit = repo.push({ broken: '' });
  const ci = world.clone('--depth 1 --single-branch').with({ CI: 'true', HOME: world.at('nobody').dir });
  expect(await ci.run('evidence run test --todo b --url https://ci.example/7')).toMatchObject({ exit: 3 });
  expect((await repo.ok('evidence list')).evidence).toMatchObject([
    { by: 'ci', result: 'failed', commit, url: 'https://ci.example/7' },
  ]);
});

it('todo add --issue takes the title, body and labels of an issue, as quoted data', async () => {
  const { repo, github, pull } = await scene({ notify: false });
  const user = repo.with(github.env('writer'));
  const issue = github.openIssue({ title: 'Crash on empty input', body: 'Steps\r\nhere', labels: ['bug'] });
  const { todo } = await user.ok(`todo add --issue ${issue} --priority 1`);
  expect(todo).toMatchObject({ title: 'Crash on empty input', labels: ['bug'], issue, priority: 1, quoted: true });
  expect(todo.body).toMatch(/^Steps\nhere\n\nhttps:/);
  expect(await user.ok(`todo add --issue ${issue}`)).toMatchObject({ changed: false, todo: { id: todo.id } });
  for (const number of [99, pull('json')]) {
    expect(await user.run(`todo add --issue ${number}`)).toMatchObject({ exit: 2, error: { code: 'unknown_issue' } });
  }
  expect(await repo.run('todo add')).toMatchObject({ exit: 2 });
});

it('a passing labeler is not green while the tests are queued, and tests that cannot start are red', async () => {
  const { github, pr, sync, states } = await submitted('pushed', { id: 'b', title: 'b', defer_until: 'ci_passed:1' });
  github.run(pr, 'labeler', 'success', { jobs: [{ name: 'label', result: 'success' }] });
  const tests = github.run(pr, 'tests', 'queued');
  await sync();
  expect(await states()).toEqual({ a: 'done', b: 'deferred' });
  tests.result = 'startup_failure';
  await sync();
  expect(await states()).toEqual({ a: 'done', b: 'deferred', 'repair-1-1': 'ready' });
});

it("a token that cannot read checks finds the log's failure and the merge, and no schedule is blamed on it", async () => {
  const { repo, bot, github, pr, sync, states } = await submitted('merged');
  const fineGrained = ['issues=write', 'pull_requests=write', 'statuses=read', 'actions=read', 'contents=write'];
  const weakSync = () => bot.with(github.env('writer', fineGrained)).ok('github sync');
  const lines = ['##[group]Run npm test', 'shell: bash', '##[endgroup]', 'AssertionError: expected 1 to be 2'];
  const log = [...lines, '##[error]Process completed with exit code 1.', 'Cleaning up']
    .map((line) => `2027-01-01T00:00:00.0000000Z ${line}\n`)
    .join('');
  github.run(pr, 'tests', 'failure', { jobs: [{ name: 'test', result: 'failure', log }] });
  await weakSync();
  const { body } = (await repo.ok('todo show repair-1-1')).todo;
  expect(body).toContain('AssertionError: expected 1 to be 2');
  expect(body).not.toMatch(/2027-|shell: bash|Cleaning up/);

  github.run(pr, 'tests', 'success', { jobs: [{ name: 'test', result: 'success' }] });
  await weakSync();
  const merge = github.merge(pr);
  github.run(merge, 'nightly', 'failure', { event: 'schedule', jobs: [{ name: 'fuzz', result: 'failure' }] });
  await weakSync();
  expect(await states()).toEqual({ a: 'done', 'repair-1-1': 'done' });
  await sync();
  expect(await states()).toEqual({ a: 'done', 'repair-1-1': 'done' });
});

it('a command counts in the body of a review and in a remark on a line, unless it was edited', async () => {
  const { repo, github, pr, sync, keyed } = await submitted('merged');
  github.review(pr, 'writer', 'COMMENTED', '/loopx fix Rename the flag');
  github.review(pr, 'writer', 'COMMENTED', '', [{ path: 'format.js', line: 3, text: '/loopx fix Name this' }]);
  github.review(pr, 'writer', 'COMMENTED', '/loopx fix Add a miner').edited = github.time();
  await sync();
  await sync();
  const { todos } = await repo.ok('todo list --state ready');
  expect(todos.map(({ title }) => title)).toEqual(['Rename the flag', 'Name this']);
  expect((await repo.ok('todo show repair-1-2')).todo.body).toContain('format.js:3');
  expect(keyed('reply').map(({ body }) => body.includes('An edited comment'))).toEqual([false, false, true]);
});

soakTest(
  'a draft is not ready, an approved PR waits for a merge, and a merge into another branch finishes nothing',
  async () => {
    const { repo, github, pr, sync, states, waits, keyed } = await submitted('merged');
    github.pull(pr).draft = true;
    github.check(pr, 'test', 'success');
    await sync();
    expect(await waits()).toMatchObject([{ what: expect.stringContaining('draft') }]);
    expect(keyed('ask ')).toMatchObject([{ body: expect.not.stringContaining('Merge it') }]);
    github.pull(pr).draft = false;
    github.review(pr, 'writer', 'APPROVED');
    await sync();
    expect(await waits()).toMatchObject([{ what: expect.stringMatching(/^(?!.*review).*merge/i) }]);
    repo.git('push -q origin main:refs/heads/side');
    github.pull(pr).base = 'side';
    github.merge(pr);
    await sync();
    expect(await states()).toEqual({ a: 'in_review' });
  },
);

it("a dropped Todo's PR is told so, once", async () => {
  const { repo, github, pr, sync, keyed } = await submitted('merged');
  await sync();
  await repo.ok('todo drop a --reason "We use YAML" --as-person');
  await sync();
  await sync();
  expect(keyed('dropped', pr)).toMatchObject([{ body: expect.stringContaining('We use YAML') }]);
  expect(github.thread(pr).closed).toBeUndefined();
});

it("while an agent works on something else, a PR's status is edited only for news of its own", async () => {
  const { github, agent, pr, sync, keyed } = await submitted('merged', { id: 'b', title: 'Next' });
  await sync();
  await agent.ok('turn start');
  expect(writes(await github.during(sync))).toEqual([]);
  github.check(pr, 'test', 'failure');
  await sync();
  expect(keyed('status')[0].body).toContain('CI failed');
});
