import { messageOf } from '../../core/errors.ts';
import { awakeTimer, stallTimer } from '../../system/timer.ts';
import type { CommandExit, PreparedCommand } from '../command.ts';
import { openCappedLog } from '../output/capped-log.ts';
import { followOutput } from '../output/follow.ts';
import type { Sink } from '../output/lines.ts';
import { type Started, startProcess, unstarted } from './start.ts';
import { talkTo } from './talk.ts';

const INTERRUPTED = 'was interrupted';
const NO_LOG: Sink = { write() {}, end() {} };

/** Waits for whatever ends a started command first, and then ends all its processes. */
async function supervise(launch: PreparedCommand, command: Started, log: Sink): Promise<CommandExit> {
  const { timeoutMs, stall, signal, talk } = launch;
  let settle: (exit?: CommandExit) => void;
  const settled = new Promise<CommandExit | undefined>((resolve) => {
    settle = resolve;
  });
  const errors: unknown[] = [];
  const onError = (error: unknown) => {
    if (errors.length === 0) errors.push(error);
    settle();
  };
  const stop = (stopped: CommandExit['stopped'], how: string) => settle({ ok: false, how, stopped });
  const interrupt = () => stop('abort', INTERRUPTED);
  const timeout = awakeTimer(timeoutMs, () => stop('timeout', `timed out after ${timeoutMs / 1000}s`));
  const silence = stall && stallTimer(stall, () => stop('stall', `showed no sign of work for ${stall.ms / 1000}s`));
  const cancelTimers = () => {
    timeout.cancel();
    silence?.cancel();
  };
  const output = followOutput(launch, command, log, { onOutput: () => silence?.restart(), onError });
  signal?.addEventListener('abort', interrupt);
  if (signal?.aborted) interrupt();
  if (!talk) command.input?.end(launch.input);
  let exit: CommandExit | undefined;
  try {
    exit = await Promise.race([settled, talk ? talkTo(command, talk, output.logLine, cancelTimers) : command.exited]);
  } finally {
    cancelTimers();
    signal?.removeEventListener('abort', interrupt);
    await command.end();
    await output.finish();
  }
  if (!exit || errors.length) throw errors[0];
  return exit;
}

/** Runs a command to its end, its timeout, a stall or an abort, and leaves no process of it behind. */
export async function runCommand(launch: PreparedCommand): Promise<CommandExit> {
  if (launch.signal?.aborted) return { ok: false, how: INTERRUPTED, stopped: 'abort' };
  const log = launch.log === undefined ? NO_LOG : openCappedLog(launch.log);
  try {
    return await startProcess(launch).then(
      (command) => supervise(launch, command, log),
      (error) => unstarted(messageOf(error)),
    );
  } finally {
    log.end();
  }
}
