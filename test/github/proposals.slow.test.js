import { expect, it } from 'vitest';
import { scene, writes } from './scene.js';
import { Forge } from './stand-in/forge.ts';

const todos = (...list) => ({ goal: { id: 'ship' }, todos: list });

async function proposing(options) {
  const made = await scene(options);
  const { repo, github } = made;
  const propose = async (name, plan) => {
    await repo.with(github.env('writer')).ok(`proposal open --replace --name ${name}`, repo.plan(plan));
    return github.threads.findLast(({ pull }) => pull?.branch === `loopx/proposal/${name}`).number;
  };
  const verdict = (pr) => github.statuses.findLast(({ sha }) => sha === github.pull(pr).head);
  return { ...made, propose, verdict };
}

it('a proposal gets a PR, a summary and a status, and a comment accepts the commit that was summed up', async () => {
  const { repo, github, sync, propose, verdict, keyed, repliesTo } = await proposing();
  const pr = await propose('docs', todos({ id: 'e', title: 'Write docs for @owner' }));
  expect(github.dispatches).toEqual([{ workflow: 'loopx.yml', ref: 'main' }]);
  await sync();
  expect(keyed('proposal', pr).map(({ body }) => body)).toEqual([expect.stringContaining('This proposal adds 1 Todo')]);
  expect(github.notified(keyed('proposal', pr)[0])).toEqual([]);
  expect(verdict(pr)).toMatchObject({ context: 'loopx/verify', state: 'success' });
  expect(writes(await github.during(sync))).toEqual([]);

  const [stranger, early] = ['stranger', 'maintainer'].map((author) => github.comment(pr, author, '/loopx accept'));
  expect(await propose('docs', todos({ id: 'e', title: 'Write docs' }, { id: 'd', depends_on: ['e'] }))).toBe(pr);
  await sync();
  expect(repliesTo(stranger)).toEqual([expect.stringContaining('needs write access')]);
  expect(repliesTo(early)).toEqual([expect.stringContaining('has changed')]);
  expect(keyed('proposal', pr)[1].body).toContain('d now waits for e');

  const accept = github.comment(pr, 'maintainer', '/loopx accept');
  await sync();
  expect(repliesTo(accept)).toEqual([expect.stringContaining('Accepted')]);
  expect(github.pull(pr).mergeCommit).toBeDefined();
  expect(await repo.states()).toMatchObject({ e: 'ready' });
  await repo.ok('verify');
});

it('a hand-written PR that forges an answer fails verify, cannot be accepted, and is reverted if merged', async () => {
  const { world, github, sync, verdict, keyed, repliesTo, gate } = await proposing();
  await sync();
  const hand = world.clone('-b loopx/state');
  hand.git('switch -q -c by-hand');
  const answer = 'status: answered\nanswer: { choice: code, by: maintainer, at: "2026-01-01T00:00:00Z", via: github }';
  const file = 'goals/ship/gates/g.yaml';
  const head = hand.push({ [file]: `${hand.git(`show HEAD:${file}`).replace(/^status: open\n/m, '')}\n${answer}\n` });
  const pr = github.openPull({ branch: 'by-hand', base: 'loopx/state', fork: true, author: 'stranger', head });
  await sync();
  expect(verdict(pr).state).toBe('failure');
  expect(keyed('proposal', pr)[0].body).toMatch(/must not be merged[\s\S]*answer/);
  const accept = github.comment(pr, 'maintainer', '/loopx accept');
  await sync();
  expect(repliesTo(accept)).toEqual([expect.stringContaining('not done')]);

  github.merge(pr, 'squash');
  await sync();
  expect(await gate()).toMatchObject({ status: 'open', delivery: { status: 'delivered' } });
  expect([keyed('reverted', pr).length, keyed('asked').length]).toEqual([1, 0]);
  expect(await github.during(sync)).toHaveLength(3);
});

it('of two merges that together make a cycle, the second is reverted with a comment', async () => {
  const { repo, github, sync, propose, keyed } = await proposing();
  const first = await propose('one', todos({ id: 'a', depends_on: ['c'] }));
  const second = await propose('two', todos({ id: 'c', depends_on: ['a'] }));
  github.merge(first, 'squash');
  github.merge(second, 'merge');
  expect((await sync()).recorded).toContain(`Revert the merge of PR #${second}`);
  expect(keyed('reverted')).toMatchObject([{ thread: second, body: expect.stringContaining('wait for each other') }]);
  expect((await repo.ok('todo list')).todos.slice(0, 3).map(({ depends_on }) => depends_on)).toEqual([
    ['c'],
    ['a'],
    [],
  ]);
});

it('with a separate state repository, proposals are handled there, and it takes no answers', async () => {
  const { world, repo, github, pull } = await scene({ notify: false });
  const url = 'https://github.example/example/state.git';
  world.home.git('clone -q --bare remote.git state.git');
  world.home.git('config --global', [`url.${world.at('state.git').dir}.insteadOf`, url]);
  repo.push({ '.loopx/config.yaml': `state: { url: "${url}" }\n` });
  const state = new Forge({ name: 'example/state', remote: world.at('state.git').dir });
  github.others.push(state);
  const bot = world.clone('--depth 1').with({ ...github.env(), LOOPX_STATE_TOKEN: github.token('owner') });
  await bot.ok(`gate edit g --pr ${pull('json')}`);
  expect((await bot.ok('github setup --notify maintainer --uses example/git-loopx@v1')).warnings).toEqual([
    expect.stringContaining('LOOPX_STATE_TOKEN'),
  ]);
  await bot.ok('proposal open --name docs', bot.plan(todos({ id: 'e', title: 'Write docs' })));
  await bot.ok('github sync');
  state.comment(1, 'maintainer', '/loopx answer code\n/loopx accept');
  await bot.ok('github sync');
  expect(state.comments.at(-1).body).toMatch(/takes only[\s\S]*Accepted/);
  expect(await bot.states()).toMatchObject({ c: 'blocked', e: 'ready' });
  expect(github.commentsOn(1)).toHaveLength(1);
});
