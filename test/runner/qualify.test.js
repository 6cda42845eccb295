import { expect, test } from 'vitest';
import { qualifyCard } from '../../src/app/goal/qualify.ts';
import { world } from '../support/world.js';
import { head, PAGER, setUp } from './support.js';

const verdicts = ({ fields }) => Object.fromEntries(fields.map(({ field, verdict }) => [field, verdict]));

test.each([
  [{ duration: '20m', external_wait: 'None', handoff: 'no' }, 'conversation'],
  [{ duration: '20m', external_wait: 'No CI to wait for' }, 'conversation'],
  [{ duration: '20m', authority: 'maintainer' }, 'conversation'],
  [{ duration: 'about 3 hours' }, 'host_goal'],
  [{ duration: '2-3 Days' }, 'host_goal'],
  [{ duration: '3h', authority: 'maintainer' }, 'loopx'],
  [{ duration: '2h', external_wait: 'CI' }, 'loopx'],
  [{ handoff: 'to a reviewer', external_wait: 'CI' }, 'loopx'],
])('on a host with goals of its own, %j gives %s', (card, recommendation) => {
  const result = qualifyCard(card, 'codex-cli-tui');
  expect(result).toMatchObject({ recommendation, reasons: expect.arrayContaining([expect.any(String)]) });
  expect(result.fields).toHaveLength(7);
});

test.each([
  ['--duration 3h --host-surface codex-cli-tui', 'host_goal'],
  ['--duration 3h --host-surface shell', 'loopx'],
  ['--handoff "to a reviewer" --host-surface codex-cli-tui', 'conversation'],
])('outside any repository, %s gives %s', async (flags, recommendation) => {
  expect(await world().home.ok('goal qualify', flags)).toMatchObject({ recommendation });
});

test('a card is judged against the host and the channels, before there is any state', async () => {
  const repo = world().repo();
  const card =
    'goal qualify --duration 3d --external-wait CI --authority maintainer --acceptance "Tests pass" --stop-condition "A week"';
  const bare = await repo.ok(card, '--host-surface codex-cli-tui');
  expect(verdicts(bare)).toMatchObject({ duration: 'gap', authority: 'gap', acceptance: 'met', baseline: 'unknown' });
  expect(bare.ready).toBe(false);
  repo.write({ '.loopx/config.yaml': JSON.stringify({ notify: { phone: PAGER } }) });
  const equipped = await repo.ok(card, '--host-surface claude-code');
  expect(verdicts(equipped)).toMatchObject({ duration: 'met', external_wait: 'met', authority: 'met' });
  expect(equipped.ready).toBe(true);
  expect(repo.git('for-each-ref')).toBe('');
});

test("a Goal's card is filled in from its plan", async () => {
  const goal = { card: { duration: '2d' }, done_when: 'merged' };
  const { repo, lane } = await setUp({ goal, gates: [{ id: 'g', question: 'Which name?', blocks: ['a'] }] });
  const result = await lane.ok('goal qualify');
  expect(result).toMatchObject({ goal_id: 'ship', recommendation: 'loopx', revision: head(repo) });
  expect(result.fields.find(({ field }) => field === 'authority')).toMatchObject({ value: 'Gate "g", reviews' });
});
