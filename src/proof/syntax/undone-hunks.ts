/** Undoes one hunk at a time, where the rest of the change can plainly do without it. */

import { type Hunk, withoutLayout } from './changes.ts';
import { functionAround } from './load-time.ts';
import { ancestorsOf } from './nodes.ts';
import { isInOpenLoop, quoted } from './small-breaks.ts';
import { parseAs, type Source } from './source.ts';
import { contains, type Edit, overlapping, overlaps, type Span, withEdits } from './text.ts';
import { areSame, codeIn, type Token, tokensOf } from './tokens.ts';

/** One side of a change. */
export interface Parsed {
  source: Source;
  tokens: Token[];
}

/** The file is parsed again for each hunk, up to this many characters in all. Later hunks are left as they are. */
const MOST_PARSED_AGAIN = 2_000_000;

const slice = (text: string, { from, to }: Span) => text.slice(from, to);

export function undo(hunk: Hunk, oldText: string, newText: string): { change: string; edit: Edit } {
  const [old, now] = [slice(oldText, hunk.old), slice(newText, hunk.now)];
  const change = !old.trim()
    ? `${quoted(now)} removed`
    : now.trim()
      ? `${quoted(now)} changed back to ${quoted(old)}`
      : `${quoted(old)} put back`;
  return { change, edit: { ...hunk.now, text: old } };
}

/** With no syntax tree, that is every hunk that is more than layout. */
export function undoableUnparsed(path: string, hunks: Hunk[], oldText: string, newText: string): Hunk[] {
  const words = (text: string, span: Span) => withoutLayout(path, slice(text, span)).replace(/\s+/g, '');
  return hunks.filter(({ old, now }) => words(oldText, old) !== words(newText, now));
}

const isWord = ({ text }: Token) => /^#?[\p{L}_$][\p{L}\d_$]*$/u.test(text);
const textsOf = (tokens: Token[]) => new Set(tokens.map(({ text }) => text));
const wordsIn = (text: string) => new Set(text.match(/#?[\p{L}\d_$]+/gu));

/** What other code may rely on when it loads: all outside function bodies but values, keys and operators. */
function outline({ source }: Parsed, tokens: Token[]): string {
  const isValue = ({ text, node }: Token) =>
    /^(true|false|null|none)$/i.test(text) || (node.name === 'PropertyDefinition' && node.nextSibling?.name === ':');
  const isImport = ({ node }: Token) =>
    /^(from|import)$/.test(node.prevSibling?.name ?? '') ||
    ancestorsOf(node).some(
      (outer) => outer.parent && (outer.name.startsWith('Import') || /^(require\(|__all__)/.test(source.read(outer))),
    );
  return tokens
    .filter((token) => !functionAround(source, token.node) && (isImport(token) || (isWord(token) && !isValue(token))))
    .map(({ text }) => text)
    .join(' ');
}

/** Whether undoing a hunk would leave a name undefined, defined twice, or unused where that is an error. */
function upsetsNames(hunk: Hunk, old: Parsed, now: Parsed, known: { old: Set<string>; now: Set<string> }): boolean {
  const { language, root, text } = now.source;
  const restored = overlapping(old.tokens, hunk.old).filter(isWord);
  const removed = overlapping(now.tokens, hunk.now).filter(isWord);
  const defined = (tokens: Token[]) => textsOf(tokens.filter(({ node }) => language.defines(node)));
  const [definedAgain, definedNow, restoredNames] = [defined(restored), defined(removed), textsOf(restored)];

  const oldRest = wordsIn(withEdits(old.source.text, [{ ...hunk.old, text: '' }]));
  if (restored.some(({ text }) => !known.now.has(text) && !definedAgain.has(text) && oldRest.has(text))) return true;

  const place = root.resolveInner(hunk.now.from, 1);
  const scope = ancestorsOf(place).findLast((node) => language.bodyOf(node) && contains(node, hunk.now)) ?? root;
  const rest = overlapping(now.tokens, scope).filter((token) => !overlaps(token, hunk.now));
  const definedBefore = defined(rest.filter(({ to }) => to <= hunk.now.from));
  const [definedInRest, usedInRest] = [defined(rest), textsOf(rest)];
  const isLost = (name: string) => !definedAgain.has(name) && !definedBefore.has(name) && usedInRest.has(name);
  if ([...definedNow].some(isLost)) return true;
  if ([...definedAgain].some((name) => !definedNow.has(name) && definedInRest.has(name))) return true;
  if (!language.rejectsUnusedNames) return false;

  const newRest = wordsIn(withEdits(text, [{ ...hunk.now, text: '' }]));
  const isUsedOnce = (name: string) => rest.filter((token) => token.text === name).length === 1;
  const isLeftUnused = (name: string) =>
    (!known.old.has(name) && newRest.has(name)) || (definedInRest.has(name) && isUsedOnce(name));
  return [...textsOf(removed)].some((name) => !restoredNames.has(name) && isLeftUnused(name));
}

/** Whether the lines that would go are what moves a loop on, or ends it. */
function mayLoopForEver({ source }: Parsed, removed: Token[]): boolean {
  const steps = removed.filter(({ text }) => /^(break|return|throw|raise|=|\+\+|--|\+=|-=|while|for|if)$/.test(text));
  return steps.some(({ node }) => isInOpenLoop(node, source.language.bodyOf));
}

/** The grammars accept a `try` that has lost its handler. */
function splitsTry(restored: Token[], removed: Token[]): boolean {
  const count = (tokens: Token[], word: RegExp) => tokens.filter(({ node }) => word.test(node.name)).length;
  const gained = (word: RegExp) => Math.sign(count(restored, word) - count(removed, word));
  return gained(/^try$/) !== gained(/^(catch|except|finally)$/);
}

/** The hunks that change code, and whose undoing leaves a file that parses and loads. */
export function undoable(hunks: Hunk[], old: Parsed, now: Parsed): Hunk[] {
  const { language, text, errors } = now.source;
  const known = { old: wordsIn(old.source.text), now: wordsIn(text) };
  const code = codeIn(now.tokens);
  return hunks
    .filter((hunk) => {
      const [restored, removed] = [overlapping(old.tokens, hunk.old), overlapping(now.tokens, hunk.now)];
      return (
        !areSame(codeIn(restored), codeIn(removed)) &&
        ![...restored, ...removed].some(({ role }) => role === 'test') &&
        outline(old, codeIn(restored)) === outline(now, codeIn(removed)) &&
        !splitsTry(restored, removed) &&
        !mayLoopForEver(now, removed)
      );
    })
    .slice(0, MOST_PARSED_AGAIN / text.length)
    .filter((hunk) => {
      if (upsetsNames(hunk, old, now, known)) return false;
      const broken = parseAs(language, withEdits(text, [undo(hunk, old.source.text, text).edit]));
      return broken && broken.errors <= errors && !areSame(codeIn(tokensOf(broken)), code);
    });
}
