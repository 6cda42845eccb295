/** Recognises the hosts' messages for a usage limit. */
import { HOSTS } from '../catalog.ts';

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

/** For text that the host itself gave as its error. */
export const isLimitError = (error: string) => ANYWHERE.test(error);

/** For a line of plain output, which may be the agent's. Only a line that starts with the message counts. */
export const isLimitLine = (line: string) => AT_LINE_START.test(line);
