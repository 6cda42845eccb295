/** Keeps set-up from overwriting a person's edits. Each workflow ends in a digest of the text that set-up wrote. */

import { refused } from '../../../core/errors.ts';
import { digest } from '../../../system/digest.ts';
import { withoutOwnParts } from './own-parts.ts';

const STAMP_START = '# Set-up tells edits from its own text by this digest: ';
const STAMP = new RegExp(`^${STAMP_START}(\\w+)$`, 'm');

const digestOf = (text: string) => digest(withoutOwnParts(text.replace(STAMP, '')).trimEnd());

/** Earlier releases wrote none. */
export const hasStamp = (text: string) => STAMP.test(text);

const stamped = (text: string) => `${text}\n${STAMP_START}${digestOf(text)}\n`;

/** What a workflow should hold. One that was edited stays as it is, for as long as set-up has nothing new for it. */
export function keepingEdits(path: string, old: string | undefined, planned: string): string {
  const written = old && STAMP.exec(old)?.[1];
  if (!written) return stamped(planned);
  if (written === digestOf(planned)) return old;
  if ([written, digestOf(planned)].includes(digestOf(old))) return stamped(planned);
  throw refused(
    'file_exists',
    `${path} has been edited, and set-up would have to write it anew. Nothing was written. Commit the file, delete it and run set-up again. "git diff" then shows the edits to put back.`,
    `git rm ${path}`,
  );
}
