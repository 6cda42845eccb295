import { lineSplitter } from '../../exec/output/lines.ts';
import { promptFor } from '../chat/skill.ts';
import type { Driver, DriverEnding } from './driver.ts';

/** Reads a plugin's line. `text` is the model's last message or the host's error, and `status` that error's HTTP status. */
function endingOf(line: string): DriverEnding {
  try {
    const { ok, text, status } = JSON.parse(line);
    const said = typeof text === 'string' ? text : undefined;
    if (ok === true) return { ok, lastMessage: said };
    return { ok: false, isLimit: status === 429, summary: said || 'The model call failed.' };
  } catch {
    return { ok: false, summary: "The host's plugin wrote a line that is not JSON." };
  }
}

/**
 * Drives a session from inside: the host's plugin reads `{ prompt }` lines from `output`, writes an `{ ok }` line to
 * `input` whenever the model stops, and closes `input` when the person interrupts or leaves.
 */
export function bridge(
  input: NodeJS.ReadableStream,
  output: NodeJS.WritableStream,
  signal?: AbortSignal,
): { driver: Driver; closed: AbortSignal; close(): void } {
  const closed = new AbortController();
  // A line that comes while no turn is out follows the person's own conversation, and means nothing here.
  let settle: ((ending: DriverEnding) => void) | undefined;
  const stopped = { ok: false, stop: true, summary: 'The person interrupted the session.' };
  const lines = lineSplitter((line) => settle?.(endingOf(line)));
  const read = (chunk: Buffer | string) => lines.write(Buffer.from(chunk));
  function close() {
    input.off('data', read).pause();
    settle?.(stopped);
    closed.abort();
  }
  input.on('data', read).on('end', close);
  if (signal?.aborted) close();
  signal?.addEventListener('abort', close, { signal: closed.signal });
  // The session is the person's, so a turn that is cut short is not interrupted: the next waits until the model stops.
  const driver: Driver = ({ prompt }) =>
    new Promise((resolve) => {
      if (closed.signal.aborted) return resolve(stopped);
      settle = resolve;
      output.write(`${JSON.stringify({ prompt: promptFor(prompt) })}\n`);
    });
  return { driver, closed: closed.signal, close };
}
