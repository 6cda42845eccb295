/** Text as the value of a push option: one line, with nothing in it on which GitLab would act. */

import { closingNoIssue, inert } from '../../core/landing/messages.ts';
import { oneLine } from '../../core/text.ts';

/** A push option must fit one packet of git's protocol, and a command line on Windows. */
const MOST_BYTES = 30_000;
const CUT = '(The rest is too long to show here.)';

/** A title that starts in one of these ways makes a draft. */
const DRAFT = /^(?=\[draft\]|\(draft\)|draft:)/i;

export const titleOption = (title: string) => inert(oneLine(title, 200)).replace(DRAFT, '\u200b');

/**
 * GitLab turns each `\n` into a line break, and then runs every line that starts with a slash as a quick action, such
 * as `/merge`. A zero-width space keeps the text's own `\n` and slashes from being either. "Fixes #1" closes
 * that issue even from a code block.
 */
export function descriptionOption(markdown: string): string {
  const lines = markdown.split(/\r\n?|\n/).map((line) =>
    closingNoIssue(line.replace(/(?!\t)\p{Cc}/gu, ''))
      .replaceAll('\\n', '\\\u200bn')
      .replace(/^(\s*)\//, '$1\u200b/'),
  );
  let bytes = 0;
  const kept = lines.filter((line) => {
    bytes += Buffer.byteLength(line) + 2;
    return bytes <= MOST_BYTES;
  });
  return [...kept, ...(kept.length < lines.length ? ['', CUT] : [])].join('\\n');
}
