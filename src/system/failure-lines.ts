import { stripVTControlCharacters } from 'node:util';
import { redacted } from '../core/secrets.ts';
import { clip, printable } from '../core/text.ts';
import { MAX_LOG_BYTES, readLogEnd } from './log-file.ts';

const LINE_LENGTH = 240;
/** How many lines after an error are searched for its details, and how many of them are kept. */
const DETAILS = { searched: 25, kept: 7 };
/** No more lines of one kind than this can fit any useful limit. */
const MOST_OF_A_KIND = 200;

const PASSED = /^(?:ok\b|[✓✔√]|PASS|--- PASS|# Subtest:)|\b(?:PASSED|\.\.\. ok)\b|^not ok .*# (?:TODO|SKIP)/;
const FAILED_TEST = /^(?:not ok\b|[✖✗✘×✕●] (?!failing tests|Console)|FAIL(?:ED)?\b|--- FAIL|ERROR \S+\.py)|\sFAILED\b/;
/** Assertions, and errors of compilers and linters with their place. */
const DIAGNOSIS =
  /Assertion(?:Failed)?Error|[Aa]ssertion .*failed|^E {2,}\S|^error: (?:\|-?$|['"])|^location: '|^error\[\w+\]|panicked at|^panic:|[:(,]\d+\)?(?::| -)? +(?:fatal )?error\b|^\S+\.(?:go|py):\d+:(?:\d+:)? \S/;
const THROWN = /^(?:Uncaught )?[\w.]*(?:Error|Exception)\b(?: \[\w+\])?:|^(?:error|fatal):/;
const SUSPECT = /(?<!\b(?:0|no) )\b(?:errors?|fail(?:ed|ures?)?|fatal|not found|denied)\b(?!:? 0\b)/i;

const VALUES = /^(?:expected|actual|received|left|right)\b|^[-+>] | [!=]==? /i;
const PLACE = /^(?:at|❯|-->|File) .*(?::|line )\d+/;
const LIBRARY = /node_modules|site-packages|\bnode:/;

/** The index of an error's line, and those of the lines after it that give the values and the first place. */
function withDetails(lines: string[], at: number): number[] {
  // In TAP, "error: |-" only announces the message on the next line.
  const found = [/^error: \|-?$/.test(lines[at] ?? '') ? at + 1 : at];
  let placed = false;
  for (const [offset, line] of lines.slice(at + 1, at + 1 + DETAILS.searched).entries()) {
    if (found.length > DETAILS.kept || PASSED.test(line) || FAILED_TEST.test(line)) break;
    const isPlace: boolean = !placed && PLACE.test(line) && !LIBRARY.test(line);
    if (isPlace || VALUES.test(line)) found.push(at + 1 + offset);
    placed ||= isPlace;
  }
  return found;
}

/** Takes a line from each list in turn while they fit, so that no kind crowds out another. Repeats are left out. */
function takeInTurn(lines: string[], lists: number[][], mostBytes: number): string {
  const chosen = new Map<string, number>();
  let room = mostBytes + 1;
  const takeNext = (list: number[]) => {
    const at = list.find((index) => lines[index] && !chosen.has(lines[index])) ?? -1;
    const line = lines[at];
    if (!line || Buffer.byteLength(line) >= room) return false;
    room -= Buffer.byteLength(line) + 1;
    chosen.set(line, at);
    return true;
  };
  for (let open = lists; open.length; ) open = open.filter(takeNext);
  return [...chosen]
    .sort(([, a], [, b]) => a - b)
    .map(([line]) => line)
    .join('\n');
}

/** The lines of a check's output that name the failure, in their order, or else its last lines. */
export function failureIn(output: string, mostBytes = 900): string {
  // A character takes up to three bytes, and any one line must fit.
  const shorten = (line: string) =>
    clip(line, Buffer.byteLength(line) > mostBytes ? Math.min(LINE_LENGTH, Math.floor(mostBytes / 3)) : LINE_LENGTH);
  const lines = redacted(stripVTControlCharacters(output))
    .split(/[\r\n]+/)
    .map((line) => shorten(printable(line.trim())))
    .filter(Boolean);
  const matching = (pattern: RegExp) =>
    lines.flatMap((line, at) => (pattern.test(line) && !PASSED.test(line) ? at : [])).slice(0, MOST_OF_A_KIND);
  const detailed = (pattern: RegExp) => matching(pattern).flatMap((at) => withDetails(lines, at));
  const named = [detailed(DIAGNOSIS), matching(FAILED_TEST), detailed(THROWN)];
  if (named.some((list) => list.length)) return takeInTurn(lines, named, mostBytes);
  const last = [...lines.keys()].slice(-MOST_OF_A_KIND).reverse();
  return takeInTurn(lines, [matching(SUSPECT), last], mostBytes);
}

/** The same for the log at a path. A log that is gone has none. */
export const failureLines = (log: string, mostBytes = 900): string =>
  failureIn(readLogEnd(log, MAX_LOG_BYTES), mostBytes);
