import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { rowsInPs } from '../../src/exec/process/list.ts';
import { membersOf } from '../../src/exec/process/tree.ts';
import { asOneCmdLine, withoutShim } from '../../src/exec/process/windows.ts';
import { withUsualPathName } from '../../src/system/env.ts';
import { isOnPath, programNamed } from '../../src/system/programs.ts';
import { gone, isAlive, programUsing, run, scratch, start, written } from './support.js';

/** Starts a daemon in a session of its own, whose parent is gone, and waits until it has written its id to a file. */
const daemon = (file, first = '', launcher = 'setsid') =>
  `(${launcher} sh -c '${first} echo $$ > ${file}; exec sleep 100' &); until [ -s ${file} ]; do sleep 0.02; done`;

/** A runner that passes its command a bare environment. */
const runner = () =>
  programUsing(
    'exec/process/run',
    `system.runCommand({ run: process.argv[2], cwd: '.', env: { PATH: process.env.PATH }, log: 'inner.log', timeoutMs: 100_000 })
       .then(({ how }) => console.log(how));`,
  );

describe.runIf(process.platform === 'linux')('no process is left', () => {
  test.each([
    ['a daemon', daemon('pid')],
    ['a daemon that ignores SIGTERM', daemon('pid', 'trap "" TERM;')],
    ['a child that cleared its environment', daemon('pid', '', 'env -i')],
    ['a daemon that is still starting', '(setsid sleep 100 & echo $! > pid)'],
  ])('%s ends with the command', async (_, command) => {
    const cwd = scratch();
    expect(await run(command, { cwd })).toMatchObject({ ok: true });
    expect(isAlive(await written(join(cwd, 'pid')))).toBe(false);
  });

  test('a stopped command may clean up, and what it prints then is logged', async () => {
    const controller = new AbortController();
    const command = 'trap "echo saved; exit" TERM; echo up; while :; do sleep 0.1; done';
    const { log } = await run(command, { signal: controller.signal, onLine: () => controller.abort() });
    expect(log).toContain('saved\n');
  });

  test("another command's daemon is left alone", async () => {
    const [cwd, other] = [scratch(), scratch()];
    const controller = new AbortController();
    const first = run(`until [ -e ${other}/pid ]; do sleep 0.02; done`, { cwd });
    const second = run(`${daemon('pid')}; sleep 100`, { cwd: other, signal: controller.signal });
    const pid = await written(join(other, 'pid'));
    await first;
    const survived = isAlive(pid);
    controller.abort();
    await second;
    expect([survived, isAlive(pid)]).toEqual([true, false]);
  });

  test('a process that we cannot find does not hang us by holding the output', async () => {
    const cwd = scratch();
    const exit = await run(`${daemon('pid', '', 'env -i setsid')}; printf done`, { cwd });
    const pid = Number(await written(join(cwd, 'pid')));
    onTestFinished(() => process.kill(pid));
    expect([exit.log, isAlive(pid)]).toEqual(['done', true]);
  });

  test('everything ends when the runner is killed, also under a nested runner', async () => {
    const [cwd, program] = [scratch(), await runner()];
    writeFileSync(join(cwd, 'inner.sh'), `${daemon('inner')}; sleep 100`);
    const command = `${daemon('outer', 'trap "" TERM;')}; ${daemon('bare', '', 'env -i')}; "${process.execPath}" "${program}" "sh inner.sh"`;
    const child = start(process.execPath, [program, command], { cwd });
    const pids = await Promise.all(['outer', 'bare', 'inner'].map((name) => written(join(cwd, name))));
    expect(pids.map(isAlive)).toEqual([true, true, true]);
    child.kill('SIGKILL');
    for (const pid of pids) await gone(pid);
  });

  test("a nested runner ends its own command's processes and no others", async () => {
    const [cwd, program] = [scratch(), await runner()];
    const nested = `"${process.execPath}" "${program}" "env > inner.env"`;
    const { log } = await run(`${daemon('outer')}; ${nested}; ps -o stat= -p $(cat outer)`, { cwd });
    expect(log).toMatch(/^exited with 0\n[^Z]/);
    expect(readFileSync(join(cwd, 'inner.env'), 'utf8').match(/^LOOPX_PROCESS_/gm).length).toBeGreaterThan(1);
  });
});

test("a listing by ps yields the marked processes, the root's group and their descendants", () => {
  const listing = `
      1     0     1 Ss   /sbin/launchd
     11     1    10 S    sleep 9
     20     1    20 Ss   daemon HOME=/h MARK=1
     21    20    21 S    worker
     22    20    20 Z    (worker)
     30     1    30 Ss   other MARK=12 XMARK=1`;
  expect(membersOf(rowsInPs(listing, 'MARK=1'), [10])).toEqual([11, 20, 21]);
});

describe('for Windows', () => {
  test('a copy of the environment has one PATH, however Windows spelled it', () => {
    expect(withUsualPathName({ Path: 'a', Other: 'b' }, 'win32')).toEqual({ PATH: 'a', Other: 'b' });
    expect(withUsualPathName({ Path: 'old', PATH: 'new' }, 'win32')).toEqual({ PATH: 'new' });
  });

  test.each([
    ['"%_prog%"  "%dp0%\\node_modules\\a\\cli.js" %*', [process.execPath], 'cli.js'],
    ['"%~dp0\\node.exe"  "%~dp0\\node_modules\\a\\cli.mjs" %*', [process.execPath], 'cli.mjs'],
    ['"%dp0%\\node_modules\\a\\a.exe"   %*', [], 'a.exe'],
  ])('an argument of several lines goes past the shim %s', (line, before, file) => {
    const PATH = scratch();
    writeFileSync(join(PATH, 'agent.cmd'), `@ECHO off\r\n${line}\r\n`, { mode: 0o755 });
    expect(withoutShim(['agent', 'a\nb'], '.', { PATH })).toEqual([
      ...before,
      join(PATH, 'node_modules/a', file),
      'a\nb',
    ]);
    expect(withoutShim(['agent', 'a b'], '.', { PATH })).toEqual(['agent', 'a b']);
  });

  test('a program is taken from PATH, and never from the working folder', () => {
    const PATH = scratch();
    writeFileSync(join(PATH, 'git.exe'), '', { mode: 0o755 });
    expect(programNamed('git', { PATH }, 'win32')).toBe(join(PATH, 'git.exe'));
    expect(isOnPath('git', { PATH: join(PATH, 'git.exe') })).toBe(false);
  });

  test('every line of a command runs', () => {
    expect(asOneCmdLine('npm ci\r\n\r\nnpm test\n')).toBe('npm ci && npm test');
  });
});
