/** Listens to vitest. A reporter that is named by a flag would replace those of the project's config. */

import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hideFromTests } from './environment.ts';
import { errorText, type Recorder, readSettings, startRecording } from './recorder.ts';
import { namePattern, wantsFile } from './selection.ts';

/** A file, a group or a test. */
interface Task {
  name: string;
  mode: string;
  filepath?: string;
  tasks?: Task[];
  location?: { line: number };
  result?: { state: string; errors?: unknown[]; retryCount?: number };
}

/** Before vitest 3, a file to run was a pair of a project and a path. */
type FileToRun = { moduleId?: string; 1?: string };

interface Vitest {
  config: { passWithNoTests?: boolean; testNamePattern?: RegExp; dangerouslyIgnoreUnhandledErrors?: boolean };
  configOverride: { testNamePattern?: RegExp };
  state: { getFiles(): Task[]; getUnhandledErrors(): unknown[] };
  runFiles(files: FileToRun[], ...rest: unknown[]): Promise<unknown>;
}

/** Records a task and those in it. It gives whether all of them came to an end. */
function record(recorder: Recorder, task: Task, file: string, names: string[], inFailedGroup = false): boolean {
  const { state = task.mode, errors = [], retryCount } = task.result ?? {};
  const message = errors.length ? errorText(errors[0]) : undefined;
  if (task.tasks) {
    const failure = state === 'fail' && message;
    if (failure) recorder.problem({ kind: 'load_failed', file, message: failure });
    const ended = task.tasks.map((each) => record(recorder, each, file, [...names, each.name], Boolean(failure)));
    return ended.every(Boolean) && !['run', 'queued'].includes(state);
  }
  const status = ({ pass: 'passed', fail: 'failed', skip: 'skipped', todo: 'skipped' } as const)[state];
  if (status) recorder.test({ file, names, status, line: task.location?.line, message, flaky: Boolean(retryCount) });
  return Boolean(status) || inFailedGroup;
}

function watchRuns(prototype: Vitest) {
  const { runFiles } = prototype;
  prototype.runFiles = async function (files, ...rest) {
    // A later run in this process is one that a test started, or a repeat in watch mode.
    prototype.runFiles = runFiles;
    hideFromTests();
    const { only } = readSettings();
    const pathOf = (file: FileToRun) => file.moduleId ?? file[1] ?? '';
    const wanted = files.filter((file) => wantsFile(only, pathOf(file)));
    const pattern = namePattern(only);
    if (only) this.config.passWithNoTests = true;
    if (pattern && !this.config.testNamePattern) this.configOverride.testNamePattern = new RegExp(pattern);

    const recorder = startRecording('vitest');
    const result = await runFiles.call(this, wanted, ...rest);
    const ran = this.state.getFiles();
    const ended = new Set(ran.filter((file) => record(recorder, file, file.filepath ?? '', [])).map((f) => f.filepath));
    for (const file of wanted.map(pathOf).filter((path) => !ended.has(path)))
      recorder.problem({ kind: 'cut_short', file, message: 'vitest ended before its tests did.' });
    if (!this.config.dangerouslyIgnoreUnhandledErrors)
      for (const error of this.state.getUnhandledErrors())
        recorder.problem({ kind: 'load_failed', message: errorText(error) });
    recorder.end();
    return result;
  };
}

interface Reporter {
  onInit?(vitest: Vitest): unknown;
}

/** The prototypes of the classes that a module exports. */
async function classesIn<T>(file: string): Promise<T[]> {
  const exported: { prototype?: T }[] = Object.values(await import(pathToFileURL(file).href));
  return exported.flatMap((each) => each?.prototype ?? []);
}

/** Before vitest 3 no module exports the class, but each of its own reporters is handed the instance. */
function watchThrough(reporters: Reporter[]) {
  let isFound = false;
  for (const reporter of reporters) {
    const { onInit } = reporter;
    reporter.onInit = function (vitest) {
      if (!isFound) watchRuns(Object.getPrototypeOf(vitest));
      isFound = true;
      return onInit?.call(this, vitest);
    };
  }
}

/** The class is not among the package's exports, so it is looked for in the chunk that the command line loads. */
async function watchClassIn(dist: string) {
  const chunks = join(dist, 'chunks');
  for (const name of readdirSync(chunks).filter((each) => /^cli-api\..+\.js$/.test(each))) {
    const prototype = (await classesIn<Vitest>(join(chunks, name))).find((each) => 'runFiles' in each);
    if (prototype) return watchRuns(prototype);
  }
  watchThrough(await classesIn<Reporter>(join(dist, 'reporters.js')));
}

/** Gives whether this process is vitest's command line. */
export function watchVitest(): boolean {
  const [, entry = ''] = process.argv;
  if (!entry.includes('vitest') || !existsSync(entry)) return false;
  const [, home] = /^(.*[\\/]vitest)[\\/](?:vitest\.mjs|dist[\\/]cli\.js)$/.exec(realpathSync(entry)) ?? [];
  // If vitest cannot load, it says so itself. The report is then missing.
  if (home) watchClassIn(join(home, 'dist')).catch(() => {});
  return Boolean(home);
}
