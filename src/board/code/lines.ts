/** The lines of one file's diff, as markup. */

import { clip, printable } from '../../core/text.ts';
import type { Hunk } from '../../reports/code/files.ts';
import type { Mark } from '../../reports/code/unnoticed.ts';
import type { ShownFile } from '../view.ts';
import { type HtmlPart, html, type Markup } from '../views/html.ts';
import { count, todoLink, withCode } from '../views/parts.ts';
import { withColours } from './colours.ts';

const LONGEST_LINE = 5000;

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed' };

export interface LineOptions {
  goalId: string;
  /** A line's number is a button, with which a person says something about it. */
  canPick: boolean;
}

/** Where only the ends of lines have changed, the lines would look the same. */
function textsOf(hunks: Hunk[]): (line: string) => string {
  const lines = hunks.flatMap((hunk) => hunk.lines).filter((line) => !line.startsWith('\\'));
  const isAllCrlf = lines.every((line) => line.endsWith('\r'));
  return (line) => printable(clip(line.slice(1), LONGEST_LINE).replace(/\r$/, isAllCrlf ? '' : '␍'));
}

const markNote = ({ goalId }: LineOptions, { change, todo }: Mark, place = 'here') =>
  html`<p class="mark"><b>No test failed</b> when loopx tried this ${place}: ${withCode(change)} <span class="soft">· Todo ${todoLink(goalId, todo)}</span></p>`;

export function drawLines(file: ShownFile, hunks: Hunk[], options: LineOptions): Markup {
  const textOf = textsOf(hunks);
  const side = ({ lines }: Hunk, other: string) =>
    lines.filter((line) => !line.startsWith(other) && !line.startsWith('\\')).map(textOf);
  // Each side is coloured by itself, since only that is a program. The old one serves only for removed lines.
  const sides = hunks.flatMap((hunk) => [
    hunk.lines.some((line) => line[0] === '-') ? side(hunk, '+') : [],
    side(hunk, '-'),
  ]);
  const coloured = withColours(file.path, sides);
  const unplaced = new Set(file.marks);
  let tabIndex = 0;

  function row(line: string, code: HtmlPart, old?: number, now?: number) {
    const marks = file.marks.filter((mark) => mark.line === now);
    for (const mark of marks) unplaced.delete(mark);
    const numbers = html`<i data-number="${old}"></i><i data-number="${now}"></i>`;
    const label = now ? `Steer about line ${now}` : `Steer about removed line ${old}`;
    const gutter = options.canPick
      ? html`<button class="numbers" tabindex="${tabIndex}" aria-label="${label}">${numbers}</button>`
      : html`<span class="numbers">${numbers}</span>`;
    // The arrow keys lead to the other lines.
    tabIndex = -1;
    const cut = line.length - 1 - LONGEST_LINE;
    const classes = ['line', KINDS[line.charAt(0)], marks.length > 0 && 'unnoticed'].filter(Boolean).join(' ');
    return html`<div class="${classes}" ${now ? html`data-new="${now}"` : html`data-old="${old}"`}>${gutter}<code>${code}</code></div>${[
      cut > 0 && html`<p class="aside">This line has ${count(cut)} more characters.</p>`,
      marks.map((mark) => markNote(options, mark)),
    ]}`;
  }

  const drawn = hunks.map(({ lines, oldStart, newStart, heading }, index) => {
    const [before = [], after = []] = coloured.slice(2 * index, 2 * index + 2);
    let [old, now] = [oldStart, newStart];
    const rows = lines.map((line) => {
      if (line.startsWith('\\')) return html`<p class="aside">No line break at the end of the file</p>`;
      if (line.startsWith('-')) return row(line, before[old - oldStart], old++);
      return row(line, after[now - newStart], line.startsWith('+') ? undefined : old++, now++);
    });
    return html`${(oldStart > 1 || newStart > 1) && html`<p class="hunk">… ${heading}</p>`}${rows}`;
  });
  const outside = [...unplaced].map((mark) => markNote(options, mark, `at line ${mark.line}`));
  const content = hunks.length ? drawn : html`<p class="aside">Git gave no lines for this file.</p>`;
  return html`<div class="lines" id="${file.id}" data-fixed>${content}${outside}</div>`;
}
