import { messageOf } from '../../core/errors.ts';
import type { CommandExit } from '../../exec/command.ts';
import { awakeTimer } from '../../system/timer.ts';
import type { Driver, DriverEnding } from '../drivers/driver.ts';
import { readingOf } from './purpose.ts';
import { HostReport } from './report.ts';
import { resultOf } from './result.ts';
import type { AgentResult, TurnRequest } from './types.ts';

function reportOf({ ok, summary, lastMessage, isLimit }: DriverEnding): HostReport {
  const report = new HostReport();
  if (ok) report.message(summary);
  else report.finish({ message: summary, isLimit });
  if (lastMessage) report.printed(lastMessage.split('\n'));
  return report;
}

/** Has a driver take one turn, and judges it as a program's turn is judged. A driver shows no progress, so none stalls. */
export async function runDriver(driver: Driver, turn: TurnRequest): Promise<AgentResult> {
  const timedOut = new AbortController();
  const timer = awakeTimer(turn.timeoutMs, () => timedOut.abort());
  const signal = turn.signal ? AbortSignal.any([turn.signal, timedOut.signal]) : timedOut.signal;
  let ending: DriverEnding;
  try {
    ending = await driver({ ...turn, signal });
  } catch (error) {
    ending = { ok: false, summary: messageOf(error) };
  } finally {
    timer.cancel();
  }
  const stoppedByPerson = (ending.stop && !signal.aborted) || undefined;
  const isInterrupted = !ending.ok && (ending.stop || turn.signal?.aborted);
  const exit: CommandExit = timedOut.signal.aborted
    ? { ok: false, how: `timed out after ${turn.timeoutMs / 1000}s`, stopped: 'timeout' }
    : isInterrupted
      ? { ok: false, how: 'was interrupted', stopped: 'abort' }
      : { ok: ending.ok, how: ending.ok ? 'finished' : 'failed' };
  const report = reportOf(ending);
  return { ...resultOf({ exit, report, closingLines: [], now: Date.now(), ...readingOf(turn) }), stoppedByPerson };
}
