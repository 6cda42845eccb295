import { expect, test } from 'vitest';
import { activeLimits, recordUsageLimit } from '../../src/core/limits/usage-limit.ts';
import { small } from './support.js';

const PLAN =
  'goal: { id: ship, objective: Ship it, quota: { slots: 2 } }\ntodos: [{ id: a, title: First }, { id: b, title: Second }]';
const inAYear = { LOOPX_NOW: new Date(Date.now() + 365 * 86_400_000).toISOString() };

test('a clock that is a year fast is warned, and holds neither a lease nor a slot against the others', async () => {
  const { repo } = await small({ plan: PLAN });
  const [fast, sound] = [(await repo.lane('fast')).with(inAYear), await repo.lane('sound')];
  expect((await fast.ok('turn start')).warnings).toEqual([expect.stringMatching(/clock says .* 36\dd after/)]);
  await fast.write({ 'a.txt': 'A\n' }).ok('turn finish --summary Built --done');
  await fast.ok('turn start');

  const warnings = [expect.stringMatching(/36\dd ahead/)];
  expect(await repo.ok('quota show')).toMatchObject({ warnings, quota: { spent: 0, open_turns: 0 } });
  expect(await sound.ok('todo takeover b --reason Expired')).toMatchObject({
    warnings,
    todo: { claim: { agent_id: 'sound' } },
  });
  const named = { name: 'clock', status: 'warn', message: expect.stringMatching(/^maintainer wrote/) };
  expect((await repo.ok('doctor')).checks).toContainEqual(expect.objectContaining(named));
  expect(await repo.ok('status')).not.toHaveProperty('warnings');
});

test('a long lease stands, unless a fast clock renewed it', async () => {
  const { repo } = await small({ plan: PLAN });
  const agent = await repo.lane('one');
  await agent.ok('todo claim a --lease 300d');
  expect(await repo.states()).toMatchObject({ a: 'claimed' });
  await agent.with(inAYear).ok('todo renew a');
  expect((await repo.states()).a).not.toBe('claimed');
});

test('a usage limit that a fast clock recorded holds nobody else up', async () => {
  const { repo } = await small({ plan: PLAN });
  const [fast, sound] = [await repo.with(inAYear).session(), await repo.session()];
  await fast.change('limit', {}, (tx, g) => recordUsageLimit(tx, g, 'claude'));
  const limitsOf = (session) => session.peek((tx) => activeLimits(session.goal(tx), tx.now).length);
  expect([await limitsOf(fast), await limitsOf(sound)]).toEqual([1, 0]);
});
