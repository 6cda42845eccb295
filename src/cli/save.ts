import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { invalid, messageOf } from '../core/errors.ts';

/** Writes the file that `--out` names, and returns its full path. */
export function save(cwd: string, name: string, text: string): string {
  const file = resolve(cwd, name);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw invalid('unwritable_file', `Cannot write ${name}: ${messageOf(error)}.`);
  }
  return file;
}
