import picomatch from 'picomatch';

/** A typed write-scope glob in the stored form: relative, with forward slashes. */
export const parseGlob = (typed: string) =>
  typed
    .trim()
    .replaceAll('\\', '/')
    .replace(/^\.?\/+/, '')
    .replace(/\/+$/, '/**');

const WILD = /[*?[\]{}()!]/;

/** The fixed text before the first wildcard. A plain path also stands for the folder of that name. */
const stem = (glob: string) => (WILD.test(glob) ? glob.slice(0, glob.search(WILD)) : `${glob}/`);

/** The fixed text after the last wildcard, where the glob plainly names files. */
const ending = (glob: string) => /\*([^*?[\]{}()!/]*\.\w+)$/.exec(glob)?.[1] ?? '';

/** Whether two write scopes may share a file. When in doubt they do, which only makes work take turns. */
export const scopesOverlap = (a: string[], b: string[]) =>
  a.some((x) =>
    b.some(
      (y) =>
        (stem(x).startsWith(stem(y)) || stem(y).startsWith(stem(x))) &&
        (ending(x).endsWith(ending(y)) || ending(y).endsWith(ending(x))),
    ),
  );

const holds = (outer: string, inner: string) =>
  outer === inner || ((outer === `${stem(outer)}**` || !WILD.test(outer)) && stem(inner).startsWith(stem(outer)));

/** Whether `inner` surely allows no more than `outer`. An empty scope allows everything. */
export const scopeWithin = (inner: string[], outer: string[]) =>
  outer.length === 0 || (inner.length > 0 && inner.every((glob) => outer.some((wide) => holds(wide, glob))));

/** The paths that a write scope does not allow. */
export function pathsOutside(scope: string[], paths: string[]): string[] {
  if (scope.length === 0) return [];
  const allowed = picomatch([...scope, ...scope.map((glob) => `${glob}/**`)], { dot: true });
  return paths.filter((path) => !allowed(path));
}
