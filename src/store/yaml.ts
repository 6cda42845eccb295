import { CORE_SCHEMA, dump, EVENT_ID, getScalarValue, loadAll, parseEvents, YAMLException } from 'js-yaml';
import { type Format, faultIn, ordered } from '../core/shape.ts';

export const LIMITS = { bytes: 8 * 2 ** 20, depth: 20 };

export type Parsed<T> = { value: T } | { line: number; message: string };

/** Block style and a fixed key order keep a transition to a diff of a few lines. Strings that YAML 1.1 would misread are quoted. */
export const toYaml = <T>(format: Format<T>, value: T) =>
  dump(ordered(value, format.shape, true), { lineWidth: -1, noRefs: true });

/** Parses and validates one stored record, and fills in its defaults. Files that people type are read in app/input. */
export function fromYaml<T>(format: Format<T>, text: string): Parsed<T> {
  if (text.length > LIMITS.bytes)
    return { line: 1, message: `the file is larger than the limit of ${LIMITS.bytes / 2 ** 20} MB` };
  let documents: unknown[];
  try {
    const options = { schema: CORE_SCHEMA, maxDepth: LIMITS.depth, maxAliases: 0 };
    documents = loadAll(text, options).filter((document) => document !== null && document !== '');
  } catch (error) {
    if (error instanceof YAMLException)
      return { line: (error.mark?.line ?? 0) + 1, message: `broken YAML: ${error.reason}` };
    throw error;
  }
  if (documents.length > 1) return { line: 1, message: 'the file holds several YAML documents; join them into one' };
  const [value] = documents;
  const fault = faultIn(format, value);
  return fault
    ? { line: lineOf(text, fault.path), message: fault.message }
    : { value: ordered(value, format.shape) as T };
}

/** The line of the value at a path, or of the nearest thing above it that exists. */
export function lineOf(text: string, path: string[]): number {
  const open: { list: boolean; count: number; onPath: boolean; key?: string }[] = [];
  let offset = 0;
  for (const event of parseEvents(text, {})) {
    if (event.type === EVENT_ID.POP) open.pop();
    if (event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) continue;
    const start =
      event.type === EVENT_ID.SCALAR
        ? event.valueStart
        : event.type === EVENT_ID.ALIAS
          ? event.anchorStart
          : event.start;
    const parent = open.at(-1);
    const isKey = parent && !parent.list && parent.count % 2 === 0;
    if (parent && (parent.list || isKey))
      parent.key = parent.list
        ? String(parent.count)
        : event.type === EVENT_ID.SCALAR
          ? getScalarValue(text, event)
          : '';
    const onPath = !parent || (parent.onPath && parent.key === path[open.length - 1]);
    if (onPath && start >= 0 && (isKey || parent?.list)) offset = start;
    if (parent) parent.count++;
    if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE)
      open.push({ list: event.type === EVENT_ID.SEQUENCE, count: 0, onPath });
  }
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
