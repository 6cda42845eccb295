import { spawn, spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Env } from '../store/git.ts';

export interface Launch {
  /** A shell command from the config file. */
  run: string;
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
}

const WINDOWS = process.platform === 'win32';

/** Ends a process that was started detached, with everything that it started. */
export function killTree(pid: number, signal: NodeJS.Signals = 'SIGKILL') {
  try {
    if (WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/T', '/F']);
    else process.kill(-pid, signal);
  } catch {
    // Nothing of it is left.
  }
}

/** Runs a command to its end, its timeout or an abort, and leaves no process of it behind. */
export function runCommand({ run, under = [], cwd, env, input, log, timeoutMs, signal }: Launch): Promise<Ending> {
  const output = openSync(log, 'a');
  const options = {
    cwd,
    env,
    stdio: [input === undefined ? ('ignore' as const) : ('pipe' as const), output, output],
    detached: !WINDOWS,
    windowsHide: true,
  };
  const [wrapper, ...rest] = under;
  const child = wrapper
    ? spawn(wrapper, [...rest, ...(WINDOWS ? ['cmd', '/c'] : ['/bin/sh', '-c']), run], options)
    : spawn(run, { ...options, shell: true });
  closeSync(output);
  child.stdin?.on('error', () => undefined).end(input);
  return new Promise((resolve) => {
    let cause: string | undefined;
    const stop = (why?: string) => {
      cause ??= why;
      if (child.pid) killTree(child.pid);
    };
    const interrupt = () => stop('was interrupted');
    const timer = setTimeout(stop, Math.min(timeoutMs, 2 ** 31 - 1), `timed out after ${timeoutMs / 1000}s`);
    const end = (ok: boolean, how: string) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', interrupt);
      stop();
      resolve({ ok: ok && !cause, how: cause ?? how });
    };
    if (signal?.aborted) interrupt();
    signal?.addEventListener('abort', interrupt);
    child.on('error', (error) => end(false, `could not start (${error.message})`));
    child.on('exit', (code, killedBy) =>
      end(code === 0, killedBy ? `was killed by ${killedBy}` : `exited with ${code}`),
    );
  });
}
