import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import spawn from 'cross-spawn';
import type { CommandExit, PreparedCommand } from '../command.ts';
import { type Pipe, takePipe } from '../output/pipes.ts';
import { startOf } from './list.ts';
import { endTree } from './tree.ts';
import { watchCommand } from './watchdog.ts';
import { asOneCmdLine, endWindowsTree, withoutShim } from './windows.ts';

export interface Started {
  input?: Writable;
  stdout: Readable;
  /** Absent where both streams share one pipe, which keeps their order. */
  stderr?: Readable;
  exited: Promise<CommandExit>;
  /** Ends whatever is left of the command. It must be called once. */
  end(): Promise<void>;
}

const WINDOWS = process.platform === 'win32';

function wordsOf({ run, under = [], cwd, env }: PreparedCommand): { words: string[]; shell: boolean } {
  if (typeof run !== 'string') {
    const words = under.concat(run);
    return { words: WINDOWS ? withoutShim(words, cwd, env) : words, shell: false };
  }
  if (!WINDOWS) return { words: [...under, '/bin/sh', '-c', run], shell: false };
  const line = asOneCmdLine(run);
  return under.length ? { words: [...under, 'cmd', '/c', line], shell: false } : { words: [line], shell: true };
}

const exitOf = (child: ChildProcess) =>
  new Promise<CommandExit>((resolve) => {
    // On Windows a missing program shows only when cmd.exe has exited.
    child.on('error', (error) => resolve(unstarted(error.message)));
    child.on('exit', (code, signal) =>
      resolve(
        code === null
          ? { ok: false, how: `was killed by ${signal}` }
          : { ok: code === 0, how: `exited with ${code}`, code },
      ),
    );
  });

export const unstarted = (why: string): CommandExit => ({
  ok: false,
  how: `could not start (${why})`,
  unstarted: true,
});

/** Starts a command in a session of its own, marked and watched. Rejects if it cannot be started. */
export async function startProcess(launch: PreparedCommand): Promise<Started> {
  const out = await takePipe();
  const err = launch.onLine || launch.talk ? await takePipe() : out;
  const pipes = [...new Set([out, err])].filter((pipe) => pipe !== undefined);
  const watch = watchCommand();
  const startedAt = Date.now();
  let endedAt: number | undefined;
  try {
    const { words, shell } = wordsOf(launch);
    const child = spawn(words[0] ?? '', words.slice(1), {
      cwd: launch.cwd,
      env: { ...launch.env, ...watch.env },
      shell,
      stdio: [
        launch.input === undefined && !launch.talk ? 'ignore' : 'pipe',
        out?.write ?? 'pipe',
        err?.write ?? 'pipe',
      ],
      detached: !WINDOWS,
      windowsHide: true,
    });
    if (!child.pid) throw (await once(child, 'error'))[0];
    watch.started(child.pid);
    const tree = { root: child.pid, mark: watch.mark, since: startOf(child.pid) };
    // With no buffer of its own, a stream that is paused stops reading at once.
    const reading = { readable: true, writable: false, highWaterMark: 1 };
    const reader = (pipe: Pipe) => new Socket({ fd: pipe.read, ...reading });
    return {
      input: child.stdin?.on('error', () => undefined),
      stdout: out ? reader(out) : (child.stdout as Readable),
      stderr: child.stderr ?? (err && err !== out ? reader(err) : undefined),
      exited: exitOf(child).finally(() => {
        endedAt = Date.now();
      }),
      async end() {
        const isKept = launch.mayStartServer && endedAt !== undefined;
        if (!isKept) await (WINDOWS ? endWindowsTree(tree.root, startedAt, endedAt) : endTree(tree));
        watch.release();
        child.stdin?.destroy();
        // A process that survived the kill must not keep us from exiting.
        child.unref();
      },
    };
  } catch (error) {
    watch.release();
    for (const pipe of pipes) closeSync(pipe.read);
    throw error;
  } finally {
    for (const pipe of pipes) closeSync(pipe.write);
  }
}
