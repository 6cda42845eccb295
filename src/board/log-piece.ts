/** Reads a log for the page, a piece at a time. The page only ever adds pieces, so nothing moves under the reader. */

import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import type { Session } from '../app/session/session.ts';
import { invalid } from '../core/errors.ts';
import { readAt } from '../system/log-file.ts';
import { localLogs } from './local-logs.ts';
import { logMarkup } from './log-markup.ts';
import type { Route } from './route.ts';
import type { LogPiece } from './view.ts';

const PIECE_BYTES = 128 * 1024;
const NEWLINE = 10;

/** The lines that end at `end`, or just before it. A line that was cut may hold a part of a credential. */
function pieceBefore(file: number, end: number) {
  const start = Math.max(0, end - PIECE_BYTES);
  const bytes = readAt(file, start, end - start);
  const skipped = start === 0 ? 0 : bytes.subarray(0, -1).indexOf(NEWLINE) + 1;
  return { from: start + skipped, bytes: bytes.subarray(skipped) };
}

/** `after` or `before` is a position in the log. With neither, this gives its end. */
export function logPiece(session: Session, { goal = '', log = '', after, before }: Route): LogPiece {
  const path = localLogs(session, goal).get(log);
  if (!path) throw invalid('unreadable_file', 'This log is not on this machine.');
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(file);
    const within = (position?: string) =>
      /^\d+$/.test(position ?? '') && Number(position) <= size ? Number(position) : undefined;
    const [next, end] = [within(after), within(before) ?? size];
    const { from, bytes } =
      next === undefined ? pieceBefore(file, end) : { from: next, bytes: readAt(file, next, PIECE_BYTES) };
    const isAtEnd = from + bytes.length === size && before === undefined;
    // A line that is longer than a piece comes in parts, so an earlier piece may end in the middle of one.
    const lineEnd = before === undefined ? bytes.lastIndexOf(NEWLINE) + 1 : 0;
    const whole = lineEnd || (isAtEnd ? 0 : bytes.length);
    const markupOf = (part: Buffer) => logMarkup(part.toString()).text;
    const rest = isAtEnd ? markupOf(bytes.subarray(whole)) : '';
    return {
      from,
      to: from + whole,
      size: isAtEnd ? from + whole : size,
      markup: markupOf(bytes.subarray(0, whole)),
      rest,
    };
  } finally {
    closeSync(file);
  }
}
