import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { SCHEMAS, VERSION } from '../generated/version.ts';
import { replaceFile } from '../system/files.ts';

const stamp = (body: Buffer) => `${VERSION} ${SCHEMAS} ${crc32(body)}\n`;

/** A cache file's text, unless it is missing, damaged or from another version. */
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
