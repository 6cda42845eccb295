import { clip, oneLine, printable } from '../../core/text.ts';
import type { CommandExit } from '../../exec/command.ts';
import { isLimitError, isLimitLine, LIMIT_EXIT_CODE } from './limit.ts';
import type { HostReport } from './report.ts';
import { resetTimeIn } from './reset-time.ts';
import type { AgentResult } from './types.ts';

/** A later reset is taken for a misreading: no host's limit lasts longer than a month. */
const LONGEST_WAIT_MS = 32 * 24 * 3600_000;

export interface EndedTurn {
  exit: CommandExit;
  report: HostReport;
  closingLines: string[];
  now: number;
  /** The agent's `TZ`. */
  timeZone?: string;
  mask(text: string): string;
}

/** The host's own error decides where there is one. Plain output counts only if the command failed by itself. */
function limitMessage({ exit, report: { failure }, closingLines }: EndedTurn): string | undefined {
  if (exit.stopped === 'abort') return undefined;
  if (failure?.isLimit || isLimitError(failure?.message ?? '')) return failure?.message ?? 'A usage limit is reached.';
  if (exit.ok || exit.stopped) return undefined;
  const line = failure?.message ? undefined : closingLines.findLast(isLimitLine);
  if (line || exit.code !== LIMIT_EXIT_CODE) return line;
  return closingLines.at(-1) ?? `The agent exited with ${LIMIT_EXIT_CODE}, which means a usage limit.`;
}

function retryAt(message: string, { report, now, timeZone }: EndedTurn): string | undefined {
  const time = report.limitResetsAt ?? resetTimeIn(message, now, timeZone);
  return time && time > now && time < now + LONGEST_WAIT_MS ? new Date(time).toISOString() : undefined;
}

/** Judges a turn by how its command ended and by what the host reported. */
export function resultOf(turn: EndedTurn): AgentResult {
  const { exit, report, closingLines, mask } = turn;
  const shown = (text: string | undefined, length: number) =>
    clip(printable(mask(text ?? '')).trim(), length) || undefined;
  const limit = limitMessage(turn);
  const ok = exit.ok && !limit;
  const error = report.failure?.message ?? (exit.stopped ? undefined : closingLines.join('\n'));
  return {
    ok,
    how: limit ? 'reached a usage limit' : exit.how,
    unstarted: exit.unstarted,
    stopped: limit ? undefined : exit.stopped,
    // Claude repeats its error as a message.
    summary:
      report.lastMessage && error?.endsWith(report.lastMessage) && !ok ? undefined : shown(report.lastMessage, 8000),
    error: ok ? undefined : shown(error, 2000),
    usage: report.usage,
    limit: limit ? { message: oneLine(mask(limit)), retry_at: retryAt(limit, turn) } : undefined,
    reachedMaxCost: ok ? undefined : report.failure?.reachedMaxCost || undefined,
    denied: [...report.denied].map((request) => oneLine(mask(request), 200)),
  };
}
