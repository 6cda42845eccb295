/** Recognises the hosts' messages for a usage limit. */

/** A command exits with this to say that it is at a usage limit. It is EX_TEMPFAIL of sysexits.h. */
export const LIMIT_EXIT_CODE = 75;

const LIMIT_MESSAGES = [
  // Claude Code, Codex and Copilot
  /you['’]ve (?:hit|reached|exceeded) (?:your|a|the) [\w -]{0,40}limit/,
  /you['’]re out of (?:extra )?usage/,
  /(?:claude (?:ai )?|the |your )?(?:usage|rate|session|weekly|5-hour)[ _]limit (?:has been |is )?(?:reached|exceeded)/,
  /request rejected \(429\)/,
  /exceeded retry limit, last status: 429/,
  // Gemini CLI
  /you have exhausted your (?:daily quota|capacity)/,
  /error when talking to gemini api.{0,300}QuotaError/,
  // The providers' own words, which OpenCode, Pi and Copilot pass on
  /you(?: have)? exceeded your (?:current|monthly) quota/,
  /quota exceeded\. check your plan/,
  /this request would exceed [\w '’]{0,40}rate limit/,
  /429:? (?:\{|too many requests)/,
]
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
