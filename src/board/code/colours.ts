import { runInNewContext } from 'node:vm';
import hljs from 'highlight.js/lib/common';
import { html, Markup } from '../views/html.ts';

/** Names and endings that highlight.js does not know by itself. */
const LANGUAGES = new Map(
  Object.entries({
    vue: 'xml',
    svelte: 'xml',
    htm: 'xml',
    pyi: 'python',
    gemfile: 'ruby',
    rakefile: 'ruby',
    gradle: 'java',
  }),
);

/** A longer line is generated or minified, and a grammar may take very long over it. */
const LONGEST_LINE = 1000;
const MOST_MS = 1500;

function languageOf(path: string): string | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  const name = LANGUAGES.get(ending) ?? ending;
  return /^\w+$/.test(name) && hljs.getLanguage(name)?.name ? name : undefined;
}

/** A span may run over several lines, as that of a comment does. Each line gets its own. */
function linesOf(highlighted: string): Markup[] {
  const open: string[] = [];
  return highlighted.split('\n').map((line) => {
    const start = open.join('');
    for (const [tag] of line.matchAll(/<[^>]+>/g)) {
      if (tag === '</span>') open.pop();
      else open.push(tag);
    }
    return new Markup(start + line + '</span>'.repeat(open.length));
  });
}

/** Passages of one file, each a list of printable lines, with syntax colours where those can be had in time. */
export function withColours(path: string, passages: string[][]): Markup[][] {
  const language = languageOf(path);
  const plain = (lines: string[]) => lines.map((line) => html`${line}`);
  if (!language) return passages.map(plain);
  const colour = () =>
    passages.map((lines) =>
      lines.some(({ length }) => length > LONGEST_LINE)
        ? plain(lines)
        : linesOf(hljs.highlight(lines.join('\n'), { language, ignoreIllegals: true }).value),
    );
  try {
    // The board may share its process with a run, which no file must hold up.
    return runInNewContext('colour()', { colour }, { timeout: MOST_MS });
  } catch {
    return passages.map(plain);
  }
}
