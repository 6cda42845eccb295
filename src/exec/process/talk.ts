import { PassThrough, type Writable } from 'node:stream';
import { waitAtMost } from '../../system/timer.ts';
import type { CommandExit, PreparedCommand } from '../command.ts';
import type { Started } from './start.ts';
import { GRACE_MS } from './tree.ts';

/** Lets `talk` speak with a program, and then gives the program time to exit. `onDone` is called between the two. */
export async function talkTo(
  command: Started,
  talk: NonNullable<PreparedCommand['talk']>,
  log: (line: string) => void,
  onDone: () => void,
): Promise<CommandExit> {
  const input = command.input as Writable;
  // The talker gets a stream of its own, which it may read late or destroy.
  const output = command.stdout.pipe(new PassThrough()).on('error', () => undefined);
  command.stdout.on('close', () => output.end());
  let exit: CommandExit | undefined;
  const exited = command.exited.then((result) => {
    exit = result;
  });
  try {
    const talked = talk({ input, output, log }).then(() => true);
    // A talker may wait for ever for the answer of a program that has exited.
    const finished = await Promise.race([talked, exited.then(() => waitAtMost(GRACE_MS, talked))]);
    if (!finished) return { ...(await command.exited), ok: false };
  } finally {
    onDone();
    command.stdout.unpipe(output).resume();
    input.end();
    await waitAtMost(GRACE_MS, exited);
  }
  return { ok: true, how: exit?.how ?? 'was ended after its last answer', code: exit?.code };
}
