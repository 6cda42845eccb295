import { type Format, faultIn, ordered } from '../core/shape.ts';
import { normalized, parseDocuments } from './yaml/parse.ts';
import { offsetAt, positionAt, YamlFault } from './yaml/position.ts';
import { stringifyYaml } from './yaml/stringify.ts';
import { valuesOf } from './yaml/value.ts';

export { LIMITS } from './yaml/limits.ts';

export type ParsedYaml<T> = { value: T } | { line: number; message: string };

/** Block style and a fixed key order keep a transition to a diff of a few lines. */
export const toYaml = <T>(format: Format<T>, value: T) => stringifyYaml(ordered(value, format.shape, true));

/**
 * Parses and validates one stored record, and fills in its defaults. `upgrade` changes it before it is validated.
 * Files that people type are read in app/input.
 */
export function fromYaml<T>(format: Format<T>, stored: string, upgrade?: (record: unknown) => void): ParsedYaml<T> {
  const text = normalized(stored);
  let values: unknown[];
  try {
    values = valuesOf(parseDocuments(text, 'core')).filter((value) => value !== null && value !== '');
  } catch (error) {
    if (error instanceof YamlFault) return { line: positionAt(text, error.offset).line, message: error.message };
    throw error;
  }
  if (values.length > 1) return { line: 1, message: 'the file holds several YAML documents; join them into one' };
  upgrade?.(values[0]);
  const fault = faultIn(format, values[0]);
  return fault
    ? { line: lineOf(text, fault.path), message: fault.message }
    : { value: ordered(values[0], format.shape) as T };
}

/** The line of the value at a path in a record that parses, or of the nearest thing above it that exists. */
export function lineOf(stored: string, path: string[]): number {
  const text = normalized(stored);
  const [document] = parseDocuments(text, 'core');
  return document ? positionAt(text, offsetAt(document, path)).line : 1;
}
