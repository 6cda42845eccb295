import { invalid } from './errors.ts';
import { clip } from './text.ts';

const ID = /^[a-z0-9][a-z0-9-]{0,63}$/;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/;

/** Typed ids match in any letter case, never by prefix or likeness. */
export const typedId = (typed: string) => typed.trim().toLowerCase();

/** Whether an id is safe as a file name on every system. */
export const isId = (id: string) => ID.test(id) && !WINDOWS_DEVICE.test(id);

export function chosenId(typed: string): string {
  const id = typedId(typed);
  if (isId(id)) return id;
  const why = ID.test(id) ? 'Windows reserves that file name' : 'use at most 64 letters, digits and hyphens';
  throw invalid('invalid_id', `"${clip(typed, 80)}" cannot be an id: ${why}.`);
}

/** FNV-1a. It places records in folders and buckets, so it is part of the stored format. */
export function hash(text: string, seed = 0x811c9dc5): number {
  let value = seed;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return value >>> 0;
}

/** An id that every clone derives alike from the same key. */
export const derivedId = (kind: string, key: string) =>
  `${kind}-${(hash(key) * 1024 + (hash(key, 1) >>> 22)).toString(36)}`;

const ALPHABET = '23456789abcdefghjkmnpqrstuvwxyz';

export const randomId = (kind: string, random: () => number, length = 5) =>
  `${kind}-${Array.from({ length }, () => ALPHABET[Math.floor(random() * ALPHABET.length)]).join('')}`;
