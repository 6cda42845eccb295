import { oneLine } from '../../core/text.ts';
import { msBetween, span } from '../../core/time.ts';
import { describeEvent, type RunEvent } from '../../engine/loop/options.ts';
import { clipToWidth } from '../../render/width.ts';
import type { Invocation } from '../command.ts';
import { LiveArea } from '../run/live-area.ts';

/**
 * Shows a run on standard error. A terminal gets one live line for the wait; a log file gets
 * a line only when the wait changes.
 */
export function liveLine({ io, paint }: Invocation, now: () => string) {
  const area = new LiveArea(io);
  let shown: string | undefined;
  let ticking: NodeJS.Timeout | undefined;
  const clear = () => {
    area.erase();
    clearInterval(ticking);
  };
  const keep = (text: string, since: string) => {
    const row = () => `${span(msBetween(since, now()))} ${oneLine(text, 300)}`;
    const draw = () => area.draw((columns) => [clipToWidth(row(), columns)]);
    ticking = setInterval(draw, 1000).unref();
    draw();
  };
  const on_event = (event: RunEvent) => {
    const text = describeEvent(event);
    clear();
    if (event.kind === 'waiting' && io.screen) return keep(text, event.decision.waiting_on[0]?.since ?? now());
    if (event.kind === 'waiting' && text === shown) return;
    shown = text;
    const failed = event.kind === 'ended' && event.report.failure;
    const log = event.kind === 'started' ? paint.dim(` (log: ${event.log})`) : '';
    io.err(`${paint.dim(`${now().slice(0, 19)}Z`)} ${failed ? paint.red(text) : text}${log}\n`);
    if (event.kind === 'started' && io.screen) keep(`working on ${event.turn.todo ?? `the ${event.turn.kind}`}`, now());
  };
  return { on_event, clear };
}
