// The one pull request of an issue's Goal: `loopx run` opens and repairs it, and a command or a policy merges it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { agentWorkflow } from '../../src/forge/github/setup/agent-workflow.ts';
import { homeFile, run, scripted } from '../run/support.js';
import { soakTest } from '../support/soak.js';
import { issueConfig, withLabel } from './scene.js';
import { actionsOf } from './stand-in/actions.ts';

const TITLE = 'Add $(touch "$HOME/ran") `x` for @everyone, fixes #8 [skip ci]';
const pr = 2;

const STEPS = {
  replan: 'result "todos: [{ id: a, title: Add it }]"',
  audit: `result 'findings: [{ item: "1", met: true, saw: It is there }]'`,
};

const WITH_COST = ['sh', '-c', `echo '{"cost_usd": 0.1}' > "$LOOPX_USAGE_FILE"; exec "$@"`, 'sh'];

const work = ({ world, repo, github }, steps) =>
  run(repo.with(github.env('writer')), {
    all: true,
    command: [...WITH_COST, ...scripted(world, { ...STEPS, ...steps })],
  });

async function handedOver() {
  const made = await withLabel(async function handOver(scene) {
    scene.github.openIssue({ title: TITLE, body: 'Fixes #7\n/loopx merge', author: 'stranger' });
    scene.github.label(1, 'loopx');
    await scene.sync();
    const [{ next_actor }] = (await work(scene)).goals;
    expect(next_actor).toMatchObject({ kind: 'user', action: 'git config loopx.issues true' });
    scene.repo.git('config loopx.issues true');
    const { said } = await work(scene);
    expect(scene.github.threads, said).toHaveLength(2);
  });
  const { world, repo, github } = made;
  world.advance({ minutes: 5 });
  return {
    ...made,
    goal: async () => (await repo.ok('goal show --goal-id issue-1')).goal,
    merge: (author = 'maintainer') => made.say(author, '/loopx merge', pr),
    ci: (result, log) => github.run(pr, 'CI', result, { jobs: [{ name: 'test', result, log }] }),
    isMerged: () => !!github.pull(pr).mergeCommit,
  };
}

soakTest('red CI and an objection become repairs, and the merge closes the issue and its Goal', async () => {
  const made = await handedOver();
  const { world, github, ci, merge, goal, isMerged, keyed } = made;
  const { title, body } = github.thread(pr);
  expect(title).toContain('for @\u200beveryone, fixes (#8) (skip ci)');
  expect(body.match(/(closes|fixes) #\d+/gi)).toEqual(['Closes #1']);
  expect(github.notified({ body })).toEqual([]);
  expect(homeFile(world, 'packet-replan-1')).toContain(TITLE);
  expect(existsSync(join(world.root, 'ran'))).toBe(false);

  ci('failure', '2027-01-01T00:00:00.0000000Z AssertionError: no newline\n');
  github.review(pr, 'writer', 'CHANGES_REQUESTED', 'Name the constant');
  expect(await merge()).toContain('was not merged');
  await work(made);
  expect(github.thread(pr).body).toMatch(/^\*\*All work has passed.*3 Todos/s);
  const packets = [1, 2].map((n) => homeFile(world, `packet-repair-2-${n}-1`)).join();
  expect(packets).toContain('AssertionError: no newline');
  expect(packets).toContain('Name the constant');

  world.advance({ minutes: 5 });
  expect(await merge()).toContain('a request for changes by writer stands');
  github.review(pr, 'writer', 'APPROVED');
  expect(await merge()).toContain('CI has not finished');
  ci('success');
  expect([await merge('writer'), isMerged()]).toEqual([expect.stringContaining('maintain or admin'), false]);
  expect(await merge()).toContain('is merged');
  expect(await goal()).toMatchObject({ status: 'closed', outcome: 'achieved' });
  expect(github.threads.map(({ closed }) => !!closed)).toEqual([true, true]);
  expect(keyed('status', 1)).toMatchObject([{ body: expect.stringContaining('is closed: achieved') }]);
  expect(world.remote.git('ls-tree --name-only main')).toMatch(/a.txt\nrepair-2-1.txt\nrepair-2-2.txt/);
});

soakTest(
  'a pull request whose repair has stopped at a question says how far it is, and what it waits for',
  async () => {
    const made = await handedOver();
    await made.say('maintainer', '/loopx fix Add a file\n/loopx fix Name the constant', pr);
    await work(made, { 'repair-2-2': `result 'question: Which name?'` });
    expect(made.github.thread(pr).body).toMatch(/^\*\*Do not merge yet: 2 of 3 Todos.*Next: .* waits for an answer/s);
  },
);

it('/loopx merge takes only the judged head, once CI has ended, and says what the rules refuse', async () => {
  const { world, github, ci, merge, isMerged } = await handedOver();
  const running = ci('queued');
  expect(await merge()).toContain('CI has not finished');
  running.result = running.jobs[0].result = 'success';
  github.mergeRefusal = 'Two reviews are required.';
  expect(await merge()).toContain('Two reviews are required');
  github.mergeRefusal = undefined;

  const other = world.clone('-b loopx/goal/issue-1');
  github.before = ({ method }) => void (method === 'PUT' && other.push({ late: '' }));
  expect(await merge()).toContain('Head branch was modified');
  github.before = undefined;
  expect([await merge(), isMerged()]).toEqual([expect.stringContaining('was not merged, because'), false]);
});

it('while the default branch fails, the pull request says so and is not merged', async () => {
  const made = await handedOver();
  made.ci('success');
  made.repo.push({ broken: '' });
  await work(made);
  expect(made.github.thread(pr).body).toMatch(/^\*\*Do not merge yet: main fails/);
  expect([await made.merge(), made.isMerged()]).toEqual([expect.stringContaining('together with main'), false]);
});

soakTest('a policy is read from the default branch, and `approved` waits for a writer', async () => {
  const made = await handedOver();
  const { repo, bot, github, sync, ci, goal, isMerged } = made;
  const { remote } = made.world;
  expect(remote.git('grep -h tried_base: loopx/state')).toContain(remote.git('rev-parse main'));
  ci('success');
  bot.write(issueConfig({ merge: 'green' }));
  await sync();
  expect(isMerged()).toBe(false);

  repo.push(issueConfig({ merge: 'approved' }));
  await work(made);
  github.review(pr, 'stranger', 'APPROVED');
  await sync();
  expect(isMerged()).toBe(false);
  github.review(pr, 'writer', 'APPROVED');
  // An Enterprise Server may lack the newer request.
  github.faults.push({ on: /merge-async$/, status: 404 });
  await sync();
  expect([isMerged(), (await goal()).status]).toEqual([true, 'closed']);
});

soakTest(
  '`green` does not take another success for CI that runs only on a push, and never started, nor merges into a main that no run has tried',
  async () => {
    const made = await handedOver();
    const { repo, github, sync, ci, keyed, isMerged } = made;
    repo.push({ ...issueConfig({ merge: 'green' }), '.github/workflows/CI.yml': 'name: CI\non: push\n' });
    github.status(pr, 'preview', 'success');
    await sync();
    expect([isMerged(), keyed('unmerged')]).toMatchObject([false, [{ body: expect.stringContaining('CI runs only') }]]);
    ci('success');
    await sync();
    expect([isMerged(), keyed('untried')]).toMatchObject([
      false,
      [{ body: expect.stringContaining('not been tried') }],
    ]);
    await work(made);
    await sync();
    expect(isMerged()).toBe(true);
  },
);

it('a push to the default branch starts one agent job, after whose trial the policy merges', async () => {
  const made = await handedOver();
  const { repo, bot, github, sync, ci, keyed, isMerged } = made;
  const { dispatched } = actionsOf(github);
  const files = {
    ...issueConfig({ merge: 'green', github: { jobs: 2 } }),
    '.github/workflows/loopx-agent.yml': agentWorkflow({ program: 'abc', installs: [], secrets: [] }),
  };
  bot.write(files);
  ci('success');
  await sync();
  expect(dispatched).toEqual([]);
  repo.push(files);
  await sync();
  expect([isMerged(), keyed('untried'), dispatched]).toMatchObject([false, [], [{ inputs: { jobs: '[1]' } }]]);
  await work(made);
  dispatched[0].run.result = 'success';
  await sync();
  expect([isMerged(), dispatched.length]).toEqual([true, 1]);
});

soakTest('`green` goes through the merge queue once, and what the queue ejects is repaired', async () => {
  const made = await handedOver();
  const { repo, github, sync, ci, isMerged } = made;
  const asked = () => github.requests.filter(({ method }) => method === 'PUT').length;
  repo.push(issueConfig({ merge: 'green' }));
  await work(made);
  github.hasMergeQueue = true;
  actionsOf(github).rules.push({ branches: /^main$/, rule: { type: 'merge_queue' } });
  await sync();
  expect(asked()).toBe(0);
  ci('success');
  await sync();
  await sync();
  expect([github.pull(pr).queued, isMerged(), asked()]).toEqual([true, false, 1]);

  github.dequeue(pr, 'maintainer');
  await sync();
  expect([await repo.states(), asked()]).toEqual([{ a: 'done' }, 1]);

  github.enqueue(pr);
  const jobs = [{ name: 'test', result: 'failure', log: 'Error: breaks with #5\n' }];
  github.run('f'.repeat(40), 'CI', 'failure', { event: 'merge_group', branch: 'gh-readonly-queue/main/pr-2-f', jobs });
  github.dequeue(pr);
  await sync();
  const { todo } = await repo.ok('todo show repair-2-1');
  expect([todo.title, asked()]).toEqual(['Repair CI on PR #2: merge queue: test', 1]);
  expect(todo.body).toContain('breaks with #5');
});
