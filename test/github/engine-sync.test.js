import { expect, it } from 'vitest';
import { soakTest } from '../support/soak.js';
import { CONFIG } from '../support/world.js';
import { scene } from './scene.js';
import { actionsOf } from './stand-in/actions.ts';

const plan = { goal: { id: 'ship', objective: 'Ship' }, todos: ['a', 'b'].map((id) => ({ id, title: id })) };

async function withAgents() {
  const files = { '.loopx/config.yaml': `${CONFIG}agent: { with: [claude] }\ngithub: { jobs: 3 }\n` };
  const made = await scene({ files, plan });
  const actions = actionsOf(made.github);
  const started = () => actions.dispatched.map(({ inputs }) => inputs.jobs);
  return { ...made, actions, started };
}

soakTest('syncs that run at once dispatch once, and only a job that has ended is replaced', async () => {
  const { world, bot, actions, sync, started } = await withAgents();
  actions.isLagging = true;
  expect((await bot.ok('github sync --dry-run')).actions).toMatchObject([{ action: 'dispatch' }]);
  const others = [1, 2].map(() => world.clone('--depth 1').with(bot.own));
  await Promise.all([bot, ...others].map((clone) => clone.ok('github sync')));
  await sync();
  expect(started()).toEqual(['[1,2]']);

  const jobs = ['in_progress', 'cancelled'].map((result, n) => ({ id: n, name: `loopx-agent (${n + 1})`, result }));
  Object.assign(actions.dispatched[0].run, { result: 'in_progress', jobs });
  await sync();
  expect(started()).toEqual(['[1,2]', '[2]']);
});

it('a dispatch that never shows is sent again, and three that fail are asked about with the link', async () => {
  const { world, github, actions, sync, started, keyed } = await withAgents();
  github.faults.push({ on: /POST .*loopx-agent.yml/, status: 502 });
  await expect(sync()).rejects.toThrow('502');
  await sync();
  expect(started()).toEqual([]);
  world.advance({ minutes: 6 });
  for (const _ of [1, 2, 3]) {
    await sync();
    actions.dispatched.at(-1).run.result = 'startup_failure';
  }
  expect(started()).toEqual(['[1,2]', '[1,2]']);
  expect(keyed('ask ')).toMatchObject([{ body: expect.stringMatching(/startup\\?_failure.*actions\/runs\/\d+/) }]);
});

it('a workflow that GitHub refuses to start is asked about at once', async () => {
  const { github, sync, keyed } = await withAgents();
  github.workflows['loopx-agent.yml'] = 'disabled_manually';
  await sync();
  expect(keyed('ask ')).toMatchObject([{ body: expect.stringContaining('disabled workflow') }]);
  expect((await github.during(sync)).filter(({ path }) => path.includes('/actions/'))).toEqual([]);
});

it("a write that makes work ready asks for a sync, and an agent job's own write starts the job", async () => {
  const { repo, github, started } = await withAgents();
  await repo.with(github.env('writer')).ok('todo add Docs');
  expect(github.dispatches).toEqual([{ workflow: 'loopx.yml', ref: 'main' }]);
  await repo.with({ ...github.env(), LOOPX_JOBS: '3' }).ok('todo add More');
  await repo.with(github.env('writer')).ok('todo add Again');
  expect([started(), github.dispatches.length]).toEqual([['[1,2,3]'], 2]);
});
