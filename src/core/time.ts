import { invalid } from './errors.ts';
import { clip } from './text.ts';

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const PART = /(\d{1,9})(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)/gy;
const LONGEST = 366 * SECONDS.d;

const parts = (typed: string) => [
  ...typed
    .toLowerCase()
    .replace(/(?<!\d)\s+|\s+(?=[a-z])/g, '')
    .matchAll(PART),
];

/** The milliseconds in a duration such as `45m`, `1h30m` or `2 days`. */
export function durationMs(typed: string): number {
  const found = typed.length > 100 ? [] : parts(typed);
  const whole = found.map(([text]) => text).join('').length === typed.replace(/\s/g, '').length;
  const seconds = found.reduce(
    (sum, [, n, unit = 's']) => sum + Number(n) * SECONDS[unit[0] as keyof typeof SECONDS],
    0,
  );
  if (whole && seconds > 0 && seconds <= LONGEST) return seconds * 1000;
  throw invalid(
    'invalid_duration',
    `"${clip(typed, 60)}" is not a duration from 1s to 366d. Write it like 90s, 45m or 1h30m.`,
  );
}

/** A duration in the form that is stored. */
export function parseDuration(typed: string): string {
  durationMs(typed);
  return parts(typed)
    .map(([, n, unit = 's']) => `${Number(n)}${unit[0]}`)
    .join('');
}

const TIME =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[t ]\s*(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?\s*(z|utc|gmt|[+-]\d\d(?::?\d\d)?))?$/i;

/** A typed time as UTC. The year comes first and a time of day needs its zone, since clones may sit anywhere. */
export function parseTime(typed: string): string {
  const [, year, month = '', day = '', hour = '0', minute = '00', second = '00', fraction = '', zone = 'z'] =
    TIME.exec(typed.trim()) ?? [];
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  const offset = /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
  const time = new Date(`${date}T${hour.padStart(2, '0')}:${minute}:${second}${fraction}${offset}`).toJSON();
  if (year && /^\d{4}-/.test(time) && new Date(date).toJSON()?.startsWith(date)) return time;
  throw invalid(
    'invalid_time',
    `"${clip(typed, 60)}" is not a clear time. Put the year first and give the zone: 2027-01-31, 2027-01-31T09:00Z or 2027-01-31T09:00+01:00.`,
  );
}

export const after = (time: string, ms: number) => new Date(Date.parse(time) + ms).toISOString();

export const msBetween = (from: string, to: string) => Date.parse(to) - Date.parse(from);

export const reached = (time: string, now: string) => msBetween(time, now) >= 0;

/** A span for people, to the nearest sensible unit. */
export function span(ms: number): string {
  const minutes = Math.floor(Math.max(ms, 0) / 60_000);
  if (minutes < 1) return `${Math.floor(Math.max(ms, 0) / 1000)}s`;
  if (minutes < 60) return `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours}h${minutes % 60 ? ` ${minutes % 60}m` : ''}` : `${Math.floor(hours / 24)}d`;
}

/** A stored time for people: `2027-01-31 09:00`, in UTC. */
export const toMinute = (time: string) => time.slice(0, 16).replace('T', ' ');
