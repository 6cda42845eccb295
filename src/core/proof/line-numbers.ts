/** Following a line from one version of a file to another. */

/** A hunk with no context. One that only adds lines has as its `oldStart` the first line after them. */
export interface ChangedLines {
  oldStart: number;
  oldLines: number;
  newLines: number;
}

/** The new number of an old line, or nothing if it was changed. */
export function lineAfter(hunks: ChangedLines[], line: number): number | undefined {
  const before = hunks.filter(({ oldStart }) => oldStart <= line);
  if (before.some(({ oldStart, oldLines }) => line < oldStart + oldLines)) return undefined;
  return before.reduce((moved, { oldLines, newLines }) => moved + newLines - oldLines, line);
}
