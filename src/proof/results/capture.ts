/** Prepares one run of a check so that its test runners record their results, and reads those afterwards. */

import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import type { SelectedTests, TestReport } from '../../core/proof/results/report.ts';
import { PRELOAD_CODE, PYTHON_CODE, WRAPPER_CODE } from '../../generated/result-hooks.ts';
import type { Env } from '../../system/env.ts';
import { watchJUnitFiles } from './junit-files.ts';
import { readRecords } from './read-records.ts';
import { PRELOAD, PROGRAMS, PYTHON, preloadOption, RECORDS, SETTINGS, type Settings, WRAPPER } from './records.ts';
import { reportOf } from './report-of.ts';
import { wrappersFor } from './wrappers.ts';

export interface CapturedCheck {
  /** The check's command. */
  run: string;
  /** The top of the work tree. */
  top: string;
  /** Where the command runs, if not at the top. */
  cwd?: string;
  /** The environment that the command would get without the capture. */
  env: Env;
  /** Globs of the JUnit files that the command writes, from `cwd`. */
  report?: string[];
  /** Run only these tests, with files named from `top`. Then the report counts, and the exit code does not. */
  only?: SelectedTests[];
  /** Takes secrets out of names and messages. */
  mask?(text: string): string;
}

export interface Capture {
  /** The command must be able to read this folder, write to it, and run the programs in it. */
  folder: string;
  /** To be set for the command, in place of those that it has. */
  variables: Env;
  /** Call it once the command has ended. Whatever the command wrote, it gives a report. */
  read(): TestReport;
  remove(): Promise<void>;
}

const joined = (separator: string, ...parts: (string | undefined)[]) => parts.filter(Boolean).join(separator);

function variablesFor(folder: string, env: Env): Env {
  return {
    NODE_OPTIONS: joined(' ', env.NODE_OPTIONS, preloadOption(join(folder, PRELOAD))),
    PYTHONPATH: joined(delimiter, join(folder, PYTHON), env.PYTHONPATH),
    PATH: joined(delimiter, join(folder, PROGRAMS), env.PATH),
    // With this left over from a test that started loopx, `node --test` would run nothing.
    NODE_TEST_CONTEXT: undefined,
    // These tools would replay an earlier log and start no runner.
    TURBO_FORCE: 'true',
    NX_SKIP_NX_CACHE: 'true',
  };
}

export function prepareCapture(check: CapturedCheck): Capture {
  const top = realpathSync(check.top);
  const cwd = realpathSync(check.cwd ?? top);
  const junitFiles = watchJUnitFiles(cwd, check.report ?? []);
  const settings: Settings = { top, only: check.only?.map((each) => ({ ...each, file: resolve(top, each.file) })) };

  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'loopx-results-')));
  for (const name of [RECORDS, PROGRAMS, PYTHON]) mkdirSync(join(folder, name));
  writeFileSync(join(folder, SETTINGS), JSON.stringify(settings));
  writeFileSync(join(folder, PRELOAD), PRELOAD_CODE);
  writeFileSync(join(folder, WRAPPER), WRAPPER_CODE);
  writeFileSync(join(folder, PYTHON, 'sitecustomize.py'), PYTHON_CODE);
  for (const [name, script] of wrappersFor(folder, { ...check, top }))
    writeFileSync(join(folder, PROGRAMS, name), script, { mode: 0o755 });

  return {
    folder,
    variables: variablesFor(folder, check.env),
    read: () => reportOf([...readRecords(join(folder, RECORDS)), ...junitFiles.read()], { ...check, top }),
    remove: () => rm(folder, { recursive: true, force: true }),
  };
}
