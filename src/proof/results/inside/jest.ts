/** Listens to jest 27 and later, by giving its scheduler one more reporter. */

import { stripVTControlCharacters } from 'node:util';
import { hideFromTests } from './environment.ts';
import { type Recorder, readSettings, startRecording } from './recorder.ts';
import { namePattern, wantsFile } from './selection.ts';

interface FileResult {
  testFilePath: string;
  testExecError?: { name?: string; message?: string; stack?: string };
  failureMessage?: string;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failureMessages: string[];
    invocations?: number;
    location?: { line: number } | null;
  }[];
}

interface Scheduler {
  _globalConfig: { testNamePattern?: string };
  addReporter(reporter: object): void;
  scheduleTests(tests: { path: string }[], ...rest: unknown[]): Promise<unknown>;
}

function record(recorder: Recorder, { testFilePath: file, testExecError, failureMessage, testResults }: FileResult) {
  if (testExecError) {
    const text = stripVTControlCharacters(failureMessage ?? testExecError.message ?? '');
    // Before a syntax error, jest prints a page of advice.
    const message = text
      .replace(/^\s*● Test suite failed to run/, '')
      .replace(/^\s*Jest encountered[\s\S]*Details:/, '');
    const otherwise = text.includes('Jest encountered an unexpected token') ? 'compile' : undefined;
    recorder.problem({ kind: 'load_failed', file, message, otherwise });
  }
  for (const { ancestorTitles, title, status, failureMessages, invocations = 1, location } of testResults)
    recorder.test({
      file,
      names: [...ancestorTitles, title],
      status: status === 'passed' || status === 'failed' ? status : 'skipped',
      line: location?.line,
      message: failureMessages[0],
      flaky: invocations > 1,
    });
}

function watchRuns(prototype: Scheduler) {
  const { scheduleTests } = prototype;
  prototype.scheduleTests = async function (tests, ...rest) {
    // A later run in this process is one that a test started, or a repeat in watch mode.
    prototype.scheduleTests = scheduleTests;
    hideFromTests();
    const { only } = readSettings();
    const wanted = tests.filter(({ path }) => wantsFile(only, path));
    const testNamePattern = this._globalConfig.testNamePattern || namePattern(only);
    if (only) this._globalConfig = { ...this._globalConfig, testNamePattern };

    const recorder = startRecording('jest');
    let left = wanted.length;
    this.addReporter({
      onTestResult(_test: unknown, result: FileResult) {
        record(recorder, result);
        left--;
      },
      onRunComplete() {
        if (left <= 0) recorder.end();
      },
      getLastError() {},
    });
    return scheduleTests.call(this, wanted, ...rest);
  };
}

/** The scheduler's class is not exported, so one is made to reach it. */
export function watchJest(core: { createTestScheduler?(config: object, context: object): Promise<Scheduler> }) {
  core
    .createTestScheduler?.({ reporters: [] }, {})
    .then((scheduler) => watchRuns(Object.getPrototypeOf(scheduler)))
    // With a jest that works in another way, the tests still run. The report is then missing.
    .catch(() => {});
}
