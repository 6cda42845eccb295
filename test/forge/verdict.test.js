import { expect, it } from 'vitest';
import { ciVerdict, latestDecidingReviews } from '../../src/forge/pulls/verdict.ts';

const jobs = (results) => Object.entries(results).map(([name, result]) => ({ name, result }));
const run = (id, result, from, to) => ({
  name: 'test',
  result,
  run: { id, annotations: 0, startedAt: `2026-07-03T10:0${from}:00Z`, completedAt: `2026-07-03T10:0${to}:00Z` },
});

it.each([
  ['no report', {}, [], 'pending'],
  ['a pass', { a: 'success', b: 'skipped', c: 'neutral' }, [], 'passed'],
  ['only skips', { a: 'skipped' }, [], 'pending'],
  ['one still running', { a: 'success', b: 'pending' }, [], 'pending'],
  ['a failure while others run', { a: 'failure', b: 'pending' }, [], 'failed'],
  ['a time-out', { a: 'success', b: 'timed_out' }, [], 'failed'],
  ['a status of error', { a: 'error' }, [], 'failed'],
  ['a cancelled job', { a: 'success', b: 'cancelled' }, [], 'pending'],
  ['a job that awaits approval', { a: 'success', b: 'action_required' }, [], 'pending'],
  ['an unknown conclusion', { a: 'success', b: 'stale' }, [], 'pending'],
  ['only our own pass', { 'loopx-sync': 'success', 'loopx/verify': 'success' }, [], 'pending'],
  ['our own job running', { a: 'success', 'loopx-sync': 'pending' }, [], 'passed'],
  ['a required name that is missing', { a: 'success' }, ['a', 'b'], 'pending'],
  ['a failure that is not required', { a: 'success', b: 'failure', c: 'cancelled' }, ['a'], 'passed'],
  ['a required failure', { a: 'failure', b: 'success' }, ['a'], 'failed'],
])('%s', (_case, results, required, status) => expect(ciVerdict(jobs(results), required).status).toBe(status));

it('names only the leg of a matrix that failed, not those cancelled for it', () => {
  const { failed } = ciVerdict(jobs({ 'test (20)': 'cancelled', 'test (22)': 'failure', lint: 'success' }));
  expect(failed.map(({ name }) => name)).toEqual(['test (22)']);
});

it.each([
  ['a later run replaces a failure', [run(1, 'failure', 0, 2), run(2, 'success', 3, 4)], 'passed'],
  ['a run replaces the one that it cancelled', [run(1, 'cancelled', 0, 2), run(2, 'success', 1, 4)], 'passed'],
  ['a namesake that ran beside it does not', [run(1, 'failure', 0, 2), run(2, 'success', 1, 4)], 'failed'],
  ['nor does a skip', [run(1, 'failure', 0, 2), run(2, 'skipped', 3, 3)], 'failed'],
])('%s', (_case, runs, status) => expect(ciVerdict(runs).status).toBe(status));

it("a person's latest side stands through comments, until it is dismissed", () => {
  const reviews = [
    ['maintainer', 'CHANGES_REQUESTED'],
    ['maintainer', 'COMMENTED'],
    ['writer', 'CHANGES_REQUESTED'],
    ['writer', 'APPROVED'],
    ['owner', 'CHANGES_REQUESTED'],
    ['owner', 'DISMISSED'],
    ['lint[bot]', 'CHANGES_REQUESTED'],
  ].map(([author, state], id) => ({ id, author, state, bot: author.endsWith(']') }));
  expect(latestDecidingReviews(reviews).map(({ id }) => id)).toEqual([0, 3]);
});
