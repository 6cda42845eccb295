/** Conflicts that need no judgement: both sides added entries to a list, at one place. */

import { nameOf } from '../proof/manifest.ts';
import { withEntriesOfBoth } from './changelog-entries.ts';

/** One conflict. Each line has its line break. */
interface Hunk {
  ours: string[];
  base: string[];
  theirs: string[];
}

type Resolver = (hunk: Hunk) => string[] | undefined;

/** Longer than git's own, since a heading may be underlined with seven equals signs. */
export const MARKER_SIZE = 41;

const marker = (sign: string) => `[${sign}]{${MARKER_SIZE}}(?: side)?\\r?\\n`;
const HUNK = new RegExp(`^${marker('<')}([^]*?)^${marker('|')}([^]*?)^${marker('=')}([^]*?)^${marker('>')}`, 'gm');

const linesOf = (text: string): string[] => text.match(/[^\n]*\n/g) ?? [];

/** What a side has added before and after the base, if it has changed nothing else. */
function addedAround(side: string[], base: string[]): [before: string[], after: string[]] | undefined {
  const at = side.findIndex((_, start) => base.every((line, index) => side[start + index] === line));
  return at < 0 ? undefined : [side.slice(0, at), side.slice(at + base.length)];
}

/** One side may also have taken the old lines out, as a revert does. */
const keepEntries: Resolver = ({ ours, base, theirs }) => {
  if (base.length === 0) return withEntriesOfBoth(ours, theirs);
  const [our, their] = [addedAround(ours, base), addedAround(theirs, base)];
  if (our && their) return [...withEntriesOfBoth(our[0], their[0]), ...base, ...withEntriesOfBoth(our[1], their[1])];
  return ours.length === 0 ? their?.flat() : theirs.length === 0 ? our?.flat() : undefined;
};

const keepLinesLike =
  (entry: RegExp): Resolver =>
  ({ ours, base, theirs }) => {
    const added = [...new Set([...ours, ...theirs])];
    const names = added.map((line) => entry.exec(line)?.[1]);
    const areDistinct = names.every(Boolean) && new Set(names).size === names.length;
    return base.length === 0 && areDistinct ? added.sort() : undefined;
  };

const RESOLVERS: [name: RegExp, resolve: Resolver][] = [
  [/^(change[-_]?log|changes|history|news|release[-_]?notes)\.(md|markdown|mdx|rst|adoc|org|txt)$/i, keepEntries],
  // Without an ending, only capitals tell a changelog from a script named `history`.
  [/^(CHANGELOG|ChangeLog|CHANGES|Changes|HISTORY|NEWS)$/, keepEntries],
  [/^Cargo\.toml$/, keepLinesLike(/^([\w-]+) *= *(?:"[\d^~=<>*][^"]*"|\{.*\})\s*$/)],
  [/^pyproject\.toml$/, keepLinesLike(/^\s+"(\w[\w.-]*)(?:\[[^\]]*\])?(?: *[<>=~!;@][^"]*)?",\s*$/)],
];

const resolverOf = (path: string) => RESOLVERS.find(([name]) => name.test(nameOf(path)))?.[1];

export const isList = (path: string) => !!resolverOf(path);

/**
 * `marked` is the file as `git merge-file --diff3` leaves it, with markers of `MARKER_SIZE` that are labelled "side".
 * Gives nothing unless every conflict in it is resolved.
 */
export function withAddedLines(path: string, marked: string): string | undefined {
  let isResolved = true;
  const text = marked.replace(HUNK, (_, ours: string, base: string, theirs: string) => {
    const lines = resolverOf(path)?.({ ours: linesOf(ours), base: linesOf(base), theirs: linesOf(theirs) });
    isResolved &&= !!lines;
    return lines?.join('') ?? '';
  });
  return isResolved && !text.includes('<'.repeat(MARKER_SIZE)) ? text : undefined;
}
