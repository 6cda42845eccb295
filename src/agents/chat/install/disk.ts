import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { invalid, messageOf } from '../../../core/errors.ts';
import { MAX_FILE_BYTES } from '../../../system/user-file.ts';
import type { Disk, Plan } from './plan.ts';

// Fatal, because a file that is not UTF-8 would be damaged by being written back.
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Unlike `readUserFile` it keeps a byte-order mark, since the text is written back. */
function readSettings(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > MAX_FILE_BYTES) throw new Error(`it is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB`);
  return decoder.decode(readFileSync(file));
}

export function diskAt(root: string, user = false): Disk {
  const exists = (path: string) => existsSync(join(root, path));
  return {
    root,
    user,
    exists,
    read: (path) => (exists(path) ? readSettings(join(root, path)) : undefined),
  };
}

/** Throws unless `file` can be written, or the nearest thing above it is a folder that can. */
function assertWritable(file: string): void {
  if (existsSync(file)) accessSync(file, constants.W_OK);
  else if (existsSync(dirname(file))) accessSync(`${dirname(file)}/.`, constants.W_OK);
  else assertWritable(dirname(file));
}

/** Carries out a plan. Every path is tried first, so that a refusal leaves all files as they were. */
export function applyPlan(root: string, plan: Plan): void {
  const changes = plan.changes.filter(({ action }) => action !== 'unchanged');
  for (const { path } of changes) {
    try {
      assertWritable(join(root, path));
    } catch (error) {
      throw invalid('host_file_unwritable', `${path} cannot be written: ${messageOf(error)}. Nothing was changed.`);
    }
  }
  for (const { path, text } of changes) {
    const file = join(root, path);
    if (text === undefined) rmSync(file);
    else {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
  }
  for (const folder of plan.folders.map((path) => join(root, path))) {
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
}
