/** The changed lines that loopx broke or undid in a trial, with no test failing. The record says what was tried. */

import { type Todo, type UnnoticedLine, unique } from '../model.ts';
import { oneLine, plural } from '../text.ts';
import type { Line } from './fit.ts';

const MOST_PLACES = 5;

/** Lines that are at most this far apart are one place to read. */
const NEAR = 3;

/** As `6-8,11`. A range has no gap, since a test may well have noticed the line in it. */
const numbersInWords = (numbers: number[]) =>
  numbers
    .map((line, index) => {
      if (numbers[index - 1] !== line - 1) return `${index ? ',' : ''}${line}`;
      return numbers[index + 1] === line + 1 ? '' : `-${line}`;
    })
    .join('');

function placesOf(lines: UnnoticedLine[]): string[] {
  const places: { file: string; numbers: number[] }[] = [];
  for (const { file, line } of lines.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)) {
    const last = places.at(-1);
    if (last?.file === file && last.numbers.some((other) => line - other <= NEAR)) last.numbers.push(line);
    else places.push({ file, numbers: [line] });
  }
  return places.map(({ file, numbers }) => `${oneLine(file, 200)}:${numbersInWords(unique(numbers))}`);
}

/** A line's number is that in its Todo's own commit, which is named unless it is the one on offer. */
export function unnoticedLine(done: Todo[], offered?: string): Line | false {
  const places = done.flatMap(({ broken_lines, code }) => {
    const commit = code?.merged !== offered && code?.merged;
    const origin = commit ? ` (numbered as in the earlier commit ${commit.slice(0, 7)})` : '';
    return placesOf(broken_lines?.unnoticed ?? []).map((place) => ({ place, origin }));
  });
  const tried = done.reduce((sum, { broken_lines }) => sum + (broken_lines?.tried ?? 0), 0);
  if (places.length === 0)
    return (
      tried > 0 && [
        `As a trial, loopx broke ${plural(tried, 'changed line')}, and the tests noticed ${tried === 1 ? 'it' : 'each'}.`,
      ]
    );
  const shown = places.slice(0, MOST_PLACES);
  const texts = shown.map(({ place, origin }, index) => (origin === shown[index + 1]?.origin ? place : place + origin));
  const more = places.length - shown.length;
  return [
    `No test fails when these lines are broken or undone: ${texts.join(', ')}`,
    more > 0 && ` and ${plural(more, 'more place')}`,
  ];
}
