import { expect, test } from 'vitest';
import { answerGate } from '../../src/core/gate/answer.ts';
import { beads, imported, issue } from './support.js';

test('every field arrives', () => {
  const tracker = beads(
    issue(
      'BD-1.2',
      {
        description: 'Why',
        design: 'How',
        priority: 0,
        labels: ['x'],
        estimated_minutes: 30,
        notes: 'A note',
        comments: [{ author: 'maintainer', text: 'A comment', created_at: '2026-01-02T03:00:00.123456-08:00' }],
      },
      'blocks bd-2',
      'related bd-9',
    ),
    issue('bd-2', { status: 'closed', close_reason: 'Fixed', closed_at: '2026-01-03T00:00:00Z' }),
  );
  const { todos } = imported(tracker);
  expect(todos['bd-1-2']).toMatchObject({
    source: 'BD-1.2',
    state: 'ready',
    priority: 0,
    labels: ['x'],
    depends_on: ['bd-2'],
    body: 'Why\n\n## Design\n\nHow\n\n## From Beads\n\n- status: open\n- estimated_minutes: 30\n- links: related bd-9',
    notes: [
      { by: 'Beads', text: 'A note' },
      { by: 'maintainer', text: 'A comment', at: '2026-01-02T11:00:00.123Z' },
    ],
  });
  expect(todos['bd-2']).toMatchObject({
    state: 'done',
    self_reported: true,
    summary: 'Fixed',
    finished_at: '2026-01-03T00:00:00.000Z',
  });
});

test('what Beads kept from agents waits behind one Gate', () => {
  const goal = imported(
    beads(
      issue('ice', { status: 'deferred' }),
      issue('mail', { issue_type: 'message' }),
      issue('later', { status: 'deferred', defer_until: '2999-01-01T00:00:00Z' }),
    ),
  );
  expect(goal.each('state')).toEqual({ ice: 'blocked', mail: 'blocked', later: 'deferred' });
  answerGate(goal.tx, goal.g, goal.g.gates.get(goal.result.heldGate), { choice: 'approve', via: 'cli' });
  expect(goal.each('state')).toEqual({ ice: 'ready', mail: 'ready', later: 'deferred' });
});
