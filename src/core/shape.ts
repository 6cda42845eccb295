import hints from '../generated/hints.ts';

/** The outline of a schema: keys in their fixed order (`*` for a map), down to scalars. `lower` ignores letter case. */
export type Shape = 'any' | 'lower' | { [key: string]: Shape };

interface SchemaError {
  instancePath: string;
  keyword: string;
  params: Record<string, unknown>;
}

/** What the build compiles from one JSON Schema. `validate` fills in defaults. */
export interface Format<T> {
  validate: ((value: unknown) => value is T) & { errors?: SchemaError[] | null };
  shape: Shape;
}

export interface ShapeFault {
  /** The keys and indexes that lead to the fault. */
  path: string[];
  message: string;
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** A valid value with its keys in schema order. `sparse` also leaves out empty lists. */
export function ordered(value: unknown, shape: Shape, sparse = false): unknown {
  if (typeof shape === 'string' || !isObject(value)) return value;
  if (Array.isArray(value)) return value.map((item) => ordered(item, shape, sparse));
  const result: Record<string, unknown> = {};
  for (const key of shape['*'] ? Object.keys(value).sort() : Object.keys(shape)) {
    const field = Object.hasOwn(value, key) ? value[key] : undefined;
    if (field === undefined || (sparse && Array.isArray(field) && field.length === 0)) continue;
    result[key] = ordered(field, shape['*'] ?? shape[key] ?? 'any', sparse);
  }
  return result;
}

/** A value as a person typed it, without what carries no meaning: letter case in keys and ids, and empty entries. */
export function tidied(value: unknown, shape: Shape): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map((item) => tidied(item, shape));
  if (typeof value === 'string') return shape === 'lower' ? value.trim().toLowerCase() : value;
  if (typeof shape === 'string' || !isObject(value)) return value;
  const fields = new Map<string, unknown>();
  for (const [typed, field] of Object.entries(value)) {
    const spelled = shape['*'] ? typed.toLowerCase() : typed.toLowerCase().replace(/[- ]/g, '_');
    // Two spellings of one key stay apart, so that validation names one and neither is lost.
    const key = spelled !== typed && (Object.hasOwn(value, spelled) || fields.has(spelled)) ? typed : spelled;
    const inner = shape['*'] ?? (Object.hasOwn(shape, key) ? shape[key] : undefined);
    if (field !== null || !inner) fields.set(key, tidied(field, inner ?? 'any'));
  }
  return Object.fromEntries(fields);
}

/** Validates a value, and explains the first fault in words. */
export function faultIn<T>(format: Format<T>, value: unknown): ShapeFault | undefined {
  const error = format.validate(value) ? undefined : format.validate.errors?.[0];
  if (!error) return undefined;
  const path = error.instancePath.split('/').slice(1);
  const where = path.join('.').replace(/\.(\d+)/g, '[$1]');
  const { additionalProperty, allowedValues, pattern, limit, missingProperty, type } = error.params;
  if (typeof additionalProperty === 'string') {
    const shape = path.reduce((at, key) => (typeof at === 'string' ? at : (at['*'] ?? at[key] ?? at)), format.shape);
    const message = `unknown field "${additionalProperty}"${where && ` in ${where}`}; known fields: ${Object.keys(shape).join(', ')}`;
    return { path: [...path, additionalProperty], message };
  }
  const reasons: Record<string, string> = {
    enum: `must be one of ${String(allowedValues).replaceAll(',', ', ')}`,
    pattern: `must be ${hints.get(String(pattern)) ?? `like ${pattern}`}`,
    maxLength: `is longer than the limit of ${limit} characters`,
    minLength: 'must not be empty',
    minItems: `needs at least ${limit} entries`,
    minimum: `must be >= ${limit}`,
    maximum: `must be <= ${limit}`,
    required: `needs the field "${missingProperty}"`,
    type: `must be ${{ object: 'a mapping of fields', array: 'a list', integer: 'a whole number', string: 'text' }[String(type)] ?? type}`,
  };
  return {
    path,
    message: `${where || 'the document'} ${reasons[error.keyword] ?? `breaks the schema's rule "${error.keyword}"`}`,
  };
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Any value as text, so that a field of an unexpected type is still kept. */
export const textOf = (value: unknown): string =>
  (typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '')).trim();

/** The value of a text that is JSON, and nothing for any other text. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
