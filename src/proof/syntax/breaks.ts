/** Small ways to break the lines that a change wrote, to learn whether any test notices. */

import type { SyntaxNode } from '@lezer/common';
import { type ChangedFile, changedPlaces, type Hunk, hunksOf } from './changes.ts';
import { BREAK_KINDS, type BreakKind } from './language.ts';
import { functionAround, loadTimeFunctions } from './load-time.ts';
import { ancestorsOf, walk } from './nodes.ts';
import { isInOpenLoop } from './small-breaks.ts';
import { isTypeScript, parse } from './source.ts';
import { type Edit, isReadable, lineFinder, overlapping, plainText, withEdits, writtenLike } from './text.ts';
import { codeIn, tokensOf } from './tokens.ts';
import { type Parsed, undo, undoable, undoableUnparsed } from './undone-hunks.ts';

export interface Break {
  file: string;
  /** A changed line of the new text, counted from 1. */
  line: number;
  /** What was done to it, for a reviewer. It quotes the user's code. */
  change: string;
  kind: BreakKind;
  /** The lower it is, the more likely an honest test notices the break. */
  rank: number;
  /** It is in a function that runs when its file is loaded, so it may fail a test that checks nothing. */
  atLoad?: boolean;
  /** For `applyBreaks`. Its offsets ignore a byte-order mark, and count CRLF as one character. */
  edit: Edit;
}

interface Found extends Pick<Break, 'change' | 'kind' | 'edit' | 'atLoad'> {
  /** The offset of the changed code. */
  at: number;
  node?: SyntaxNode;
  fn?: SyntaxNode;
}

const MOST_BREAKS_IN_A_FILE = 500;

function breaksInFunctions(hunks: Hunk[], old: Parsed, now: Parsed): Found[] {
  const { language, read, root } = now.source;
  const changed = changedPlaces(hunks, codeIn(old.tokens), codeIn(now.tokens));
  const found: Found[] = [];
  walk(root, (inner) => {
    if (found.length >= MOST_BREAKS_IN_A_FILE || (language.roleOf(inner, read) ?? 'code') !== 'code') return false;
    for (const { node, ...broken } of language.breaksOf(inner, read)) {
      const [place] = overlapping(changed, node);
      const fn = place && functionAround(now.source, node);
      const mayHang = () => !['function', 'result'].includes(broken.kind) && isInOpenLoop(node, language.bodyOf);
      if (fn && !mayHang()) found.push({ ...broken, node, fn, at: Math.max(place.from, node.from) });
    }
    return overlapping(changed, inner).length > 0 || !inner.parent || overlapping(changed, inner.parent).length > 0;
  });
  return found;
}

function breaksInParsed(hunks: Hunk[], old: Parsed, now: Parsed): Found[] {
  const { source } = now;
  const undone = undoable(hunks, old, now).map((hunk): Found => {
    const first = codeIn(overlapping(now.tokens, hunk.now))[0];
    const node = first?.node ?? source.root.resolveInner(hunk.now.from);
    const at = Math.max(first?.from ?? 0, hunk.now.from);
    return { ...undo(hunk, old.source.text, source.text), kind: 'hunk', at, node, fn: functionAround(source, node) };
  });
  const runsAtLoad = loadTimeFunctions(source);
  const all = source.errors ? undone : [...breaksInFunctions(hunks, old, now), ...undone];
  const isAtLoad = ({ fn }: Found) => !!fn && runsAtLoad(fn);
  return [...all.filter((one) => !isAtLoad(one)), ...all.filter(isAtLoad).map((one) => ({ ...one, atLoad: true }))];
}

const BRANCH = /^(If|For|While|Do|Switch|Match)(Statement|Expression)$|^CatchClause$/;

/**
 * A break is less likely to be noticed the more branches lead to it. Each further break in one function also ranks
 * lower, so that the first few try different functions.
 */
function ranked(found: Found[]): (Found & { rank: number })[] {
  const branches = ({ node }: Found) => (node ? ancestorsOf(node).filter(({ name }) => BRANCH.test(name)).length : 0);
  const taken = new Map<number | undefined, number>();
  return found
    .map((one) => ({ ...one, rank: BREAK_KINDS.indexOf(one.kind) + 2 * branches(one) }))
    .sort((a, b) => a.rank - b.rank)
    .map((one) => {
      const earlier = taken.get(one.fn?.from) ?? 0;
      taken.set(one.fn?.from, earlier + 1);
      return { ...one, rank: one.rank + earlier };
    });
}

async function breaksInFile({ path, oldText = '', newText = '' }: ChangedFile): Promise<Break[]> {
  if (!newText || !isReadable(oldText) || !isReadable(newText)) return [];
  const [before, after] = [plainText(oldText), plainText(newText)];
  const hunks = hunksOf(before, after);
  const [old, now] = [await parse(path, oldText), await parse(path, newText)];
  const found =
    old && now
      ? breaksInParsed(hunks, { source: old, tokens: tokensOf(old) }, { source: now, tokens: tokensOf(now) })
      : undoableUnparsed(path, before ? hunks : [], before, after).map(
          (hunk): Found => ({ ...undo(hunk, before, after), kind: 'hunk', at: hunk.now.from }),
        );
  const lineAt = lineFinder(after);
  return ranked(found.slice(0, MOST_BREAKS_IN_A_FILE)).map(({ at, change, kind, rank, edit, atLoad }) => {
    return { file: path, line: lineAt(Math.min(at, after.length - 1)), change, kind, rank, edit, atLoad };
  });
}

/** The breaks for some changed files of code, those first that an honest test is most likely to notice. */
export async function breaksOf(files: ChangedFile[]): Promise<Break[]> {
  const breaks: Break[] = [];
  for (const file of files) breaks.push(...(await breaksInFile(file)));
  return breaks.sort((a, b) => a.rank - b.rank);
}

/** Two breaks on one line could cancel each other, and two undone hunks were never parsed together. */
const clash = (a: Break, b: Break) =>
  a.file === b.file &&
  (a.line === b.line ||
    (a.kind === 'hunk' && b.kind === 'hunk') ||
    (a.edit.from <= b.edit.to && b.edit.from <= a.edit.to));

/** Deals breaks, in their order, into groups of at most `size` that can be applied together. */
export function inGroups(breaks: Break[], size: number): Break[][] {
  const groups: Break[][] = [];
  for (const one of breaks) {
    const group = groups.find((others) => others.length < size && !others.some((other) => clash(one, other)));
    if (group) group.push(one);
    else groups.push([one]);
  }
  return groups;
}

/** A file's new text with those breaks of one group that belong to it. */
export function applyBreaks(path: string, newText: string, breaks: Break[]): string {
  const edits = breaks.flatMap(({ file, edit }) => (file === path ? edit : []));
  if (edits.length === 0) return newText;
  const broken = withEdits(plainText(newText), edits);
  // A negated condition no longer narrows a type, and a runner that checks types would stop at that.
  return writtenLike(newText, isTypeScript(path) ? broken.replace(/^(#!.*\n)?/, '$&// @ts-nocheck\n') : broken);
}
