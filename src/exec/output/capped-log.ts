import { closeSync, fchmodSync, fstatSync, openSync, truncateSync, writeFileSync } from 'node:fs';
import { MAX_LOG_BYTES, readAt } from '../../system/log-file.ts';
import type { Sink } from './lines.ts';

/** How far a cut may move so that it falls between two lines. */
const SLACK = 1024;

const gapLine = (bytes: number) => `\n[loopx left out ${bytes} bytes here]\n`;
const GAP_LINE = /\n\[loopx left out (\d+) bytes here\]\n/;

/**
 * Keeps about `kept` bytes at each end of a log, with a line between them that counts what is gone. The count so far
 * is read from the file, so it carries over from one command to the next.
 */
function dropMiddle(path: string, file: number, size: number, kept: number) {
  const nearCut = readAt(file, kept - SLACK, 2 * SLACK).toString('latin1');
  const gap = GAP_LINE.exec(nearCut);
  const lineEnd = nearCut.lastIndexOf('\n', SLACK);
  const headSize = kept - SLACK + (gap?.index ?? (lineEnd < 0 ? SLACK : lineEnd));
  const last = readAt(file, size - kept, kept);
  const tail = last.subarray(last.subarray(0, SLACK).indexOf('\n') + 1);
  const goneBefore = gap ? Number(gap[1]) - gap[0].length : 0;
  // Windows cannot truncate through a descriptor that appends.
  truncateSync(path, headSize);
  writeFileSync(file, gapLine(goneBefore + size - headSize - tail.length));
  writeFileSync(file, tail);
}

/** Appends to a file that only its owner can read, and that always holds the start and the end of what it was given. */
export function openCappedLog(path: string, mostBytes = MAX_LOG_BYTES): Sink {
  const file = openSync(path, 'a+', 0o600);
  const kept = Math.floor(mostBytes / 5);
  try {
    if (fstatSync(file).isFile()) fchmodSync(file, 0o600);
  } catch {
    // Some file systems have no modes.
  }
  return {
    write(bytes) {
      try {
        for (let at = 0; at < bytes.length; at += kept) {
          const part = bytes.subarray(at, at + kept);
          const { size } = fstatSync(file);
          if (size + part.length > mostBytes) dropMiddle(path, file, size, kept);
          writeFileSync(file, part);
        }
      } catch {
        // A full disk or a deleted log costs the output, and the command goes on.
      }
    },
    end: () => closeSync(file),
  };
}
