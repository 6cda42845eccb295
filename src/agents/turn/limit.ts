/** Recognises the hosts' messages for a usage limit. */
import { oneLine } from '../../core/text.ts';
import { HOSTS } from '../catalog.ts';
import { resetTimeIn } from './reset-time.ts';
import type { ReportedLimit } from './types.ts';

/** A command exits with this to say that it is at a usage limit. It is EX_TEMPFAIL of sysexits.h. */
export const LIMIT_EXIT_CODE = 75;

/** Words that several hosts use, and the providers' own, which OpenCode, Pi and Copilot CLI pass on. */
const COMMON_MESSAGES = [
  /you['’]ve (?:hit|reached|exceeded) (?:your|a|the) [\w -]{0,40}limit/,
  /(?:the |your )?(?:usage|rate|session|weekly|5-hour)[ _]limit (?:has been |is )?(?:reached|exceeded)/,
  /you(?: have)? exceeded your (?:current|monthly) quota/,
  /this request would exceed [\w '’]{0,40}rate limit/,
  /429:? (?:\{|too many requests)/,
];

/** A script may wrap any host, so the messages of all count for every agent. */
const LIMIT_MESSAGES = [...new Set([...COMMON_MESSAGES, ...HOSTS.flatMap((host) => host.limitMessages ?? [])])]
  .map(({ source }) => source)
  .join('|');

/** What hosts put before a message: a symbol, "Error:" or the HTTP status. */
const LEAD_IN = /(?:[^\w\s"'`“>#*-] ?|(?:api |internal )?error: |429:? ){0,6}/.source;

const ANYWHERE = new RegExp(`\\b(?:${LIMIT_MESSAGES})`, 'i');
const AT_LINE_START = new RegExp(`^${LEAD_IN}(?:${LIMIT_MESSAGES})`, 'i');

/** As in "Rate limit exceeded errors are now retried", where the words only open an agent's own sentence. */
const GOES_ON_AS_PROSE = /^.{0,40}limit (?:reached|exceeded) (?!(?:for|on|please|try|retry|resets?)\b)[a-z]/i;

/** A later reset is taken for a misreading: no host's limit lasts longer than a month. */
const LONGEST_WAIT_MS = 32 * 24 * 3600_000;

/** For text that the host itself gave as its error. */
export const isLimitError = (error: string) => ANYWHERE.test(error);

/** For a line of plain output, which may be the agent's. Only a line that starts with the message counts. */
export const isLimitLine = (line: string) => AT_LINE_START.test(line) && !GOES_ON_AS_PROSE.test(line);

/** The limit message among the lines on which some output ends. One inside a block of code is a quotation. */
export function limitLineIn(finalLines: string[]): string | undefined {
  const afterCode = finalLines.slice(finalLines.findLastIndex((line) => line.startsWith('```')) + 1);
  return afterCode.findLast(isLimitLine);
}

export interface LimitClock {
  now: number;
  /** The agent's `TZ`. */
  timeZone?: string;
  /** When the limit resets, where the host gave that apart from its message. */
  resetsAt?: number;
}

/** A limit with the time of its reset, if one was given that can be believed. */
export function reportedLimit(message: string, { now, timeZone, resetsAt }: LimitClock): ReportedLimit {
  const time = resetsAt ?? resetTimeIn(message, now, timeZone);
  const isCredible = time && time > now && time < now + LONGEST_WAIT_MS;
  return { message: oneLine(message), retry_at: isCredible ? new Date(time).toISOString() : undefined };
}
