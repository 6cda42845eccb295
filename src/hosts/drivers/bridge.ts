import { createInterface } from 'node:readline';
import type { Driver, Outcome } from './driver.ts';

/**
 * Drives a session from inside: the host's plugin reads `{ prompt }` lines from `output`, writes an `{ ok }` line to
 * `input` whenever the model stops, and closes `input` when the person interrupts or leaves.
 */
export function bridge(input: NodeJS.ReadableStream, output: NodeJS.WritableStream) {
  const closed = new AbortController();
  // A line that comes while no turn is out follows the person's own conversation, and means nothing here.
  let settle: ((outcome: Outcome) => void) | undefined;
  const stopped = { ok: false, stop: true, summary: 'The person interrupted the session.' };
  const lines = createInterface({ input })
    .on('line', (line) =>
      settle?.(JSON.parse(line).ok ? { ok: true } : { ok: false, summary: 'The model call failed.' }),
    )
    .on('close', () => {
      settle?.(stopped);
      closed.abort();
    });
  const driver: Driver = ({ prompt, signal }) =>
    new Promise((resolve) => {
      if (closed.signal.aborted) return resolve(stopped);
      settle = resolve;
      // The model may still be at work, so no further turn may be sent after this one.
      signal.addEventListener('abort', () => resolve({ ...stopped, summary: 'The turn was cut short.' }));
      output.write(`${JSON.stringify({ prompt })}\n`);
    });
  return { driver, closed: closed.signal, close: () => lines.close() };
}
