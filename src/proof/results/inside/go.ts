/** Runs `go test` with `-json`, and prints its events as the text that it would have printed without. */

import type { Failed, Settings } from '../records.ts';
import { goSources, testFunctionsIn } from './go-sources.ts';
import { readSettings, startRecording } from './recorder.ts';
import { escaped } from './selection.ts';
import { linesFrom, type WatchedCommand } from './watched-command.ts';

/** See `go doc test2json`. */
interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
  ImportPath?: string;
  FailedBuild?: string;
}

const STATUS = { pass: 'passed', fail: 'failed', skip: 'skipped' } as const;
const PROGRESS = /^=== (?:RUN|PAUSE|CONT|NAME|ATTR)\b/;
const VERDICT = /^\s*--- (?:PASS|FAIL|SKIP): /;
const CRASH = /^(?:panic|fatal error): /;

function parseEvent(line: string): GoEvent | undefined {
  try {
    const event = JSON.parse(line);
    return typeof event.Action === 'string' ? event : undefined;
  } catch {
    return undefined;
  }
}

/** Go selects by the name of a test function, in whichever package it is. */
function runFlag(only: NonNullable<Settings['only']>): string {
  const names = only
    .filter(({ file }) => file.endsWith('_test.go'))
    .flatMap(({ file, names = [] }) => names[0] ?? testFunctionsIn(file).map(({ name }) => name));
  return `-run=^(${names.map(escaped).join('|')})$`;
}

function failureIn(output: string[], hasFailedSubtest: boolean): Failed {
  const lines = output.filter((line) => !VERDICT.test(line));
  const crash = lines.find((line) => CRASH.test(line));
  if (crash) return { message: crash, cause: 'error' };
  if (hasFailedSubtest) return { message: lines.join(''), cause: 'subtest' };
  return { message: lines.join(''), otherwise: 'assertion' };
}

/** There is nothing to watch if the arguments run no tests. */
export function goTest(args: string[]): WatchedCommand | undefined {
  const [start] = /^(?:-C(?:=|\0)[^\0]*\0)?test(?:\0-C(?:=|\0)[^\0]*)?(?=\0|$)/.exec(args.join('\0')) ?? [];
  if (!start) return undefined;
  const head = start.split('\0');
  const folderFlag = head.toSpliced(head[0] === 'test' ? 0 : -1, 1);
  const given = [...args, ...linesFrom('go', ['env', 'GOFLAGS']).flatMap((line) => line.split(' '))];
  const has = (flags: string) =>
    given.some((word) => new RegExp(`^--?(?:test\\.)?(?:${flags})(?:=(?!false)|$)`).test(word));
  if (has('c|n|list|h|help')) return undefined;

  const { only } = readSettings();
  const added = ['-json', ...(has('count') ? [] : ['-count=1']), ...(only && !has('run') ? [runFlag(only)] : [])];
  const style = has('json') ? 'json' : has('v|bench|fuzz') ? 'verbose' : 'short';
  const failsFast = has('failfast');
  const sources = goSources(folderFlag);
  const recorder = startRecording('go test');
  const print = (text: string) => process.stdout.write(text);

  /** The output of each build, and of each test that has not ended. A package's own is under the empty name. */
  const builds = new Map<string | undefined, string>();
  const packages = new Map<string, { open: Map<string, string[]>; failed: string[] }>();
  let sawFailure = false;

  function onEvent({ Action, Package = '', Test = '', Output = '', ImportPath, FailedBuild }: GoEvent) {
    if (Action === 'build-output') {
      builds.set(ImportPath, (builds.get(ImportPath) ?? '') + Output);
      if (style !== 'json') process.stderr.write(Output);
    }
    if (!Package) return;
    if (style === 'verbose') print(Output);
    const state = packages.get(Package) ?? { open: new Map<string, string[]>(), failed: [] };
    packages.set(Package, state);
    const output = state.open.get(Test) ?? [];
    state.open.set(Test, output);
    if (Output && !PROGRESS.test(Output)) output.push(Output);
    const status = STATUS[Action as keyof typeof STATUS];
    if (!status) return;
    sawFailure ||= status === 'failed';
    state.open.delete(Test);

    const endTest = (name: string, lines: string[], result: typeof status) => {
      const names = name.split('/');
      const hasFailedSubtest = state.failed.some((other) => other.startsWith(`${name}/`));
      const failure = result === 'failed' ? failureIn(lines, hasFailedSubtest) : undefined;
      if (!name.startsWith('Benchmark'))
        recorder.test({ ...sources.placeOf(Package, names[0] ?? ''), names, status: result, ...failure });
      if (!failure) return;
      state.failed.push(name);
      if (style === 'short')
        print([...lines.filter((line) => VERDICT.test(line)), ...lines.filter((line) => !VERDICT.test(line))].join(''));
    };
    if (Test) return endTest(Test, output, status);

    // A test that is still open was running when the process ended, as on a timeout.
    const unfinished = [...state.open].filter(([name]) => !name.startsWith('Benchmark')).reverse();
    for (const [name, lines] of unfinished) endTest(name, lines, 'failed');
    if (style === 'short') print((status === 'failed' ? output : output.slice(-1)).join(''));
    packages.delete(Package);

    const file = sources.folderOf(Package);
    const hasVerdict = output.some((line) => /(?:^FAIL|PASS)\r?\n$/.test(line));
    if (FailedBuild || output.some((line) => /\[(?:build|setup) failed\]/.test(line))) {
      const message = (builds.get(FailedBuild) ?? output.join('')).replace(/^#.*\n/gm, '');
      recorder.problem({ kind: 'load_failed', file, message, otherwise: 'compile' });
    } else if (status === 'failed' && state.failed.length === 0) {
      recorder.problem({ kind: 'load_failed', file, message: output.join('') });
    } else if (status === 'failed' ? failsFast || !hasVerdict : !hasVerdict && output.some((l) => l.startsWith('ok'))) {
      recorder.problem({ kind: 'cut_short', file, message: 'go test ended before its tests did.' });
    }
  }

  return {
    command: ['go', ...head, ...added, ...args.slice(head.length)],
    onLine(line) {
      const event = parseEvent(line);
      if (!event || style === 'json') print(`${line}\n`);
      if (event) onEvent(event);
    },
    onExit(code) {
      if (code && style !== 'json' && sawFailure) print('FAIL\n');
      if (code && !sawFailure)
        recorder.problem({ kind: 'load_failed', message: `go test exited with ${code}.`, otherwise: 'compile' });
      if (code !== null && packages.size === 0) recorder.end();
    },
  };
}
