/** Finds the JUnit files that one run of a check wrote. */

import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { statsOf } from '../../system/files.ts';
import { parseJUnit } from './junit.ts';
import type { RunnerOutput } from './read-records.ts';
import type { RecordedProblem } from './records.ts';
import { bytesIn, MOST_REPORT_BYTES, readSmallFile, TOO_LARGE } from './small-file.ts';

const only = (problem: RecordedProblem): RunnerOutput => ({ tests: [], problems: [problem] });

/** A folder stands for the XML files in it. */
const matching = (cwd: string, glob: string) =>
  globSync([glob, `${glob.replace(/\/$/, '')}/**/*.xml`], {
    cwd,
    absolute: true,
    dot: true,
    expandDirectories: false,
    followSymbolicLinks: false,
    ignore: ['**/node_modules', '**/.git'],
  }).sort();

function stampOf(file: string): string {
  const stats = statsOf(file);
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
}

/** Call it before the check starts. A file that is left from an earlier run is not read. */
export function watchJUnitFiles(cwd: string, globs: string[]) {
  const old = new Map(globs.flatMap((glob) => matching(cwd, glob)).map((file) => [file, stampOf(file)]));
  return {
    read(): RunnerOutput[] {
      const written = globs.map((glob) => matching(cwd, glob).filter((file) => old.get(file) !== stampOf(file)));
      const files = [...new Set(written.flat())];
      if (bytesIn(files) > MOST_REPORT_BYTES) return [only({ kind: 'huge', message: TOO_LARGE })];
      return [
        ...files.map((file) => parseJUnit(readSmallFile(file) ?? '', file, cwd)),
        ...globs
          .filter((_, at) => !written[at]?.length)
          .map((glob) => only({ kind: 'missing', file: resolve(cwd, glob), message: 'The check did not write it.' })),
      ];
    },
  };
}
