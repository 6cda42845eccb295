// Small counts of the trials in soak.js.
import { expect, test } from 'vitest';
import { crowd, kills } from './trials.js';

test.each([
  ['separate clones', { apart: true }],
  ['one clone', {}],
  ['one clone with no remote', { remote: false }],
])('four processes that write in %s lose, double and give up nothing', async (_, where) => {
  expect(await crowd({ writers: 4, writes: 2, ...where })).toMatchObject({ writes: 8 });
});

test.each([false, true])('a SIGKILL at any moment needs no repair by hand (remote: %s)', async (remote) => {
  expect(await kills({ count: 8, remote })).toMatchObject({ killed: 8 });
});
