import { clip, lastWords, oneLine, printable } from '../../core/text.ts';
import type { CommandExit } from '../../exec/command.ts';
import { MODEL_NAME } from '../choice.ts';
import { isLimitError, isLimitLine, LIMIT_EXIT_CODE, limitLineIn, reportedLimit } from './limit.ts';
import { readingOf } from './purpose.ts';
import { HostReport } from './report.ts';
import type { AgentResult, ReportedLimit, TurnRequest } from './types.ts';

const UNWORDED_LIMIT = 'A usage limit is reached.';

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
  if (failure?.isLimit || isLimitError(failure?.message ?? '')) return failure?.message ?? UNWORDED_LIMIT;
  if (exit.ok || exit.stopped) return undefined;
  const line = failure?.message ? undefined : closingLines.findLast(isLimitLine);
  if (line || exit.code !== LIMIT_EXIT_CODE) return line;
  return closingLines.at(-1) ?? `The agent exited with ${LIMIT_EXIT_CODE}, which means a usage limit.`;
}

/** A limit message on which the output ends. An agent may have written it, so it proves nothing by itself. */
function finalLimitMessage({ exit, report: { failure, finalLines, limitResetsAt } }: EndedTurn): string | undefined {
  if (exit.stopped === 'abort' || failure?.message) return undefined;
  return limitLineIn(finalLines) ?? (limitResetsAt ? (finalLines.at(-1) ?? UNWORDED_LIMIT) : undefined);
}

/** Judges a turn by how its command ended and by what the host reported. */
export function resultOf(turn: EndedTurn): AgentResult {
  const { exit, report, closingLines, mask, now, timeZone } = turn;
  const asLimit = (message: string | undefined) =>
    message ? reportedLimit(mask(message), { now, timeZone, resetsAt: report.limitResetsAt }) : undefined;
  const shown = (text: string | undefined, length: number, cut = clip) =>
    cut(printable(mask(text ?? '')).trim(), length) || undefined;
  const limit = limitMessage(turn);
  const ok = exit.ok && !limit;
  const stated = report.failure?.message && [report.failure.message, report.cause].filter(Boolean).join('\n');
  const error = stated ?? (exit.stopped ? undefined : closingLines.join('\n'));
  return {
    ok,
    how: limit ? 'reached a usage limit' : exit.how,
    unstarted: exit.unstarted,
    stopped: limit ? undefined : exit.stopped,
    // Claude repeats its error as a message.
    summary:
      report.lastMessage && error?.endsWith(report.lastMessage) && !ok ? undefined : shown(report.lastMessage, 8000),
    model: MODEL_NAME.exec(mask(report.model ?? ''))?.[0],
    isOnSubscription: report.isOnSubscription || undefined,
    hasUsedTools: report.hasUsedTools || undefined,
    error: ok ? undefined : shown(error, 2000, lastWords),
    usage: report.usage,
    limit: asLimit(limit),
    endsOnLimit: limit ? undefined : asLimit(finalLimitMessage(turn)),
    reachedMaxCost: ok ? undefined : report.failure?.reachedMaxCost || undefined,
    denied: [...report.denied].map((request) => oneLine(mask(request), 200)),
  };
}

/** As `endsOnLimit`, for words that an agent left somewhere other than in its output. */
export function limitAtEndOf(
  text: string | undefined,
  turn: Pick<TurnRequest, 'launcher' | 'purpose'>,
): ReportedLimit | undefined {
  const report = new HostReport();
  report.message(text);
  const line = limitLineIn(report.finalLines);
  return line ? reportedLimit(line, { now: Date.now(), timeZone: readingOf(turn).timeZone }) : undefined;
}
