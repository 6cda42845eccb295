import { MAX_FILE_BYTES } from '../../system/user-file.ts';

/** The limits on a YAML text. `separators` and `aliases` are for files that people type. `values` and `characters` count what aliases stand for. */
export const LIMITS = {
  bytes: MAX_FILE_BYTES,
  depth: 20,
  separators: 400_000,
  aliases: 10_000,
  values: 1_000_000,
  characters: 4 * MAX_FILE_BYTES,
};

/** The parser holds several objects for each value until it is done, so a text of millions of tiny ones is not parsed. */
export function hasTooManySeparators(text: string): boolean {
  const separator = /[\r\n]+|[,:[{]|[-?]\s/g;
  let count = 0;
  while (count <= LIMITS.separators && separator.test(text)) count++;
  return count > LIMITS.separators;
}
