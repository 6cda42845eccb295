import { clip } from '../../core/text.ts';
import { msBetween, span } from '../../core/time.ts';
import { describeEvent, type RunEvent } from '../../engine/loop/options.ts';
import type { Invocation } from '../command.ts';

const CLEAR = '\r\x1b[2K';

/**
 * Shows a run on standard error. A terminal gets one live line for the wait, kept from wrapping; a log file gets
 * a line only when the wait changes.
 */
export function liveLine({ io, paint }: Invocation, now: () => string) {
  let shown: string | undefined;
  let ticking: NodeJS.Timeout | undefined;
  const clear = () => {
    if (ticking) io.err(CLEAR);
    clearInterval(ticking);
    ticking = undefined;
  };
  const keep = (text: string, since: string) => {
    const draw = () => io.err(`${CLEAR}\x1b[?7l${paint.dim(span(msBetween(since, now())))} ${clip(text, 300)}\x1b[?7h`);
    ticking = setInterval(draw, 5000).unref();
    draw();
  };
  const on_event = (event: RunEvent) => {
    const text = describeEvent(event);
    clear();
    if (event.kind === 'waiting' && io.terminal) return keep(text, event.decision.waiting_on[0]?.since ?? now());
    if (event.kind === 'waiting' && text === shown) return;
    shown = text;
    const failed = event.kind === 'ended' && event.report.failure;
    const log = event.kind === 'started' ? paint.dim(` (log: ${event.log})`) : '';
    io.err(`${paint.dim(`${now().slice(0, 19)}Z`)} ${failed ? paint.red(text) : text}${log}\n`);
    if (event.kind === 'started' && io.terminal)
      keep(`working on ${event.turn.todo ?? `the ${event.turn.kind}`}`, now());
  };
  return { on_event, clear };
}
