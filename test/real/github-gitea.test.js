import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { startGitea } from '../gitea/server.js';
import { startGitHub } from '../github/stand-in/index.ts';
import { CONFIG, EXAMPLE, world as newWorld } from '../support/world.js';
import { run } from './github-tools.js';
import { program } from './installed.js';

const RUNNER = fileURLToPath(new URL('../../dist/github-runner.cjs', import.meta.url));

// Gitea holds the git repository and presses the buttons. This is GitHub's runner, so the stand-in reports them.
it("proposals go through Gitea's merge and squash buttons, and the runner pushes with its token", async (context) => {
  program('gitea');
  const gitea = await startGitea();
  const github = await startGitHub({ name: 'maintainer/project' });
  context.onTestFinished(() => Promise.all([gitea.stop(), github.stop()]));
  const as = await gitea.repository('project', { private: true });
  const token = gitea.tokens.bot;
  github.admit(token);

  const world = newWorld();
  const repo = world.repo();
  repo.git(`remote add origin ${gitea.remote('project')}`);
  repo.push({ '.loopx/config.yaml': CONFIG });
  await repo.ok('init');
  await repo.ok('goal apply', repo.plan(EXAMPLE));
  await repo.ok('github setup --notify maintainer');

  const propose = async (name, todo) => {
    await repo.ok(`proposal open --name ${name}`, repo.plan({ goal: { id: 'ship' }, todos: [todo] }));
    const [branch, base] = [`loopx/proposal/${name}`, 'loopx/state'];
    const { number, head } = await as('maintainer', 'POST', 'pulls', { title: name, head: branch, base });
    expect(github.openPull({ branch, base, head: head.sha })).toBe(number);
    return number;
  };
  const press = async (number, button) => {
    await as('maintainer', 'POST', `pulls/${number}/merge`, { Do: button });
    github.merged(number, (await as('maintainer', 'GET', `pulls/${number}`)).merge_commit_sha);
  };
  /** As in a job: a fresh shallow checkout that holds no credential. */
  const sync = async () => {
    const job = world.at(`job-${++world.count}`);
    world.home.git(`clone -q --depth 1 ${gitea.remote('project')}`, [job.dir]);
    job.git(`remote set-url origin ${gitea.url}/maintainer/project`);
    const env = {
      ...github.env(),
      GITHUB_TOKEN: token,
      GITHUB_SERVER_URL: gitea.url,
      GITHUB_ACTIONS: 'true',
      HOME: job.dir,
    };
    const { code, output } = await run(process.execPath, [RUNNER], { cwd: job.dir, env });
    expect(code, output).toBe(0);
  };

  const docs = await propose('docs', { id: 'e', title: 'Write docs' });
  const one = await propose('one', { id: 'a', depends_on: ['c'] });
  const two = await propose('two', { id: 'c', depends_on: ['a'] });
  const three = await propose('three', { id: 'f', title: 'Announce' });
  await sync();
  expect(github.statuses.map(({ state }) => state)).toEqual(['success', 'success', 'success', 'success']);

  await press(docs, 'merge');
  await press(one, 'squash');
  await press(two, 'squash');
  await sync();
  expect(github.comments.filter(({ body }) => body.includes('was reverted'))).toMatchObject([{ thread: two }]);
  expect(await repo.states()).toMatchObject({ e: 'ready' });
  expect((await repo.ok('todo show a')).todo.depends_on).toEqual(['c']);
  expect((await repo.ok('todo show c')).todo.depends_on).toEqual([]);

  github.comment(three, 'maintainer', '/loopx accept');
  await sync();
  expect(await repo.states()).toMatchObject({ f: 'ready' });
  await repo.ok('verify');
});
