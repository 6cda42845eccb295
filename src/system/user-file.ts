import { readFileSync, statSync } from 'node:fs';
import { invalid, messageOf } from '../core/errors.ts';

/** A UTF-8 file that a user named, or standard input as descriptor 0. */
export function readUserFile(file: string | 0, name = String(file), mostBytes = 8 * 2 ** 20): string {
  try {
    const bytes = file !== 0 && statSync(file).size > mostBytes ? undefined : readFileSync(file);
    if (!bytes || bytes.length > mostBytes) throw new Error(`it is larger than the limit of ${mostBytes / 2 ** 20} MB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: 'there is no such file',
      EISDIR: 'it is a folder',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
    };
    throw invalid(
      'unreadable_file',
      `Cannot read ${name}: ${reasons[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}.`,
    );
  }
}
