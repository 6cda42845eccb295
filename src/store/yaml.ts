import {
  CORE_SCHEMA,
  dump,
  EVENT_ID,
  FAILSAFE_SCHEMA,
  getScalarValue,
  loadAll,
  mergeTag,
  nullCoreTag,
  parseEvents,
  YAMLException,
} from 'js-yaml';
import { type Format, faultIn, ordered, tidied } from '../core/shape.ts';

export const LIMITS = { bytes: 8 * 2 ** 20, depth: 20, separators: 400_000, aliases: 10_000, values: 1_000_000 };

export type Parsed<T> = { value: T } | { line: number; message: string };

/** Block style and a fixed key order keep a transition to a diff of a few lines. Strings that YAML 1.1 would misread are quoted. */
export const toYaml = <T>(format: Format<T>, value: T) =>
  dump(ordered(value, format.shape, true), { lineWidth: -1, noRefs: true });

/** In a typed file `012` and `1.10` are the text that was typed; the schema says which scalars are numbers. */
const AS_TYPED = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);

/** Aliases share their target, so a small file can stand for a vast value. This counts it without building it. */
function expandsTooFar(value: unknown): boolean {
  const stack = [value];
  let size = 0;
  for (let count = 0; stack.length; count++) {
    const next = stack.pop();
    if (typeof next === 'string') size += next.length;
    else if (typeof next === 'object' && next !== null) for (const item of Object.values(next)) stack.push(item);
    if (count + stack.length > LIMITS.values || size > 4 * LIMITS.bytes) return true;
  }
  return false;
}

/** The parser holds an object for each value until it is done, so a file of millions of tiny ones is refused unparsed. */
function hasTooManyParts(text: string): boolean {
  const separator = /[\r\n]+|[,:[{]|[-?]\s/g;
  let count = 0;
  while (count <= LIMITS.separators && separator.test(text)) count++;
  return count > LIMITS.separators;
}

/** Parses and validates one document, and fills in its defaults. A `typed` file is one that people write. */
export function fromYaml<T>(format: Format<T>, text: string, { typed = false } = {}): Parsed<T> {
  if (text.length > LIMITS.bytes)
    return { line: 1, message: `the file is larger than the limit of ${LIMITS.bytes / 2 ** 20} MB` };
  if (typed && hasTooManyParts(text))
    return {
      line: 1,
      message: `the file has more than the limit of ${LIMITS.separators} lines, commas and other separators; split it`,
    };
  let documents: unknown[];
  try {
    const options = {
      schema: typed ? AS_TYPED : CORE_SCHEMA,
      maxDepth: LIMITS.depth,
      maxAliases: typed ? LIMITS.aliases : 0,
    };
    documents = loadAll(text, options).filter((document) => document !== null && document !== '');
  } catch (error) {
    if (error instanceof YAMLException)
      return { line: (error.mark?.line ?? 0) + 1, message: `broken YAML: ${error.reason}` };
    throw error;
  }
  if (documents.length > 1) return { line: 1, message: 'the file holds several YAML documents; join them into one' };
  if (typed && expandsTooFar(documents[0]))
    return {
      line: 1,
      message: `with its aliases written out, the file is past the limit of ${LIMITS.values} values or ${(4 * LIMITS.bytes) / 2 ** 20} MB`,
    };
  const value = typed ? tidied(documents[0] ?? {}, format.shape) : documents[0];
  const fault = faultIn(format, value);
  return fault
    ? { line: lineOf(text, fault.path), message: fault.message }
    : { value: ordered(value, format.shape) as T };
}

/** The line of the value at a path, or of the nearest thing above it that exists. */
export function lineOf(text: string, path: string[]): number {
  const spelled = (key: string) => key.toLowerCase().replace(/[- ]/g, '_');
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
    // Empty list entries are left out before validation, so they have no index.
    if (parent?.list && start < 0) continue;
    const isKey = parent && !parent.list && parent.count % 2 === 0;
    if (parent && (parent.list || isKey))
      parent.key = parent.list
        ? String(parent.count)
        : event.type === EVENT_ID.SCALAR
          ? getScalarValue(text, event)
          : '';
    const onPath = !parent || (parent.onPath && spelled(parent.key ?? '') === spelled(path[open.length - 1] ?? '\0'));
    if (onPath && (isKey || parent?.list)) offset = start;
    if (parent) parent.count++;
    if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE)
      open.push({ list: event.type === EVENT_ID.SEQUENCE, count: 0, onPath });
  }
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
