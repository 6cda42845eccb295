import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { keepAwake } from '../../src/system/awake.ts';
import { desktopNotifier } from '../../src/system/desktop.ts';
import { gone, isAlive, programUsing, scratch, standIn, start, written } from './support.js';

const RECORD = `printf '%s\\0' "$@" > "$HERE/arguments"; printf '%s\\0' "$LOOPX_TITLE" "$LOOPX_TEXT" > "$HERE/variables"`;
const recorded = (env, name) => readFileSync(join(env.HERE, name), 'utf8').split('\0').slice(0, -1);
const decoded = (script) => Buffer.from(script, 'base64').toString('utf16le');

describe('keeping the machine awake', () => {
  const KEEPER = `${RECORD}; echo $$ > "$HERE/pid"; exec cat`;

  test.each([
    ['linux', 'systemd-inhibit', (args) => args[0], '--what=idle:sleep'],
    ['darwin', 'caffeinate', (args) => args.join(' '), '-i cat'],
    ['win32', 'powershell.exe', (args) => decoded(args.at(-1)), 'SetThreadExecutionState(2147483649)'],
  ])('on %s, %s runs until it is released', async (platform, program, request, expected) => {
    const env = standIn(program, KEEPER);
    const release = keepAwake(env, platform);
    const pid = await written(join(env.HERE, 'pid'));
    expect(request(recorded(env, 'arguments'))).toContain(expected);
    expect(isAlive(pid)).toBe(true);
    release();
    await gone(pid);
  });

  test.each([
    ['exits', 'process.stdin.resume()', (child) => child.stdin.end()],
    ['is killed', 'setInterval(() => 0, 1000)', (child) => child.kill('SIGKILL')],
  ])('it ends when our process %s', async (_, wait, end) => {
    const env = standIn('systemd-inhibit', KEEPER);
    const program = await programUsing('system/awake', `system.keepAwake(process.env, 'linux'); ${wait}`);
    const child = start(process.execPath, [program], { env });
    const pid = await written(join(env.HERE, 'pid'));
    expect(isAlive(pid)).toBe(true);
    end(child);
    await gone(pid);
  });

  test('a missing program is no error', () => {
    expect(keepAwake({ PATH: scratch() })).not.toThrow();
  });
});

describe('a desktop notification', () => {
  const [TITLE, TEXT] = ['--wait "; $(id)', "<b>a</b> & C:\\new\n'two'"];
  const BUS = { DBUS_SESSION_BUS_ADDRESS: 'stand-in' };

  async function notified(program, platform) {
    const env = { ...standIn(program, RECORD), ...BUS };
    expect(await (await desktopNotifier(env, platform))(TITLE, TEXT)).toBe(true);
    return { args: recorded(env, 'arguments'), variables: recorded(env, 'variables') };
  }

  test('notify-send gets text that it reads neither as options nor as markup', async () => {
    const { args } = await notified('notify-send', 'linux');
    expect(args.slice(-3)).toEqual(['--', TITLE, "&lt;b&gt;a&lt;/b&gt; &amp; C:\\\\new\n'two'"]);
  });

  test('osascript gets the text as arguments of a fixed script', async () => {
    const { args } = await notified('osascript', 'darwin');
    expect(args.slice(-3)).toEqual(['--', TITLE, TEXT]);
    expect(args.slice(0, -3).join()).not.toContain('$(id)');
  });

  test('PowerShell gets the text in variables', async () => {
    const { args, variables } = await notified('powershell.exe', 'win32');
    expect(variables).toEqual([TITLE, TEXT]);
    expect(decoded(args.at(-1))).not.toContain('$(id)');
  });

  test('a program that fails has not shown it', async () => {
    const notify = await desktopNotifier({ ...standIn('notify-send', 'exit 1'), ...BUS }, 'linux');
    expect(await notify('a', 'b\0')).toBe(false);
  });

  test('there is none without the program, without a session bus, or over SSH', async () => {
    expect(await desktopNotifier({ PATH: scratch(), ...BUS }, 'linux')).toBeUndefined();
    expect(await desktopNotifier(standIn('notify-send', ''), 'linux')).toBeUndefined();
    expect(await desktopNotifier({ ...standIn('osascript', ''), SSH_CONNECTION: 'x' }, 'darwin')).toBeUndefined();
  });
});
