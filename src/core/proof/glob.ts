/**
 * One glob. It starts at the top of the work tree, and a folder that it matches covers all that is in it.
 * Matching carries every position that the path can have reached, and so never backtracks.
 */

/** Takes the positions in a path at which a part of the glob may start, and gives those at which it may end. */
type Step = (path: string, starts: number[]) => number[];

/** A bracket, a group in parentheses, a range such as `{1..3}`, a run of stars with its slash, or one character. */
const TOKEN =
  /\[(?:\[:\w+:\]|[^\]/])+\]|[?*+@!]\([^()/]*\)|\([^()/]*\|[^()/]*\)|\{\w\.\.\w\}|\/\*\*(?=$|[,}])|\*\*+\/?|./gsu;

const NAMED_CLASSES: Record<string, string> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  digit: '0-9',
  lower: 'a-z',
  upper: 'A-Z',
  xdigit: '0-9a-fA-F',
};

const distinct = (positions: number[]) => [...new Set(positions)];

const text =
  (fixed: string): Step =>
  (path, starts) =>
    starts.flatMap((at) => (path.startsWith(fixed, at) ? at + fixed.length : []));

const anyOf =
  (...steps: Step[]): Step =>
  (path, starts) =>
    distinct(steps.flatMap((step) => step(path, starts)));

const inOrder =
  (...steps: Step[]): Step =>
  (path, starts) =>
    steps.reduce((positions, step) => (positions.length ? step(path, positions) : positions), starts);

const repeated =
  (step: Step): Step =>
  (path, starts) => {
    const reached = new Set(starts);
    for (const at of reached) for (const end of step(path, [at])) reached.add(end);
    return [...reached];
  };

const character =
  (allows: (letter: string) => boolean): Step =>
  (path, starts) =>
    starts.flatMap((at) => (at < path.length && path[at] !== '/' && allows(path.charAt(at)) ? at + 1 : []));

const nothing = text('');
const anyCharacter = character(() => true);
const star = repeated(anyCharacter);
const anyFolders = repeated(inOrder(anyCharacter, star, text('/')));

/** A double star that starts a name stands for any folders. Within a name it is a plain star. */
const doubleStarAndSlash: Step = (path, starts) => {
  const startsOfNames = starts.filter((at) => at === 0 || path[at - 1] === '/');
  return distinct([...anyFolders(path, startsOfNames), ...inOrder(star, text('/'))(path, starts)]);
};

function characterClass(inside: string): Step {
  const isNegated = inside.startsWith('^');
  const members = inside.slice(Number(isNegated)).replace(/\[:(\w+):\]/g, (_, name) => NAMED_CLASSES[name] ?? '');
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gs)].map(([, low = '', high = low]) => ({ low, high }));
  return character((letter) => ranges.some(({ low, high }) => low <= letter && letter <= high) !== isNegated);
}

/** `(a|b)` and the shell's `@(…)`, `?(…)`, `*(…)`, `+(…)` and `!(…)`. */
function group(token: string): Step {
  const choices = token.slice(token.indexOf('(') + 1, -1).split('|');
  const choice = anyOf(...choices.map(compile));
  if (token.startsWith('?')) return anyOf(nothing, choice);
  if (token.startsWith('*')) return repeated(choice);
  if (token.startsWith('+')) return inOrder(choice, repeated(choice));
  if (!token.startsWith('!')) return choice;
  return (path, starts) =>
    distinct(
      starts.flatMap((at) => {
        const excluded = choice(path, [at]);
        return star(path, [at]).filter((end) => !excluded.includes(end));
      }),
    );
}

/** Brackets and groups also match their own text, so that a folder called `[id]` can be named. */
function stepOf(token: string, previous = ''): Step {
  if (token === '?') return anyCharacter;
  if (/^\*+$/.test(token)) return star;
  if (token === '/**')
    return previous.endsWith('*') ? inOrder(text('/'), star) : anyOf(nothing, inOrder(text('/'), star));
  if (token.startsWith('**')) return doubleStarAndSlash;
  if (token.length <= 2) return text(token);
  if (token.startsWith('[')) return anyOf(text(token), characterClass(token.slice(1, -1)));
  if (token.startsWith('{')) return anyOf(text(token), characterClass(`${token[1]}-${token[4]}`));
  return anyOf(text(token), group(token));
}

/** The tokens between the commas of the braces that open at `open`, and where they close. Other braces are plain text. */
function choicesAt(tokens: string[], open: number) {
  const choices: string[][] = [[]];
  for (let at = open + 1, depth = 0; at < tokens.length; at++) {
    const token = tokens[at] as string;
    if (token === '}' && depth === 0) return choices.length > 1 ? { choices, close: at } : undefined;
    depth += Number(token === '{') - Number(token === '}');
    if (token === ',' && depth === 0) choices.push([]);
    else choices.at(-1)?.push(token);
  }
  return undefined;
}

function sequence(tokens: string[]): Step {
  const steps: Step[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const braces = tokens[at] === '{' ? choicesAt(tokens, at) : undefined;
    if (!braces) steps.push(stepOf(tokens[at] as string, tokens[at - 1]));
    else steps.push(anyOf(text(tokens.slice(at, braces.close + 1).join('')), ...braces.choices.map(sequence)));
    at = braces?.close ?? at;
  }
  return inOrder(...steps);
}

const tokensOf = (glob: string): string[] => glob.match(TOKEN) ?? [];

const compile = (glob: string): Step => sequence(tokensOf(glob));

const isWild = (token: string) => token.length > 2 || /[*?{]/.test(token);

export const hasWildcard = (glob: string) => tokensOf(glob).some(isWild);

/** The text with which every match starts. A plain path also stands for the folder of that name. */
export function fixedStart(glob: string): string {
  const tokens = tokensOf(glob);
  const wild = tokens.findIndex(isWild);
  if (wild < 0) return `${glob}/`;
  return tokens.slice(0, wild).join('') + (tokens[wild] === '/**' && wild === tokens.length - 1 ? '/' : '');
}

export function globMatcher(glob: string): (path: string) => boolean {
  const step = compile(glob);
  // Most paths lack one of the glob's plain parts, and finding that out is far quicker than matching.
  const plainParts = /[[({]/.test(glob) ? [] : glob.split(/[*?/]+/);
  return (path) =>
    plainParts.every((part) => path.includes(part)) &&
    step(path, [0]).some((end) => end === path.length || path[end] === '/');
}
