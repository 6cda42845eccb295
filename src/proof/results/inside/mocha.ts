/** Listens to mocha's runner. Mocha takes only one reporter, and that stays the project's. */

import type { EventEmitter } from 'node:events';
import { resolve } from 'node:path';
import type { TestStatus } from '../../../core/proof/results/report.ts';
import type { Settings } from '../records.ts';
import { hideFromTests } from './environment.ts';
import { errorText, type Recorder, readSettings, startRecording } from './recorder.ts';
import { wantsFile, wantsTest } from './selection.ts';

/** A test or a hook. */
interface Runnable {
  type?: string;
  title: string;
  file?: string;
  titlePath(): string[];
  currentRetry?(): number;
}

interface Suite extends EventEmitter {
  tests: Runnable[];
  suites: Suite[];
}

interface Mocha {
  files: string[];
  suite: Suite;
  options: { parallel?: boolean; bail?: boolean; dryRun?: boolean };
  loadFilesAsync?(...args: unknown[]): Promise<void>;
  run(...args: unknown[]): EventEmitter;
}

/** Every file is still loaded, since any of them may hold hooks for all tests. */
function keepSelected(suite: Suite, only: Settings['only']) {
  suite.tests = suite.tests.filter((test) => wantsTest(only, test.file ?? '', test.titlePath()));
  for (const inner of suite.suites) keepSelected(inner, only);
}

function record(runner: EventEmitter, recorder: Recorder, { bail, dryRun }: Mocha['options']) {
  let hasFailed = false;
  const finish = (status: TestStatus) => (test: Runnable, error?: unknown) => {
    const file = test.file ? resolve(test.file) : '';
    const message = status === 'failed' ? errorText(error) : undefined;
    hasFailed ||= status === 'failed';
    if (message && test.type !== 'test')
      recorder.problem({ kind: 'load_failed', file, message: `${message}\nin ${test.title}` });
    else recorder.test({ file, names: test.titlePath(), status, message, flaky: Boolean(test.currentRetry?.()) });
  };
  runner.on('pass', finish(dryRun ? 'skipped' : 'passed'));
  runner.on('fail', finish('failed'));
  runner.on('pending', finish('skipped'));
  runner.on('end', () => !(bail && hasFailed) && recorder.end());
}

export function watchMocha({ prototype }: { prototype?: Mocha }) {
  if (!prototype?.run) return;
  const { run, loadFilesAsync } = prototype;
  let first: { mocha: Mocha; recorder: Recorder } | undefined;
  /** Only the first instance is recorded. A later one is one that a test made. */
  const recorderOf = (mocha: Mocha) => {
    if (!first) hideFromTests();
    first ??= { mocha, recorder: startRecording('mocha') };
    return first.mocha === mocha ? first.recorder : undefined;
  };

  if (loadFilesAsync)
    prototype.loadFilesAsync = async function (...args) {
      const recorder = recorderOf(this);
      let file: string | undefined;
      this.suite.on('pre-require', (_context, path) => {
        file = resolve(path);
      });
      try {
        return await loadFilesAsync.apply(this, args);
      } catch (error) {
        recorder?.problem({ kind: 'load_failed', file, message: errorText(error) });
        throw error;
      }
    };

  prototype.run = function (...args) {
    const recorder = recorderOf(this);
    if (!recorder) return run.apply(this, args);
    const { only } = readSettings();
    if (only && this.options.parallel) this.files = this.files.filter((file) => wantsFile(only, file));
    // Before mocha 7, `run` itself loads the files. No test starts before it has returned.
    const runner = run.apply(this, args);
    if (only) keepSelected(this.suite, only);
    record(runner, recorder, this.options);
    return runner;
  };
}
