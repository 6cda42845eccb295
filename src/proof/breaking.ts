/** The ways in which the lines of one change can be broken. */

import type { UnnoticedLine } from '../core/model.ts';
import { type Change, forRecord } from './change.ts';
import type { Break } from './syntax/breaks.ts';
import type { Replacement } from './trials.ts';

const MOST_FILES = 200;
const MOST_LISTED = 50;

/** The trial before landing has at most this many runs, with this many lines broken in each. */
const FIRST = { groups: 3, size: 8 };

const syntax = () => import('./syntax/breaks.ts');

/** How long tests may take with a broken line before they count as hanging, given how long they took without. */
export const hangLimit = (ms: number) => 3 * ms + 5000;

export const placeOf = ({ file, line }: Pick<Break, 'file' | 'line'>) => `${file}:${line}`;

const found = new WeakMap<Change, Map<string, Break[]>>();

/** The breaks of the code that is not part of these checks, those first that a test is most likely to notice. */
export async function breaksIn(change: Change, checks: string[]): Promise<Break[]> {
  const byChecks = found.get(change) ?? new Map<string, Break[]>();
  const code = change.codeBesides(checks).slice(0, MOST_FILES);
  const breaks = byChecks.get(checks.join()) ?? (await (await syntax()).breaksOf(await change.withTexts(code)));
  found.set(change, byChecks.set(checks.join(), breaks));
  return breaks;
}

/** The breaks with which a test must show that it checks something. */
export async function firstGroups(change: Change, check: string): Promise<Break[][]> {
  const breaks = (await breaksIn(change, [check]))
    .filter(({ atLoad }) => !atLoad)
    .slice(0, 4 * FIRST.groups * FIRST.size);
  return (await syntax()).inGroups(breaks, FIRST.size).slice(0, FIRST.groups);
}

/** The files of the work with a group of breaks applied. */
export async function brokenVersions(change: Change, group: Break[]): Promise<Replacement[]> {
  const { applyBreaks } = await syntax();
  const files = [...new Set(group.map(({ file }) => file))].flatMap((path) => change.now.get(path) ?? []);
  const texts = await change.textsOf(files);
  return files.map((file, at) => ({ ...file, text: applyBreaks(file.path, texts[at] ?? '', group) }));
}

/** One entry for each line, in the order of the files. */
export const unnoticedLines = (breaks: Break[]): UnnoticedLine[] =>
  [...new Map(breaks.toReversed().map((each) => [placeOf(each), each])).values()]
    .sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1))
    .slice(0, MOST_LISTED)
    .map(({ file, line, change }) => ({ file, line, change: forRecord([change]).join('') }));
