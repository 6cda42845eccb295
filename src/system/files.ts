import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Nothing if there is no such path, also where a file stands in place of one of its folders. */
export function statsOf(path: string, stat: (path: string) => Stats = statSync): Stats | undefined {
  try {
    return stat(path);
  } catch (error) {
    if (/^(ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** Nothing if the file cannot be read. */
export function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

/** Not a number for a file that is gone. A time in the future counts as old, since the clock must have been set back. */
export const ageOf = (file: string) => Math.abs(Date.now() - (statsOf(file)?.mtimeMs ?? Number.NaN));

/** One level at a time: on a read-only disk, a recursive `mkdir` reports that the folder is missing. */
export function makeFolder(path: string) {
  if (existsSync(path)) return;
  makeFolder(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** Windows refuses to rename a file or a folder while another process, such as a virus scanner, has it open. */
export function renameWhenFree(from: string, to: string) {
  for (let triesLeft = process.platform === 'win32' ? 20 : 0; ; triesLeft--) {
    try {
      return renameSync(from, to);
    } catch (error) {
      if (triesLeft === 0 || !/^(EPERM|EBUSY|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
    }
  }
}

/** Writes a file so that readers see the old content or the new, never a part. */
export function replaceFile(file: string, content: string | Buffer) {
  const draft = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    // A confined command that may write in this folder could have left a link under the draft's name.
    rmSync(draft, { force: true });
    writeFileSync(draft, content, { flag: 'wx' });
    renameWhenFree(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
