/** Merges a package.json key by key. By lines, two new dependencies conflict over a comma. */

import { same, unique } from '../model.ts';

export interface Texts {
  base?: string;
  ours: string;
  theirs: string;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  !!value && typeof value === 'object' && !Array.isArray(value);

/** Throws where both sides have changed one value. */
function merged(base: unknown, ours: unknown, theirs: unknown, name = ''): unknown {
  if (same(ours, theirs) || same(base, theirs)) return ours;
  if (same(base, ours)) return theirs;
  const before = base ?? {};
  // In `exports` and `imports`, the order of the keys decides which one applies.
  if (!isObject(before) || !isObject(ours) || !isObject(theirs) || /^(ex|im)ports$/.test(name)) throw new Error(name);
  const keys = unique([...Object.keys(ours), ...Object.keys(theirs)]);
  if (/dependencies$/i.test(name)) keys.sort((a, b) => a.localeCompare(b, 'en'));
  const valueIn = (object: object, key: string) => Object.getOwnPropertyDescriptor(object, key)?.value;
  return Object.fromEntries(
    keys.map((key) => [key, merged(valueIn(before, key), valueIn(ours, key), valueIn(theirs, key), key)]),
  );
}

/** Gives nothing where the sides disagree, or where writing the file again would change its layout. */
export function mergedPackageJson({ base = '{}', ours, theirs }: Texts): string | undefined {
  const indent = /\n([ \t]+)"/.exec(ours)?.[1];
  const [lineBreak, ending] = [ours.includes('\r\n') ? '\r\n' : '\n', ours.slice(ours.trimEnd().length)];
  const opening = ours.startsWith('\ufeff') ? '\ufeff' : '';
  const textOf = (value: unknown) => opening + JSON.stringify(value, null, indent).replaceAll('\n', lineBreak) + ending;
  try {
    const [old, our, their] = [base, ours, theirs].map((text) => JSON.parse(text.trim()));
    return textOf(our) === ours ? textOf(merged(old, our, their)) : undefined;
  } catch {
    return undefined;
  }
}
