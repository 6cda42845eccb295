/**
 * Listens to node:test. Each process that runs tests records its own, since `node --test` reports a file that exits
 * early as a test that passed.
 */

import { EventEmitter } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hideFromTests, runsOneTestFile } from './environment.ts';
import { errorText, type Recorder, readSettings, startRecording } from './recorder.ts';
import { wantsFile } from './selection.ts';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  skip?: unknown;
  todo?: unknown;
  details?: { type?: string; error?: Error & { failureType?: string } };
}

/** Node offers no way to its stream of test events but a reporter, and naming one turns the default reporter off. */
function onTestStream(listen: (stream: EventEmitter) => void) {
  const emitters = EventEmitter as unknown as { init(this: EventEmitter, ...args: unknown[]): void };
  const { init } = emitters;
  let isFound = false;
  emitters.init = function (...args) {
    init.apply(this, args);
    if (isFound || this.constructor?.name !== 'TestsStream') return;
    isFound = true;
    listen(this);
  };
}

const pathOf = (file = '') => (file.startsWith('file:') ? fileURLToPath(file) : file);

/** Records the tests of a stream. `entry` is the file that they all belong to, even if a helper declared them. */
function record(stream: EventEmitter, recorder: Recorder, entry?: string) {
  const seen = { isOver: false, errors: new Set<unknown>() };
  const groups: string[] = [];
  const finish = (passed: boolean) => (event: TestEvent) => {
    const { name, nesting, details: { type, error } = {} } = event;
    const declaredIn = pathOf(event.file);
    const file = entry ?? declaredIn;
    const names = [...groups.slice(0, nesting), name];
    const message = error && errorText(error.cause ?? error);
    const cause = error?.failureType === 'subtestsFailed' ? 'subtest' : undefined;
    const isSkipped = [event.skip, event.todo].some((mark) => mark !== undefined && mark !== false);
    if (error) seen.errors.add(error.cause);
    if (type === 'suite' || (nesting === 0 && resolve(name) === declaredIn)) {
      if (message && !cause && !isSkipped) recorder.problem({ kind: 'load_failed', file, message });
      return;
    }
    const status = isSkipped ? 'skipped' : passed ? 'passed' : 'failed';
    recorder.test({ file, names, status, line: file === declaredIn ? event.line : undefined, message, cause });
  };
  const listeners: Record<string, (event: TestEvent) => void> = {
    'test:start': ({ name, nesting }) => groups.splice(nesting, groups.length, name),
    'test:pass': finish(true),
    'test:fail': finish(false),
    'test:plan': ({ nesting }) => {
      seen.isOver ||= nesting === 0;
    },
  };
  for (const [type, listener] of Object.entries(listeners)) EventEmitter.prototype.on.call(stream, type, listener);
  return seen;
}

function watchTestFile(entry: string) {
  hideFromTests();
  if (!wantsFile(readSettings().only, entry)) process.exit(0);
  const recorder = startRecording('node:test', entry);
  let seen: ReturnType<typeof record> | undefined;
  let ranOut = false;
  const uncaught: unknown[] = [];
  onTestStream((stream) => {
    seen = record(stream, recorder, entry);
  });
  process.on('uncaughtExceptionMonitor', (error) => uncaught.push(error));
  process.on('beforeExit', () => {
    ranOut = true;
  });
  process.on('exit', (code) => {
    const unexplained = uncaught.filter((error) => !seen?.errors.has(error)).map(errorText);
    const isOver = seen ? seen.isOver : ranOut;
    if (isOver && !seen?.errors.size) unexplained.push(`It exited with ${code}.`);
    const [message] = code ? unexplained : [];
    if (message) recorder.problem({ kind: 'load_failed', file: entry, message });
    if (message || isOver) recorder.end();
  });
}

/** Gives whether this process runs one test file for `node --test`. */
export function watchNodeTest(): boolean {
  const [, entry] = process.argv;
  if (runsOneTestFile() && entry && existsSync(entry)) {
    watchTestFile(realpathSync(entry));
    return true;
  }
  const flags = process.execArgv.join(' ');
  if (process.execArgv.includes('--test') && !/test-isolation[= ]none/.test(flags)) {
    // The files have their own records. This one shows whether all of them were started, even if there are none.
    const recorder = startRecording('node:test');
    onTestStream((stream) =>
      EventEmitter.prototype.on.call(stream, 'test:plan', ({ nesting }) => nesting === 0 && recorder.end()),
    );
    return false;
  }
  onTestStream((stream) => {
    hideFromTests();
    const recorder = startRecording('node:test');
    const seen = record(stream, recorder);
    process.on('exit', () => seen.isOver && recorder.end());
  });
  return false;
}
