import { textOf } from '../core/shape.ts';
/** Reads the loosely typed fields of another tool's records. */

/** A list without its empty entries. A single value counts as a list of one. */
export const listOf = (value: unknown): unknown[] => [value].flat().filter((entry) => textOf(entry) !== '');

export const paragraphs = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('\n\n');

/** A Markdown section, or nothing if it has no text. */
export const section = (heading: string, text: string) => text && `## ${heading}\n\n${text}`;

/** Reads a year-first time, as UTC unless it names a zone. Any other spelling could be two different days. */
export function timeOf(value: unknown): string | undefined {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(textOf(value));
  const time = match ? Date.parse(`${match[1]}T${match[2] ?? '00:00'}${match[3] ?? 'Z'}`) : Number.NaN;
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

/** Reads a field and deletes it from `fields`. If `read` gives undefined the field stays, to be listed in the Todo's body. */
export function takeField<T>(fields: Record<string, unknown>, key: string, read: (value: unknown) => T | undefined) {
  const value = read(fields[key]);
  if (value !== undefined) delete fields[key];
  return value;
}

const PRIORITY_WORDS = ['critical', 'high', 'medium', 'low', 'lowest'];

/** Reads `1`, `P1` or `high`. */
export function priorityOf(value: unknown): number | undefined {
  const text = textOf(value).toLowerCase();
  const rank = /^p?[0-4]$/.test(text) ? Number(text.at(-1)) : PRIORITY_WORDS.indexOf(text);
  return rank < 0 ? undefined : rank;
}
