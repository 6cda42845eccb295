/** Reads when a usage limit resets from the host's message. */

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: 1000, ms: 1 };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

/** "usage limit reached|1798231140" */
const SECONDS_SINCE_1970 = /\|(\d{10})\b/;
/** "try again in 2 days 3 hours", "reset after 2h59m3s" */
const DELAY = /(?:again|retry|resets?) (?:in|after) ~?((?:[\d.]+ ?[dhms][a-z]*,? ?(?:and )?){1,4})/i;
/** "resets 8pm (Europe/Berlin)", "try again at Dec 28th, 2026 8:39 PM" */
const CLOCK_TIME = new RegExp(
  `(?:again|resets?)(?: at| on)? (?:(?<month>${MONTHS.join('|')})[a-z]* (?<day>\\d\\d?)[a-z]*,? (?:(?<year>\\d{4}),? )?(?:at )?)?` +
    '(?<hour>\\d\\d?)(?::(?<minute>\\d\\d))?\\s?(?<half>[ap])m(?: \\((?<zone>[\\w/+-]+)\\))?',
  'i',
);

/** What a clock in `timeZone` shows at `time`, as if that were UTC. */
const clockAt = (time: number, timeZone?: string) =>
  Date.parse(`${new Date(time).toLocaleString('sv', { timeZone }).replace(' ', 'T')}Z`);

function timeOnClock(parts: Record<string, string | undefined>, now: number, localZone?: string): number | undefined {
  const { month, day, year, hour, minute = 0, half, zone = localZone } = parts;
  const today = new Date(clockAt(now, zone));
  const timeOfDay = ((Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0)) * HOUR + Number(minute) * MINUTE;
  const dateAfter = (steps: number) =>
    month
      ? Date.UTC(Number(year ?? today.getUTCFullYear() + steps), MONTHS.indexOf(month.toLowerCase()), Number(day))
      : Date.UTC(today.getUTCFullYear(), today.getUTCMonth(), today.getUTCDate() + steps);
  // Hosts round the time down, so one that has only just passed does not mean tomorrow.
  const clock = [-1, 0, 1].map((steps) => dateAfter(steps) + timeOfDay).find((time) => time > today.getTime() - HOUR);
  if (clock === undefined) return undefined;
  // The zone's offset is taken twice, since summer time may begin or end before the reset.
  const lessOffsetAt = (time: number) => clock - (clockAt(time, zone) - time);
  return lessOffsetAt(lessOffsetAt(clock));
}

/** The time that `message` names, in milliseconds. One without a zone is in `localZone`, or else in this machine's. */
export function resetTimeIn(message: string, now: number, localZone?: string): number | undefined {
  const seconds = SECONDS_SINCE_1970.exec(message)?.[1];
  if (seconds) return Number(seconds) * 1000;
  const amounts = [...(DELAY.exec(message)?.[1]?.toLowerCase() ?? '').matchAll(/([\d.]+) ?(ms|[dhms])/g)];
  if (amounts.length)
    return amounts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNITS[unit] ?? 0), now);
  const parts = CLOCK_TIME.exec(message)?.groups;
  try {
    return parts && timeOnClock(parts, now, localZone);
  } catch {
    // The zone is one that this Node does not know.
    return undefined;
  }
}
