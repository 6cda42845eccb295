import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import { powerShellArguments } from '../../system/programs.ts';
import { PS_ARGUMENTS } from './list.ts';
import { GRACE_MS } from './tree.ts';
import { END_ORPHANS } from './windows.ts';

const MARK_PREFIX = 'LOOPX_PROCESS_';
/** Each loopx process marks with a variable of its own, so the commands of a nested one carry both marks. */
const MARK_NAME = `${MARK_PREFIX}${process.pid}_${Math.random().toString().slice(2)}`;

const LIST_MARKED =
  process.platform === 'linux'
    ? `grep -ls '${MARK_NAME}=[0-9]' /proc/[0-9]*/environ | cut -d/ -f3`
    : `ps ${PS_ARGUMENTS.join(' ')} | awk '/ ${MARK_NAME}=[0-9]/ { print $1 }'`;

// Both watchdogs read lines that list the running commands, or say "idle". Their input ends when we do.
const SHELL_WATCHDOG = `
export PATH=/usr/bin:/bin:$PATH LC_ALL=C
groups=idle
while read -r line; do groups=$line; done
[ "$groups" = idle ] && exit
signal() {
  marked=$(${LIST_MARKED})
  groups="$groups $marked"
  for group in $groups; do kill -s $1 -- -$group; done
  for pid in $marked; do kill -s $1 $pid; done
}
signal TERM; sleep ${GRACE_MS / 1000}; signal KILL; signal KILL`;

const WINDOWS_WATCHDOG = `
let parents = 'idle';
require('readline').createInterface({ input: process.stdin }).on('line', (line) => { parents = line; }).on('close', () => {
  const env = { ...process.env, LOOPX_PARENTS: parents, LOOPX_ENDED: Date.now() };
  if (parents !== 'idle') require('child_process').spawnSync('powershell.exe', process.argv.slice(1), { env, windowsHide: true });
});`;

let watchdog: Writable | undefined;
let commands = 0;
/** What the watchdog needs to find each running command. It is empty while the command starts. */
const running = new Map<number, string>();

function startWatchdog(): Writable | undefined {
  const [program, args]: [string, string[]] =
    process.platform === 'win32'
      ? [process.execPath, ['-e', WINDOWS_WATCHDOG, '--', ...powerShellArguments(END_ORPHANS)]]
      : ['/bin/sh', ['-c', SHELL_WATCHDOG]];
  const child = spawn(program, args, {
    cwd: '/',
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  const forget = () => {
    watchdog = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  return child.stdin?.on('error', () => undefined);
}

function tellWatchdog() {
  watchdog ??= startWatchdog();
  watchdog?.write(`${running.size ? [...running.values()].join(' ') : 'idle'}\n`);
}

/** Has one command's processes ended if this process dies first. One watchdog serves all commands. */
export function watchCommand() {
  const id = ++commands;
  const since = Date.now();
  // biome-ignore lint/style/noProcessEnv: the marks that this process carries must pass through a filtered environment
  const outerMarks = Object.entries(process.env).filter(([name]) => name.startsWith(MARK_PREFIX));
  running.set(id, '');
  tellWatchdog();
  return {
    mark: `${MARK_NAME}=${id}`,
    /** To add to the command's environment. */
    env: { ...Object.fromEntries(outerMarks), [MARK_NAME]: String(id) },
    started(pid: number) {
      running.set(id, process.platform === 'win32' ? `${pid}:${since}` : String(pid));
      tellWatchdog();
    },
    release() {
      running.delete(id);
      tellWatchdog();
    },
  };
}
