/** The hand-over for a terminal and in Markdown. Both have the same words. */

import type { HandOver } from '../core/hand-over/hand-over.ts';
import { printable } from '../core/text.ts';
import { block, list, text } from './markdown.ts';
import type { Paint } from './paint.ts';

export function handOverText({ verified, headline, sections, spent, next }: HandOver, paint: Paint): string {
  const command = (line: string) => `  ${paint.cyan(printable(line))}`;
  const parts = sections.map((section) =>
    [
      paint.bold(section.title),
      ...section.lines.map((line) => `- ${line}`),
      ...(section.command ? [command(section.command)] : []),
    ].join('\n'),
  );
  const ending = [`Spent: ${spent}`, ...(next ? [`Next: ${next.what}`, command(next.command)] : [])];
  return [(verified ? paint.green : paint.yellow)(headline), ...parts, ending.join('\n')].join('\n\n');
}

const LONGEST_LINE = 5000;

/** In a pull request the call to merge needs no command, since the button is there. */
export function handOverMarkdown({ headline, sections, spent, next }: HandOver, { inPull = false } = {}): string {
  const command = (line: string | undefined) => line && block([printable(line)], 'sh');
  const parts = sections.flatMap((section) => [
    `### ${text(section.title)}`,
    list(
      section.lines.map((line) => text(line, LONGEST_LINE)),
      section.lines.length,
    ),
    command(section.command),
  ]);
  const ending = next ? [`Next: ${text(next.what)}`, !(inPull && next.merges) && command(next.command)] : [];
  return [`**${text(headline)}**`, ...parts, `Spent: ${spent}`, ...ending].filter(Boolean).join('\n\n');
}
