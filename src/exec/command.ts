import type { Readable, Writable } from 'node:stream';
import type { Env } from '../system/env.ts';
import type { Stall } from '../system/timer.ts';

/** A command, and how it is watched. */
export interface Command {
  /** A shell command from the config file, or a program with its arguments. */
  run: string | string[];
  cwd: string;
  input?: string;
  /** The file to which both output streams are appended. It is private, masked and capped. Without one, none is kept. */
  log?: string;
  /** Time for which the machine is suspended counts neither here nor toward `stall`. */
  timeoutMs: number;
  stall?: Stall;
  signal?: AbortSignal;
  /** It may start a server of the user's, so what it leaves running is kept if it exits by itself. */
  mayStartServer?: boolean;
  /** Gets each line of output, unmasked. If it throws, the command is ended and the launch rejects. */
  onLine?(line: string, stream: 'stdout' | 'stderr'): void;
  /** Is shown whole lines of standard output that came together, and gives those of them that `onLine` needs. */
  skim?(lines: string): string;
  /**
   * Speaks a protocol with the program, whose standard output then goes neither to the log nor to `onLine`. When the
   * promise settles, the program's input is closed and it is ended after a short grace. That counts as ok, unless the
   * promise rejected: then the launch rejects too. After a timeout, stall or abort the promise is ignored.
   * `log` adds a line to the log, masked like the program's own output.
   */
  talk?(streams: { input: Writable; output: Readable; log(line: string): void }): Promise<void>;
}

/** A command with what the launcher has decided for it. */
export interface PreparedCommand extends Command {
  env: Env;
  /** Values to mask in the log besides those of secret-looking variables in `env`. */
  secrets?: string[];
  /** A command that runs the rest of its arguments, such as a sandbox. */
  under?: string[];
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
  /** The hosts that it asked for, and that the sandbox refused. */
  refusedHosts?: string[];
}
