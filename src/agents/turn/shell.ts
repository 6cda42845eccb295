/** One program call of a shell line. */
export interface SimpleCommand {
  /** The program and its arguments, without quotes. */
  words: string[];
  /** The same words, with their quotes. */
  typed: string[];
  /** The files that it reads or writes with `<` and `>`. */
  files: string[];
}

const SEPARATOR = /&&|\|\||[;|\n]/;
/** One stream sent to another, as in `2>&1`, which names no file. */
const STREAM_COPY = /\d?>&\d(?![^\s;|&])/;
const REDIRECTION = /[\d&]?>>?|<(?!<)/;
const WORD = /(?:[^\s'"\\$`;|&<>(){}#]|'[^']*'|"(?:[^"\\$`]|\\.)*"|\\.)+/;
const TOKEN = new RegExp(
  `[ \\t]+|${STREAM_COPY.source}|(?<separator>${SEPARATOR.source})|(?<redirection>${REDIRECTION.source})|(?<word>${WORD.source})`,
  'gy',
);
const LONGEST_LINE = 100_000;

const unquoted = (word: string) =>
  word.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/g,
    (_all, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["\\$`])/g, '$1'),
  );

/**
 * The commands of a POSIX shell line. Nothing is returned for a line whose effect cannot be read from its text: one
 * with a variable, a substitution, a subshell, braces, a comment, a here-document or a background job.
 */
export function parseShell(line: string): SimpleCommand[] | undefined {
  if (line.length > LONGEST_LINE) return undefined;
  const tokens = [...line.matchAll(TOKEN)];
  if (tokens.map(([text]) => text).join('') !== line) return undefined;
  const commands: SimpleCommand[] = [{ words: [], typed: [], files: [] }];
  let awaitsFile = false;
  for (const { groups: { separator, redirection, word } = {} } of tokens) {
    if (awaitsFile && (separator || redirection)) return undefined;
    if (separator) commands.push({ words: [], typed: [], files: [] });
    if (word) commands.at(-1)?.[awaitsFile ? 'files' : 'words'].push(unquoted(word));
    if (word && !awaitsFile) commands.at(-1)?.typed.push(word);
    if (word || redirection) awaitsFile = !word;
  }
  return awaitsFile ? undefined : commands.filter(({ words, files }) => words.length + files.length > 0);
}
