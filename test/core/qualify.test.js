import { expect, test } from 'vitest';
import { qualifyCard } from '../../src/app/goal/qualify.ts';

const WHOLE = {
  ...{ duration: '3d', external_wait: 'CI', handoff: 'none', authority: 'maintainer' },
  ...{ acceptance: 'Tests pass', baseline: 'The text output', stop_condition: 'After a week' },
};
const onClaude = (card) => qualifyCard(card, 'claude-code', ['phone']);
const finding = ({ fields }, name) => fields.find(({ field }) => field === name);

test.each([
  [{ duration: '10m', handoff: 'to a reviewer' }, 'conversation'],
  [{ duration: '10m', external_wait: 'CI' }, 'conversation'],
  [{ authority: 'maintainer' }, 'conversation'],
  [{ duration: '3d' }, 'host_goal'],
  [{ duration: '10m', handoff: 'to a reviewer', external_wait: 'CI' }, 'loopx'],
  [{ duration: '3h', handoff: 'to a reviewer' }, 'loopx'],
])('one field alone is not enough for loopx: %j gives %s', (card, recommendation) => {
  expect(onClaude(card).recommendation).toBe(recommendation);
});

test.each([
  ['authority', false, 'Define the Gate'],
  ['acceptance', false, 'Define the acceptance'],
  ['stop_condition', false, 'Define the stop'],
  ['baseline', true, 'claim no gain'],
])('with no %s, ready is %s, and the default is said', (field, ready, advice) => {
  const result = onClaude({ ...WHOLE, [field]: undefined });
  expect(result.ready).toBe(ready);
  expect(finding(result, field)).toMatchObject({ verdict: 'unknown', reason: expect.stringContaining(advice) });
});

test("Claude Code's loop carries seven days, and no more", () => {
  expect(onClaude({ ...WHOLE, duration: '7d' }).ready).toBe(true);
  const month = onClaude({ ...WHOLE, duration: '30 days' });
  expect(month.ready).toBe(false);
  expect(finding(month, 'duration')).toMatchObject({ verdict: 'gap', reason: expect.stringContaining('7 days') });
  expect(onClaude({ duration: '30d' }).recommendation).toBe('loopx');
  expect(finding(qualifyCard({ duration: '30d' }, 'pi'), 'duration').verdict).toBe('met');
});
