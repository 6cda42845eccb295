// What a person who watches `loopx run` reads when a turn ends.
import { expect, test } from 'vitest';
import { eventLines } from '../../src/cli/run/lines.ts';
import { failureOfRuns } from '../../src/core/proof/failure.ts';
import { describeEvent } from '../../src/engine/loop/options.ts';
import { paintFor } from '../../src/render/paint.ts';

const ended = { turn: { kind: 'todo', todo: 'json' }, outcome: 'no_progress' };
const shown = (fields) => eventLines({ kind: 'ended', ...ended, ...fields }, paintFor({}, false));

test('a failed check names its failing tests', () => {
  const output = 'Failed: a.test.js:2 > prints: 1 == 2\nFailed: a.test.js:9 > parses: \u001b[2Jnull';
  const failure = failureOfRuns([{ result: 'failed', summary: 'check test failed: it exited with 1', output }]);
  const lines = shown({ failure }).split('\n');
  expect(lines.slice(0, 2)).toEqual([
    'json: check test failed: it exited with 1.',
    '  Failed: a.test.js:2 > prints: 1 == 2',
  ]);
  expect(lines[2]).toContain('> parses');
  expect(lines[2]).not.toContain('\u001b');
  expect(describeEvent({ kind: 'ended', report: { ...ended, failure } })).toContain('a.test.js:2 > prints');
});

test("a turn that came to nothing is shown with the agent's words", () => {
  const said = 'I could not\nget this to work.';
  expect(shown({ said })).toBe('json: no progress\n  The agent said: I could not get this to work.');
  expect(shown({ said, outcome: 'in_review' })).toBe('json: ready to land');
});
