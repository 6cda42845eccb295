import { LIMITS } from '../../store/yaml.ts';

/** The limits on YAML that people type. `values` and `characters` count what aliases stand for. */
export const YAML_LIMITS = {
  bytes: LIMITS.bytes,
  depth: LIMITS.depth,
  separators: 400_000,
  aliases: 10_000,
  values: 1_000_000,
  characters: 4 * LIMITS.bytes,
};

/** The parser holds several objects for each value until it is done, so a text of millions of tiny ones is not parsed. */
export function hasTooManySeparators(text: string): boolean {
  const separator = /[\r\n]+|[,:[{]|[-?]\s/g;
  let count = 0;
  while (count <= YAML_LIMITS.separators && separator.test(text)) count++;
  return count > YAML_LIMITS.separators;
}
