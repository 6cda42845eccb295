/**
 * Lists of globs, as in a write scope or a check's `files`. A glob that starts with `!` excludes, and the last one
 * that matches a path decides. A list of nothing but exclusions starts from every file. As in .gitignore, `*.md` and
 * `!secret` match in every folder, unless they start with a slash.
 */

import { invalid } from './errors.ts';
import { fixedStart, globMatcher, hasWildcard } from './proof/glob.ts';
import { clip } from './text.ts';

const LONGEST_GLOB = 500;

/** `!(a|b)` is a shell's pattern, and no exclusion. */
const isExclusion = (glob: string) => /^!(?!\([^()/]*\))/.test(glob);

const matchesAtAnyDepth = (path: string, excludes: boolean) =>
  !path.includes('/') && path !== '**' && (excludes || /[*?]/.test(path));

/** A typed glob in the stored form: relative, with forward slashes. */
export function parseGlob(typed: string): string {
  const glob = typed.trim().replaceAll('\\', '/');
  const mark = isExclusion(glob) ? '!' : '';
  const [, root, rest = ''] = /^(\.?\/+)?(.*)$/s.exec(glob.slice(mark.length)) ?? [];
  const path = rest.replace(/\/{2,}/g, '/').replace(/\/$/, '/**');
  return mark + (root && path && matchesAtAnyDepth(path, !!mark) ? '/' : '') + path;
}

const count = (glob: string, letter: string) => glob.split(letter).length;

function faultOf(glob: string): string | undefined {
  if (glob.length > LONGEST_GLOB) return `is longer than ${LONGEST_GLOB} characters`;
  if (glob === '!' || glob === '') return 'names no file';
  if (/(^!?|\/)\.\.?(\/|$)|^!?([a-z]:|~)\//i.test(glob))
    return 'is not a path from the top of the work tree. Write it as in src/**, or ** for every file';
  const unbracketed = glob.replace(/\[[^\]]+\]/g, '');
  if (count(unbracketed, '{') > count(unbracketed, '}'))
    return 'has a { that is never closed. Write [{] for the character itself';
  if (/\[[^\]]*$/.test(glob)) return 'has a [ that is never closed. Write [[] for the character itself';
  if (/\[![^\]]/.test(glob)) return 'has [!…]. Write [^…] for any character but these';
  return /\*,/.test(glob) && !glob.includes('{') ? 'holds several globs. Give each one by itself' : undefined;
}

export function requireValidGlob(glob: string) {
  const fault = faultOf(glob);
  if (fault) throw invalid('invalid_glob', `The glob "${clip(glob, 80)}" ${fault}.`);
}

interface Rule {
  glob: string;
  excludes: boolean;
}

function ruleOf(stored: string): Rule {
  const excludes = isExclusion(stored);
  const path = stored.slice(Number(excludes));
  return { glob: matchesAtAnyDepth(path, excludes) ? `**/${path}` : path.replace(/^\//, ''), excludes };
}

function rulesOf(globs: string[]): Rule[] {
  const rules = globs.map(ruleOf);
  return rules.length && rules.every(({ excludes }) => excludes) ? [{ glob: '**', excludes: false }, ...rules] : rules;
}

/** For testing many paths against one list. An empty list matches nothing. */
export function matcherOf(globs: string[]): (path: string) => boolean {
  const rules = rulesOf(globs).map(({ glob, excludes }) => ({ matches: globMatcher(glob), excludes }));
  return (path) => rules.findLast(({ matches }) => matches(path))?.excludes === false;
}

export const matchesAny = (globs: string[], path: string) => matcherOf(globs)(path);

/** The paths that a write scope does not allow. An empty scope allows everything. */
export function pathsOutside(scope: string[], paths: string[]): string[] {
  const allows = matcherOf(scope);
  return scope.length ? paths.filter((path) => !allows(path)) : [];
}

/** Each glob that allows files, with the exclusions that follow it. */
const grantsOf = (scope: string[]) =>
  rulesOf(scope).flatMap(({ glob, excludes }, index, rules) =>
    excludes ? [] : { glob, except: rules.slice(index).flatMap((later) => (later.excludes ? later.glob : [])) },
  );

/** Whether `outer` surely matches all that `inner` does. */
const covers = (outer: string, inner: string) =>
  outer === inner ||
  outer === '**' ||
  inner.startsWith(`${outer.replace(/\/\*\*$/, '')}/`) ||
  (!hasWildcard(inner) && globMatcher(outer)(inner));

const startAlike = (a: string, b: string) =>
  fixedStart(a).startsWith(fixedStart(b)) || fixedStart(b).startsWith(fixedStart(a));

/** The fixed text after the last wildcard, where the glob plainly names files. */
const fixedEnd = (glob: string) => /\*([^*?[\]{}()!/]*\.\w+)$/.exec(glob)?.[1] ?? '';

const endAlike = (a: string, b: string) => fixedEnd(a).endsWith(fixedEnd(b)) || fixedEnd(b).endsWith(fixedEnd(a));

/** Whether two write scopes may share a file. When in doubt they do, which only makes work take turns. */
export function scopesOverlap(first: string[], second: string[]): boolean {
  const others = grantsOf(second);
  return grantsOf(first).some((a) =>
    others.some(
      (b) =>
        startAlike(a.glob, b.glob) &&
        endAlike(a.glob, b.glob) &&
        !a.except.some((excluded) => covers(excluded, b.glob)) &&
        !b.except.some((excluded) => covers(excluded, a.glob)),
    ),
  );
}

/** Whether `inner` surely allows no more than `outer`. An empty scope allows everything. */
export function scopeWithin(inner: string[], outer: string[]): boolean {
  if (outer.length === 0 || inner.length === 0) return outer.length === 0;
  const grants = grantsOf(outer);
  return grantsOf(inner).every(({ glob, except }) => {
    const keepsOut = (excluded: string) => !startAlike(excluded, glob) || except.some((own) => covers(own, excluded));
    return grants.some((wide) => covers(wide.glob, glob) && wide.except.every(keepsOut));
  });
}
