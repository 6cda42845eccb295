import { lstatSync, readFileSync } from 'node:fs';
import { statsOf } from '../../system/files.ts';

/** The most that is read of the runners' records, and of the JUnit files, for one run of a check. */
export const MOST_REPORT_BYTES = 64 * 2 ** 20;
export const TOO_LARGE = `The results take more than ${MOST_REPORT_BYTES / 2 ** 20} MB, and were not read.`;

export const bytesIn = (files: string[]) => files.reduce((sum, file) => sum + (statsOf(file, lstatSync)?.size ?? 0), 0);

/** The text of a file that a check may have made. A link, a pipe, or a file that is too large or unreadable has none. */
export function readSmallFile(file: string, mostBytes = MOST_REPORT_BYTES): string | undefined {
  try {
    const stats = lstatSync(file);
    return stats.isFile() && stats.size <= mostBytes ? readFileSync(file, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}
