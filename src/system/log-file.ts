/** Reading the logs that commands have left. */

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { redacted } from '../core/secrets.ts';
import { clip } from '../core/text.ts';

export const MAX_LOG_BYTES = 10 * 2 ** 20;

export function readAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

/** The last bytes of a log as text. A log that is gone is empty. */
export function readLogEnd(path: string, mostBytes: number): string {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const { size } = fstatSync(file);
    return readAt(file, Math.max(0, size - mostBytes), Math.min(size, mostBytes)).toString();
  } catch {
    return '';
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The last lines of a log, without credentials. */
export const tailOf = (log: string, lines = 20): string =>
  redacted(readLogEnd(log, 3000).trimEnd().split('\n').slice(-lines).join('\n'));

/** The first and last lines of a log, without credentials. A program may name its error first, and then print its help. */
export function endsOf(log: string): string {
  const lines = redacted(readLogEnd(log, MAX_LOG_BYTES)).trimEnd().split('\n');
  const shown = lines.length > 30 ? [...lines.slice(0, 10), '…', ...lines.slice(-20)] : lines;
  return shown.map((line) => clip(line, 300)).join('\n');
}
