import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { SCHEMAS, VERSION } from '../generated/version.ts';

const STAMP = `${VERSION} ${SCHEMAS}\n`;

/** A cache file's text, unless it is missing, damaged or from another version. Gzip supplies the checksum. */
export function readCache(file: string): string | undefined {
  try {
    const text = gunzipSync(readFileSync(file), { chunkSize: 1 << 20 }).toString();
    return text.startsWith(STAMP) ? text.slice(STAMP.length) : undefined;
  } catch {
    return undefined;
  }
}

/** A cache that cannot be written only costs time. */
export function writeCache(file: string, text: string) {
  try {
    replaceFile(file, gzipSync(STAMP + text, { level: 1 }));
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
