import { spawnSync } from 'node:child_process';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import spawn from 'cross-spawn';
import { redacted } from '../core/secrets.ts';
import type { Env } from '../git/git.ts';

export interface Launch {
  /** A shell command from the config file, or a program with its arguments. */
  run: string | string[];
  /** A command that runs the rest of its arguments, such as a sandbox. */
  under?: string[];
  cwd: string;
  env: Env;
  input?: string;
  /** The file that takes both output streams. */
  log: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Ending {
  ok: boolean;
  /** How it ended, to follow the command's name: "exited with 1". */
  how: string;
  /** There is no such program, or it may not be run. */
  unstarted?: boolean;
}

const WINDOWS = process.platform === 'win32';
/** Between the request to end and the kill, so that git can drop its locks and an agent can save its session. */
const GRACE_MS = 2000;

/** Ends a process that was started detached, with its process group. */
export function killTree(pid: number, signal: NodeJS.Signals = 'SIGKILL') {
  try {
    if (WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/T', '/F']);
    else process.kill(-pid, signal);
  } catch {
    // Nothing of it is left.
  }
}

/** The process groups under a detached process. Agents give each tool call a group of its own. */
function groupsUnder(pid: number): number[] {
  const listing = WINDOWS ? '' : spawnSync('ps', ['-A', '-o', 'pid=,ppid=,pgid='], { encoding: 'utf8' }).stdout;
  const rows = (listing ?? '').split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const found = new Map([[pid, pid]]);
  for (const [parent] of found)
    for (const [id = 0, ppid, group = 0] of rows) if (ppid === parent || group === parent) found.set(id, group);
  return [...new Set(found.values())];
}

/** Ends the group if we are killed first: the shell's input closes only then. Windows does this by itself. */
function guard(pid: number | undefined) {
  if (WINDOWS || !pid) return undefined;
  const script = 'read _; kill -TERM -$0; sleep 2; kill -KILL -$0';
  return spawn('/bin/sh', ['-c', script, String(pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    cwd: '/',
  }).on('error', () => undefined);
}

/** Runs a command to its end, its timeout or an abort, and leaves no process of it behind. */
export function runCommand({ run, under = [], cwd, env, input, log, timeoutMs, signal }: Launch): Promise<Ending> {
  if (signal?.aborted) return Promise.resolve({ ok: false, how: 'was interrupted' });
  const shell = typeof run === 'string' && under.length === 0;
  const words = typeof run === 'string' && !shell ? [...(WINDOWS ? ['cmd', '/c'] : ['/bin/sh', '-c']), run] : run;
  const [program = '', ...args] = under.concat(words);
  const output = openSync(log, 'a');
  const child = spawn(program, args, {
    cwd,
    env,
    shell,
    stdio: [input === undefined ? 'ignore' : 'pipe', output, output],
    detached: !WINDOWS,
    windowsHide: true,
  });
  closeSync(output);
  child.stdin?.on('error', () => undefined).end(input);
  const watchdog = guard(child.pid);
  return new Promise((resolve) => {
    let cause: string | undefined;
    let groups = child.pid ? [child.pid] : [];
    const kill = (how?: NodeJS.Signals) => {
      for (const group of groups) killTree(group, how);
    };
    const stop = (why: string) => {
      if (cause) return;
      cause = why;
      groups = groups.flatMap(groupsUnder);
      kill('SIGTERM');
      clearTimeout(timer);
      timer = setTimeout(kill, GRACE_MS);
    };
    const interrupt = () => stop('was interrupted');
    let timer = setTimeout(stop, Math.min(timeoutMs, 2 ** 31 - 1), `timed out after ${timeoutMs / 1000}s`);
    const end = (ending: Ending) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', interrupt);
      kill();
      watchdog?.kill('SIGKILL');
      resolve(cause ? { ok: false, how: cause } : ending);
    };
    signal?.addEventListener('abort', interrupt);
    child.on('error', (error) => end({ ok: false, how: `could not start (${error.message})`, unstarted: true }));
    child.on('exit', (code, killedBy) =>
      end({ ok: code === 0, how: killedBy ? `was killed by ${killedBy}` : `exited with ${code}` }),
    );
  });
}

/** The last lines of a log, without credentials. A log that is gone has none. */
export function tailOf(log: string, lines = 20): string {
  try {
    const [file, bytes] = [openSync(log, 'r'), Buffer.alloc(3000)];
    const length = readSync(file, bytes, 0, bytes.length, Math.max(0, fstatSync(file).size - bytes.length));
    closeSync(file);
    return redacted(bytes.toString('utf8', 0, length).trimEnd().split('\n').slice(-lines).join('\n'));
  } catch {
    return '';
  }
}
