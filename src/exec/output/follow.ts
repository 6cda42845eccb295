import { secretValuesIn } from '../../core/secrets.ts';
import { waitAtMost } from '../../system/timer.ts';
import type { PreparedCommand } from '../command.ts';
import type { Started } from '../process/start.ts';
import { lineSplitter, type Sink } from './lines.ts';
import { masker } from './mask.ts';

/** How long output may stay open after the command's processes were ended. One that we could not find may hold it. */
const DRAIN_MS = 500;

/** Each read has a fixed cost. So where small pieces come without pause, they are left to gather in the pipe for a moment. */
const REST_MS = 10;
const SMALL_BYTES = 8192;

function trickleWatch() {
  let [lastMs, inRow] = [0, 0];
  return ({ length }: Buffer) => {
    const nowMs = performance.now();
    inRow = nowMs - lastMs < 3 * REST_MS ? inRow + 1 : 0;
    lastMs = nowMs;
    return length < SMALL_BYTES && inRow > 20;
  };
}

interface Listeners {
  onOutput(): void;
  /** Gets what `onLine` threw. */
  onError(error: unknown): void;
}

/** Passes a command's output to its log and to `onLine`. */
export function followOutput(launch: PreparedCommand, command: Started, log: Sink, { onOutput, onError }: Listeners) {
  const secrets = [...secretValuesIn(launch.env), ...(launch.secrets ?? [])];
  const follow = (name: 'stdout' | 'stderr') => {
    const stream = command[name];
    if (!stream) return [];
    const onLine = (line: string) => {
      try {
        launch.onLine?.(line, name);
      } catch (error) {
        onError(error);
      }
    };
    const skim = name === 'stdout' ? launch.skim : undefined;
    const forTalker = launch.talk && name === 'stdout';
    const sinks = forTalker
      ? []
      : [masker(secrets, log.write), ...(launch.onLine ? [lineSplitter(onLine, undefined, skim)] : [])];
    const isTrickle = trickleWatch();
    const rest = () => {
      stream.pause();
      setTimeout(() => stream.resume(), REST_MS);
    };
    stream.on('error', () => undefined);
    stream.on('data', (chunk: Buffer) => {
      onOutput();
      for (const sink of sinks) sink.write(chunk);
      if (!forTalker && isTrickle(chunk)) rest();
    });
    return { stream, sinks, closed: new Promise((resolve) => stream.on('close', resolve)) };
  };
  const followed = (['stdout', 'stderr'] as const).flatMap(follow);
  let talkersLines: Sink | undefined = masker(secrets, log.write);
  /** A talker may go on after the command was stopped. Its lines are then dropped, because the log is closed. */
  const logLine = (line: string) => talkersLines?.write(Buffer.from(`${line}\n`));
  /** Reads the rest of the output, and stops. */
  const finish = async () => {
    await waitAtMost(DRAIN_MS, Promise.all(followed.map(({ closed }) => closed)));
    for (const { stream, sinks } of followed) {
      stream.destroy();
      for (const sink of sinks) sink.end();
    }
    talkersLines?.end();
    talkersLines = undefined;
  };
  return { logLine, finish };
}
