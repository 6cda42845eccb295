import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { run } from './support.js';

describe('how a command ends', () => {
  test('its exit code is reported', async () => {
    expect(await run('echo hi; exit 75')).toEqual({ ok: false, how: 'exited with 75', code: 75, log: 'hi\n' });
  });

  test('a missing program did not start', async () => {
    expect(await run(['no-such-program'])).toMatchObject({ ok: false, unstarted: true });
  });

  test('a timeout stops it', async () => {
    expect(await run('sleep 100', { timeoutMs: 50 })).toMatchObject({
      how: 'timed out after 0.05s',
      stopped: 'timeout',
    });
  });

  test('an abort with any reason stops it', async () => {
    const controller = new AbortController();
    const exit = await run('echo up; sleep 100', { signal: controller.signal, onLine: () => controller.abort(7) });
    expect(exit).toMatchObject({ ok: false, how: 'was interrupted', stopped: 'abort', log: 'up\n' });
  });

  test('a silent command is stopped once it is no longer busy', async () => {
    const answers = [true, true, false];
    const exit = await run('sleep 100', { stall: { ms: 10, isBusy: async () => answers.shift() } });
    expect([exit.stopped, answers]).toEqual(['stall', []]);
  });
});

describe('talking to a program', () => {
  test('its answers go to the talker and not to the log', async () => {
    let heard;
    const talk = async ({ input, output }) => {
      input.write('ping\n');
      heard = String(await once(output, 'data'));
    };
    expect(await run('echo note >&2; cat', { talk })).toMatchObject({ ok: true, log: 'note\n' });
    expect(heard).toBe('ping\n');
  });
});
