// Where a night's time went, from a Goal in memory and the receipts that a run would write.
import { expect, test } from 'vitest';
import { drawTimeline } from '../../src/board/views/timeline.ts';
import { openGate } from '../../src/core/gate/open.ts';
import { timelineOf } from '../../src/reports/timeline.ts';
import { givenServedGoal } from '../support/served.js';
import { wordsOf } from './served.js';

const at = (hour) => new Date(Date.UTC(2020, 0, 1, hour)).toISOString();

const receipt = (hour, command, result, todos = []) => {
  const actor = command.startsWith('turn') ? { kind: 'agent', id: 'job-1' } : { kind: 'ci', id: 'loopx run' };
  return { at: at(hour), actor, command, summary: command, result, todos };
};

const turn = (hour, result, todos) => [
  receipt(hour, 'turn start', { turn: `turn-${hour}` }, todos),
  receipt(hour + 1, 'turn finish', result, todos),
];

test('a finished night still has its waits for a landing, an answer and a merge, each until it ended', () => {
  const [offered, audited] = [{ outcome: 'in_review', todo: 'a' }, { awaited: { code: 'merge_pending' } }];
  const receipts = [
    ...turn(0, offered, ['a']),
    receipt(2, 'run return', {}, ['a']),
    ...turn(4, offered, ['a']),
    receipt(6, 'run land', {}, ['a']),
    ...turn(6, audited),
    receipt(9, 'steer'),
    ...turn(10, audited),
  ];
  const goal = givenServedGoal();
  const timeline = goal.look((tx, g) => {
    const gate = openGate(tx, g, { id: 'g', question: 'Which?', blocks: ['a'] });
    Object.assign(gate, { opened_at: at(2), replaced: [{ at: at(3) }], answer: { at: at(10) } });
    Object.assign(g.goal, { status: 'closed', created_at: at(0), updated_at: at(19) });
    return timelineOf(tx, g, receipts);
  });
  expect(wordsOf(drawTimeline(timeline).text)).toContain(
    'An agent at work: 4h Waiting for a person: 11h Waiting to land: 2h Nobody at work: 2h',
  );
});

test('a usage limit counts until its reset, its removal, or a turn of a stand-in', () => {
  const limited = (until) => ({ usage_limit: { name: 'claude', until: at(until) } });
  const receipts = [
    ...turn(0, limited(3)),
    ...turn(5, limited(20)),
    receipt(9, 'monitor remove', { removed: 'usage-limit-claude' }),
    ...turn(10, limited(20)),
    ...turn(12, {}),
  ];
  const timeline = givenServedGoal().look((tx, g) => {
    Object.assign(g.goal, { status: 'closed', created_at: at(0), updated_at: at(15) });
    return timelineOf(tx, g, receipts);
  });
  expect(wordsOf(drawTimeline(timeline).text)).toContain(
    'An agent at work: 4h Waiting for a usage limit to reset: 6h Nobody at work: 5h',
  );
});
