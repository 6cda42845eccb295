/** The one shape into which every other tool's data is read. */

export const TOOLS = { beads: 'Beads', backlog: 'Backlog.md', loopx: 'LoopX' } as const;
export type Tool = keyof typeof TOOLS;

export interface SourceFile {
  /** Relative, with forward slashes. */
  path: string;
  text: string;
}

export interface Item {
  /** The id in the other tool. Links name these. */
  source: string;
  /** File and line, for the report. */
  where: string;
  title: string;
  body: string;
  /** `held` is unfinished work that the other tool would not have handed to an agent. */
  status: 'open' | 'held' | 'done' | 'dropped';
  /** The status in the other tool's words, so that its counts can be checked against ours. */
  was: string;
  priority?: number;
  labels: string[];
  depends_on: string[];
  parent?: string;
  successor?: string;
  /** A Condition that defers it. */
  until?: string;
  /** Set on what a person, not an agent, has to do: while open, it is a Gate that blocks these items. */
  asks?: { blocks: string[]; everything: boolean };
  notes: { at?: string; by?: string; text: string }[];
  summary?: string;
  created_at?: string;
  finished_at?: string;
  /** Fields with no place here. They are listed at the end of the body. */
  rest: Record<string, unknown>;
}

export interface Finding {
  kind: 'unreadable' | 'not_work' | 'duplicate_id' | 'dangling_link' | 'cycle' | 'shortened' | 'credential' | 'changed';
  where: string;
  message: string;
}

export interface Tracker {
  objective?: string;
  items: Item[];
  findings: Finding[];
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Any value as text, so that a field of an unexpected type is still kept. */
export const textOf = (value: unknown): string =>
  (typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '')).trim();

export const listOf = (value: unknown): unknown[] => [value].flat().filter((entry) => textOf(entry) !== '');

export const paragraphs = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('\n\n');

/** Reads a year-first time, as UTC unless it names a zone. Any other spelling could be two different days. */
export function timeOf(value: unknown): string | undefined {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(textOf(value));
  const time = match ? Date.parse(`${match[1]}T${match[2] ?? '00:00'}${match[3] ?? 'Z'}`) : Number.NaN;
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

/** Takes a field out of `fields` if `read` understands it. What is not understood stays, and so ends up in the body. */
export function take<T>(fields: Record<string, unknown>, key: string, read: (value: unknown) => T | undefined) {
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
