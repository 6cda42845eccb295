import { expect, onTestFinished, test } from 'vitest';
import { RunScreen } from '../../src/cli/run/screen.ts';

const NOW = '2030-01-01T00:05:00.000Z';
const plain = new Proxy({}, { get: () => (text) => text });

/** A screen on a terminal, over a run with one busy job, one idle job and one Gate. */
function terminal() {
  const made = { shown: '', answers: [] };
  const io = {
    env: {},
    screen: () => ({ columns: 80, rows: 24 }),
    err: (text) => void Object.assign(made, { shown: made.shown + text }),
    readKeys: (type) => void Object.assign(made, { type }),
  };
  const turn = { todo: 'a', started_at: '2030-01-01T00:00:00.000Z', cost_usd: 1.5, line: 'npm test\x1b[2J' };
  const view = {
    now: NOW,
    jobs: [{ number: 1, turn }, { number: 2 }],
    landing: [{ what: 'b, c' }],
    goals: [
      { goal_id: 'ship', counts: { done: 1, claimed: 1, in_review: 2 }, waiting_on: [{ kind: 'gate', id: 'g' }] },
    ],
    gates: [{ goal_id: 'ship', id: 'g', question: 'Which colour?', choices: ['red', 'blue'] }],
  };
  const screen = new RunScreen({ io, paint: plain }, () => NOW);
  screen.start({ view: () => view, answer: async (answer) => made.answers.push(answer) });
  onTestFinished(() => screen.stop());
  screen.show({ kind: 'notice', text: 'Started' });
  return made;
}

test("the live view has a row for each job, and an agent's line cannot steer the terminal", () => {
  const { shown } = terminal();
  expect(shown).toMatch(/job 1 +a +5m +\$1\.50 +npm test.\[2J\njob 2 +idle\nlanding +b, c\n/);
  expect(shown).toContain('ship: 1 of 4 done, waits for an answer to Gate "g"');
  expect(shown).not.toContain('\x1b[2J');
});

test('a Gate is answered on the terminal once, with a note, and a line that is no choice answers nothing', () => {
  const made = terminal();
  expect(made.shown).toContain('Gate g: Which colour?\n  1. red\n  2. blue');
  made.type('green\r');
  made.type('1\x7f2 darker\r1\r');
  expect(made.answers).toEqual([{ goal_id: 'ship', id: 'g', choice: 'blue', note: 'darker' }]);
});
