import { createReadStream, lstatSync } from 'node:fs';

/** Whether a line of a regular file starts with some ASCII text. The file is read in pieces, so its size does not matter. */
export async function hasLineStarting(path: string, start: string): Promise<boolean> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  let text = '\n';
  for await (const piece of createReadStream(path, 'latin1')) {
    text = text.slice(-start.length) + piece;
    if (text.includes(`\n${start}`)) return true;
  }
  return false;
}
