/** A path of this machine names its user and how it is laid out, and means nothing on another. */

export interface MachineFolders {
  /** Work trees. A path in one becomes relative to its top. A `*` stands for a name without a dot. */
  trees: (string | undefined)[];
  /** Other folders, each with what a shell calls it, such as `~`. */
  named: [folder: string | undefined, name: string][];
}

/** Either kind of slash, also as JSON escapes it. */
const SLASH = String.raw`(?:/|\\{1,2})`;
const START = String.raw`(?:file:///?(?=/|\w:)|(?<![\w./~-])|(?<=\[[\d;]{1,12}m|\\n))`;
const END = String.raw`(?![\w-]|\.\w)`;

/** A folder such as `/app` or `/root` tells nothing, and the same text may be a URL's path. */
const isTelling = (folder: string | undefined): folder is string => /[^/\\][/\\]+[^/\\]/.test(folder ?? '');

const patternOf = (folder: string) =>
  folder
    .replace(/[/\\]+$/, '')
    .split(/[/\\]/)
    .map((name) => name.replace(/[$()+.?[\]^{|}]/g, '\\$&').replaceAll('*', String.raw`[\w-]+`))
    .join(SLASH);

/** Gives a function that rewrites the paths in a text. */
export function pathHider({ trees, named }: MachineFolders): (text: string) => string {
  const rules = [...trees.map((folder): [string | undefined, string] => [folder, '.']), ...named]
    .filter((rule): rule is [string, string] => isTelling(rule[0]))
    .sort(([a], [b]) => b.length - a.length)
    .map(([folder, name]) => ({
      name,
      pattern: new RegExp(`${START}${patternOf(folder)}${END}(${SLASH}(?=[\\w.@]))?`, 'g'),
    }));
  const apply = (text: string, { name, pattern }: (typeof rules)[number]) =>
    text.replace(pattern, (_, slash = '') => (name === '.' && slash ? '' : name + slash));
  return (text) => (/[/\\]/.test(text) ? rules.reduce(apply, text) : text);
}
