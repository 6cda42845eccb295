import { spawnSync } from 'node:child_process';
import { closeSync, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import spawn from 'cross-spawn';
import { redacted } from '../core/secrets.ts';
import { lineSplitter } from './output-lines.ts';
import { awakeTimer, type Stall, stallTimer, waitAtMost } from './process-timer.ts';

export type Env = Record<string, string | undefined>;

export interface Launch {
  /** A shell command from the config file, or a program with its arguments. */
  run: string | string[];
  /** A command that runs the rest of its arguments, such as a sandbox. */
  under?: string[];
  cwd: string;
  env: Env;
  input?: string;
  /** The file to which both output streams are appended. It is private, masked and capped. */
  log: string;
  /** Values to mask in the log besides those of secret-looking variables in `env`. */
  secrets?: string[];
  /** Time for which the machine is suspended counts neither here nor toward `stall`. */
  timeoutMs: number;
  stall?: Stall;
  signal?: AbortSignal;
  /** Gets each line of output, unmasked. If it throws, the command is ended and `runCommand` rejects. */
  onLine?(line: string, stream: 'stdout' | 'stderr'): void;
  /**
   * Speaks a protocol with the program, whose standard output then goes neither to the log nor to `onLine`. When the
   * promise settles, the program's input is closed and it is ended after a short grace. That counts as ok, unless the
   * promise rejected: then `runCommand` rejects too. After a timeout, stall or abort the promise is ignored.
   */
  talk?(streams: { input: Writable; output: Readable }): Promise<void>;
}

export interface CommandExit {
  ok: boolean;
  /** How it ended, to follow the command's name: "exited with 1". */
  how: string;
  /** The exit code, if the program exited by itself. */
  code?: number;
  /** Why we stopped it, if we did. */
  stopped?: 'timeout' | 'stall' | 'abort';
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

/** Runs a command to its end, its timeout, a stall or an abort, and leaves no process of it behind. */
export async function runCommand(launch: Launch): Promise<CommandExit> {
  const { run, under = [], cwd, env, input, timeoutMs, stall, signal, onLine, talk } = launch;
  if (signal?.aborted) return { ok: false, how: 'was interrupted', stopped: 'abort' };
  const shell = typeof run === 'string' && under.length === 0;
  const words = typeof run === 'string' && !shell ? [...(WINDOWS ? ['cmd', '/c'] : ['/bin/sh', '-c']), run] : run;
  const [program = '', ...args] = under.concat(words);
  const log = openSync(launch.log, 'a', 0o600);
  const output = onLine || talk || stall ? 'pipe' : log;
  const child = spawn(program, args, {
    cwd,
    env,
    shell,
    stdio: [input === undefined && !talk ? 'ignore' : 'pipe', output, output],
    detached: !WINDOWS,
    windowsHide: true,
  });
  child.stdin?.on('error', () => undefined);
  const watchdog = guard(child.pid);
  let stop: (stopped: CommandExit['stopped'], how: string) => void = () => undefined;
  const stopped = new Promise<CommandExit>((resolve) => {
    stop = (stopped, how) => resolve({ ok: false, how, stopped });
  });
  const interrupt = () => stop('abort', 'was interrupted');
  signal?.addEventListener('abort', interrupt);
  const timeout = awakeTimer(timeoutMs, () => stop('timeout', `timed out after ${timeoutMs / 1000}s`));
  const silence = stall && stallTimer(stall, () => stop('stall', `showed no sign of work for ${stall.ms / 1000}s`));
  const closed = new Promise((resolve) => child.on('close', resolve));
  const exited = new Promise<CommandExit>((resolve) => {
    child.on('error', (error) => resolve({ ok: false, how: `could not start (${error.message})`, unstarted: true }));
    child.on('exit', (code, by) =>
      resolve({ ok: code === 0, how: by ? `was killed by ${by}` : `exited with ${code}`, code: code ?? undefined }),
    );
  });
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.on('data', () => silence?.restart());
    if (talk && name === 'stdout') continue;
    const lines = lineSplitter((line) => onLine?.(line, name));
    child[name]
      ?.on('data', (chunk) => writeSync(log, chunk))
      .on('data', lines.write)
      .on('end', lines.end);
  }
  const converse = async () => {
    if (!talk || !child.pid || !child.stdin || !child.stdout) return void child.stdin?.end(input);
    const talked = talk({ input: child.stdin, output: child.stdout.pipe(new PassThrough()) }).then(() => true);
    const finished = await Promise.race([talked, exited.then(() => waitAtMost(GRACE_MS, talked))]);
    child.stdin.end();
    await waitAtMost(GRACE_MS, exited);
    return finished
      ? { ok: true, how: 'finished', code: child.exitCode ?? undefined }
      : { ...(await exited), ok: false };
  };
  try {
    return await Promise.race([stopped, converse().then((exit) => exit ?? exited)]);
  } finally {
    timeout.cancel();
    silence?.cancel();
    signal?.removeEventListener('abort', interrupt);
    const running = child.exitCode === null && child.signalCode === null;
    const groups = child.pid ? (running ? groupsUnder(child.pid) : [child.pid]) : [];
    for (const group of groups) killTree(group, 'SIGTERM');
    await waitAtMost(GRACE_MS, exited);
    for (const group of groups) killTree(group);
    watchdog?.kill('SIGKILL');
    await waitAtMost(GRACE_MS, closed);
    child.stdout?.destroy();
    child.stderr?.destroy();
    closeSync(log);
  }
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
