import { expect, test } from 'vitest';
import { world as emptyWorld } from '../support/world.js';
import { agentOf, head, loop, PAGER, pages, read, setUp, subjects } from './support.js';

const config = { notify: { phone: PAGER } };

test('a question is sent by the write that asks it, as data', async () => {
  const { world, repo, lane } = await setUp({ config });
  const question = 'Is "$(echo x > hacked)" `ok`?';
  await lane.ok('gate open --id g --blocks a --option yes', [question]);
  expect(pages(world)).toMatchObject([
    { goal_id: 'ship', kind: 'gate', id: 'g', question, options: ['yes', 'reject'], blocks: ['a'], reminder: 0 },
  ]);
  expect(pages(world)[0].text).toContain('loopx gate answer g yes');
  expect((await repo.ok('gate show g')).gate.delivery).toMatchObject({ status: 'delivered' });
  await lane.ok('todo note a "Still waiting"');
  expect([pages(world).length, read(repo, 'hacked')]).toEqual([1, '']);
});

test('a failure is recorded once with its reason, and tried again', async () => {
  const { world, repo, lane } = await setUp({ config });
  world.home.write({ down: '' });
  const { warnings } = await lane.ok('gate open "Which name?" --id g --blocks a');
  expect(warnings[0]).toContain('did not deliver Gate "g"');
  expect((await repo.ok('gate show g')).gate.delivery).toMatchObject({
    status: 'undelivered',
    error: expect.stringContaining('phone: it exited with 7: no signal'),
  });
  const before = head(repo);
  let sleeps = 0;
  await loop(lane, {
    agent: agentOf(),
    max_time: '5m',
    each: () => ++sleeps === 3 && world.home.write({ down: null }),
  });
  expect(subjects(repo, before)).toEqual(['Deliver gate g by phone']);
});

test('one channel that works is a delivery, and the other is caught up later', async () => {
  const { world, repo } = await setUp({ config: { notify: { phone: PAGER, desk: { run: 'exit 0' } } } });
  world.home.write({ down: '' });
  await repo.ok('gate open "Which name?" --id g --blocks a');
  expect((await repo.ok('gate show g')).gate.delivery).toMatchObject({ posts: [{ channel: 'desk' }] });
  world.home.write({ down: null });
  await repo.ok('monitor poll');
  expect(pages(world)).toHaveLength(1);
});

test('starting a Goal that needs a person warns unless a channel reaches one', async () => {
  const gates = [{ id: 'g', question: 'Which name?', blocks: ['a'] }];
  const warningsOf = async (options) =>
    (await (await setUp(options)).repo.ok('start-goal --host-surface shell --new-peer --agent-id second')).warnings;
  expect(await warningsOf({ gates })).toEqual([expect.stringMatching(/Gate "g".*loopx github setup --notify/)]);
  expect(await warningsOf({ gates, config })).toBeUndefined();
  expect(await warningsOf({})).toBeUndefined();
});

test.each([
  ['agent: { run: x, timeout: soon }', 'not a duration'],
  ['before_turn: {}', 'needs either'],
  ['publish: { use: git }', 'needs a branch'],
  ['notify: { github: { run: x } }', 'is taken'],
])('the config %s is refused with its line', async (text, why) => {
  const { error } = await emptyWorld()
    .repo()
    .write({ '.loopx/config.yaml': `\n${text}\n` })
    .run('status');
  expect(error).toMatchObject({ line: 2, message: expect.stringContaining(why) });
});
