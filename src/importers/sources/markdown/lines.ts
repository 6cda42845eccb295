import { stripVTControlCharacters } from 'node:util';
import type { ImportFinding, SourceFile } from '../../tracker.ts';
import { splitFrontMatter } from '../front-matter.ts';

export interface Line {
  /** File and line number. */
  where: string;
  number: number;
  /** Without its indentation and comments. */
  text: string;
  /** In columns, with a tab as four. */
  indent: number;
  /** Part of a fenced block of code. */
  isCode: boolean;
}

const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})/;
/** A comment runs to its `-->` or to the end of the line. Inline code is matched too, since `<!--` within it is text. */
const INLINE_CODE_OR_COMMENT = /`[^`]*`|<!--.*?(-->|$)/g;

/** The lines of a Markdown file, less its front matter and HTML comments. A fence or comment that never ends is reported. */
export function markdownLines({ path, text }: SourceFile, findings: ImportFinding[]): Line[] {
  // A file may also start with `---` as a rule. Front matter starts with a field.
  const body = /^\s*---\s+[\w-]+:/.test(text) ? splitFrontMatter(text).body : text;
  const firstNumber = text.slice(0, text.length - body.length).split('\n').length;
  let fence: { marker: string; where: string } | undefined;
  let commentStart: string | undefined;

  // Text that was copied from a web page has no-break spaces, and text from a terminal has colour codes.
  const lines = stripVTControlCharacters(body)
    .replaceAll('\u00a0', ' ')
    .split('\n')
    .map((typed, index): Line => {
      const number = firstNumber + index;
      const where = `${path}:${number}`;
      // A checklist in a block quote is a checklist too, so `>` counts as indentation.
      const margin = (fence ? /^\s*/ : /^[\s>]*/).exec(typed)?.[0] ?? '';
      const indent = margin.replaceAll('\t', '    ').length;
      const content = typed.slice(margin.length).trimEnd();
      if (fence) {
        const marker = /^[\s>]*(`+|~+)$/.exec(content)?.[1];
        if (marker?.startsWith(fence.marker)) fence = undefined;
        return { where, number, text: content, indent, isCode: true };
      }
      const marker = commentStart ? undefined : FENCE.exec(content)?.[1];
      if (marker) {
        fence = { marker, where };
        return { where, number, text: content, indent, isCode: true };
      }
      const earlierStart = commentStart;
      commentStart = undefined;
      const visible = `${earlierStart ? '<!--' : ''}${content}`.replace(INLINE_CODE_OR_COMMENT, (match, end) => {
        if (end === '') commentStart = earlierStart ?? where;
        return end === undefined ? match : '';
      });
      return { where, number, text: visible.trim(), indent, isCode: false };
    });

  const unclosed = fence?.where ?? commentStart;
  if (unclosed) {
    const message = `a ${fence ? 'code fence' : 'comment'} starts here and never ends, so the rest of the file is part of it`;
    findings.push({ kind: 'unreadable', where: unclosed, message });
  }
  return lines;
}

/** Lines as text again, less the indentation that they share. */
export function textOfLines(lines: Line[]): string {
  const margin = lines.reduce((least, { text, indent }) => (text ? Math.min(least, indent) : least), Infinity);
  return lines
    .map(({ text, indent }) => text && `${' '.repeat(indent - margin)}${text}`)
    .join('\n')
    .trim();
}
