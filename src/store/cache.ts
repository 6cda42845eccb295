import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { SCHEMAS, VERSION } from '../generated/version.ts';

const stamp = (body: Buffer) => `${VERSION} ${SCHEMAS} ${crc32(body)}\n`;

/** A cache file's text, unless it is missing, damaged or from another version.   */
export function readCache(file: string): string | undefined {
  try {
    const bytes = readFileSync(file);
    const start = bytes.indexOf(10) + 1;
    return bytes.toString('utf8', 0, start) === stamp(bytes.subarray(start))
      ? bytes.toString('utf8', start)
      : undefined;
  } catch {
    return undefined;
  }
}

/** A cache that cannot be written only costs time. */
export function writeCache(file: string, text: string) {
  try {
    const body = Buffer.from(text);
    replaceFile(file, Buffer.concat([Buffer.from(stamp(body)), body]));
  } catch {
    return;
  }
}

/** Writes a file so that readers see the old content or the new, never a part. */
export function replaceFile(file: string, content: string | Buffer) {
  const draft = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, content);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
