import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { lineSplitter } from '../../src/exec/output/lines.ts';
import { awakeTimer, stallTimer } from '../../src/system/timer.ts';
import { run } from './support.js';

describe('how a command ends', () => {
  test('its exit code is reported', async () => {
    expect(await run('echo hi; exit 75')).toEqual({ ok: false, how: 'exited with 75', code: 75, log: 'hi\n' });
  });

  test('a missing program did not start', async () => {
    expect(await run(['no-such-program'])).toMatchObject({ ok: false, unstarted: true });
  });

  test('a missing sandbox or an impossible argument did not start either', async () => {
    expect(await run(['echo', 'a\0b'])).toMatchObject({ unstarted: true });
    expect(await run('true', { under: ['no-such-sandbox'] })).toMatchObject({ unstarted: true });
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

  test('the talker can add lines to the log, which are masked', async () => {
    const talk = async ({ log }) => log('it said correct-horse');
    expect((await run('cat', { talk, secrets: ['correct-horse'] })).log).toBe('it said [redacted]\n');
  });

  test('a program that outstays the talk is ended, which is ok', async () => {
    const exit = await run('sleep 100', { talk: async () => undefined });
    expect([exit.ok, exit.code, exit.stopped]).toEqual([true, undefined, undefined]);
  });

  test("the talker's error is thrown", async () => {
    await expect(run('cat', { talk: () => Promise.reject(new Error('bad answer')) })).rejects.toThrow('bad answer');
  });

  test('a timeout wins over the error that it causes in the talker', async () => {
    const talk = ({ output }) => once(output.resume(), 'end').then(() => Promise.reject(new Error('closed')));
    expect(await run('cat', { talk, timeoutMs: 50 })).toMatchObject({ stopped: 'timeout' });
  });

  test('a talker that still waits after the program has exited does not hang us', async () => {
    expect(await run('exit 3', { talk: () => new Promise(() => undefined) })).toMatchObject({ ok: false, code: 3 });
  });
});

describe('output', () => {
  test('lines arrive unmasked, with their stream', async () => {
    const lines = { stdout: [], stderr: [] };
    const { log } = await run('cat; echo $MY_TOKEN >&2; printf last', {
      input: 'one\r\n\ntwo\n',
      env: { MY_TOKEN: 'correct-horse' },
      onLine: (line, stream) => lines[stream].push(line),
    });
    expect(lines).toEqual({ stdout: ['one', '', 'two', 'last'], stderr: ['correct-horse'] });
    expect(log).not.toContain('correct-horse');
  });

  test('a line is cut at its limit, and a character may span chunks', () => {
    const lines = [];
    const splitter = lineSplitter((line) => lines.push(line), 4);
    for (const byte of Buffer.from('abcdefgh\né\n')) splitter.write(Buffer.of(byte));
    expect(lines).toEqual(['abcd', 'é']);
  });

  test('an error in onLine ends the command and is thrown', async () => {
    await expect(run('echo no json; sleep 100', { onLine: (line) => JSON.parse(line) })).rejects.toThrow(SyntaxError);
  });

  test.runIf(process.platform === 'linux')('the streams keep their order, and can be opened by name', async () => {
    expect((await run('echo 1; echo 2 > /dev/stderr; echo 3 > /dev/stdout; echo 4 >&2')).log).toBe('1\n2\n3\n4\n');
  });
});

describe('timers', () => {
  const fakeTime = () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    onTestFinished(() => vi.useRealTimers());
  };

  test('a night of suspension does not run a timer down', () => {
    fakeTime();
    const fire = vi.fn();
    awakeTimer(60_000, fire);
    const awake = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => awake() + 8 * 3_600_000);
    vi.advanceTimersByTime(55_000);
    const early = fire.mock.calls.length;
    vi.advanceTimersByTime(5000);
    clock.mockRestore();
    expect([early, fire.mock.calls.length]).toEqual([0, 1]);
  });

  test('output puts off a stall, also while isBusy is being asked', async () => {
    fakeTime();
    const stalled = vi.fn();
    const timer = stallTimer(
      { ms: 5000, isBusy: () => new Promise((answer) => setTimeout(answer, 1000, false)) },
      stalled,
    );
    for (const quiet of [4900, 5500, 5900]) {
      timer.restart();
      await vi.advanceTimersByTimeAsync(quiet);
    }
    expect(stalled).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(200);
    expect(stalled).toHaveBeenCalledOnce();
  });
});
