/** Runs `cargo test` and reads its text, since its JSON needs a nightly compiler. */

import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Settings } from '../records.ts';
import { type CrateSources, docTestSources, sourcesOfBinary } from './cargo-sources.ts';
import { libtestReader } from './libtest.ts';
import { readSettings, startRecording } from './recorder.ts';
import { linesFrom, type WatchedCommand } from './watched-command.ts';

const TAKES_VALUE =
  /^(?:-[pFjZC]|--(?:package|exclude|features|jobs|bin|test|example|bench|target|target-dir|profile|manifest-path|message-format|color|config|skip|test-threads|format))$/;
const BINARY = /^\s+Running (?:.* \((.+)\)|`(?:.*=\S* )?(\/[^=]*\/deps\/[\w-]+-[\da-f]{16})(?: .*)?`)$/;
const STATUS_LINE = /^ {1,11}[A-Z][a-z-]+ \S/;
const PASSED_LINE = /^test .* \.\.\. (?:ok|ignored.*)$/;

const isQuietFlag = (word: string) => word === '-q' || word === '--quiet';

/** The words that are neither flags nor their values. */
const plainWords = (args: string[]) =>
  args.filter((word, at) => !/^[-+]/.test(word) && !TAKES_VALUE.test(args[at - 1] ?? ''));

/** Cargo selects by a part of a test's name, which starts with its module. The top file of a crate has no such part. */
function filtersFor(only: NonNullable<Settings['only']>): string[] {
  const filters = only
    .filter(({ file }) => file.endsWith('.rs'))
    .map(({ file, names }) => {
      const [, module] = /\/src\/(?!(?:lib|main)\.rs$|bin\/)(?:.*\/)?(\w+?)(?:\/mod)?\.rs$/.exec(file) ?? [];
      if (names?.length) return /^\w+$/.test(names.join('')) ? names.join('::') : undefined;
      return module && `${module}::`;
    });
  if (filters.length === 0) return ['no test is selected'];
  return filters.every((filter) => filter !== undefined) ? filters : [];
}

function workspaceOf(args: string[]): string {
  const manifest = args.filter((word, at) => word.startsWith('--manifest-path') || args[at - 1] === '--manifest-path');
  const toolchain = args.slice(0, 1).filter((word) => word.startsWith('+'));
  const [found] = linesFrom('cargo', [
    ...toolchain,
    'locate-project',
    '--workspace',
    '--message-format=plain',
    ...manifest,
  ]);
  return found ? dirname(found) : resolve();
}

/** There is nothing to watch if the arguments run no tests. */
export function cargoTest(args: string[]): WatchedCommand | undefined {
  const [subcommand = '', ...ownFilters] = plainWords(args);
  if (!['test', 't'].includes(subcommand) || args.some((word) => /^(?:--no-run|--list|--help|-h)$/.test(word)))
    return undefined;

  // Quiet output has a dot for each test. So the full output is asked for, and the lines that it adds are left out.
  const isQuiet = args.some(isQuietFlag);
  const full = args.filter((word) => !isQuietFlag(word));
  const split = full.includes('--') ? full.indexOf('--') : full.length;
  const { only } = readSettings();
  const filters = only && ownFilters.length === 0 && !args.includes('--exact') ? filtersFor(only) : [];
  // Without this, the test programs after the first that fails would not run.
  const keepGoing = args.includes('--no-fail-fast') ? [] : ['--no-fail-fast'];
  const words = [...full.slice(0, split), ...keepGoing, '--', ...full.slice(split + 1), ...filters];

  const workspace = workspaceOf(args);
  const recorder = startRecording('cargo test');
  let sources: CrateSources = docTestSources(workspace);
  const reader = libtestReader(recorder, () => sources);
  const errors: { message: string; file?: string }[] = [];

  let programsFolder: string | undefined;
  let isNested = false;

  /** A program that is named while another still runs was started by a test, unless the other exited with no word. */
  function followPrograms(line: string) {
    const [, short, verbose] = BINARY.exec(line) ?? [];
    const path = short ?? verbose;
    const binary = path && resolve(path);
    if (!reader.isRunning()) isNested = false;
    else if (binary) isNested = !existsSync(binary) || dirname(binary) !== programsFolder;
    if (isNested || reader.isInOutputOfTest() || !(binary || /^\s+Doc-tests \S+$/.test(line))) return;
    reader.endProgram();
    programsFolder = binary && dirname(binary);
    sources = binary ? sourcesOfBinary(binary, workspace) : docTestSources(workspace);
  }

  function readCargosOwn(line: string) {
    const [, place] = /^\s*--> (.+?):\d+:\d+$/.exec(line) ?? [];
    const last = errors.at(-1);
    if (/^error(?:\[E\d+\])?: /.test(line)) errors.push({ message: line });
    else if (/^warning: /.test(line) && last) last.file ??= '';
    else if (place && last) last.file ??= resolve(workspace, place);
  }

  return {
    // Cargo names each test program on standard error. Only one pipe for both streams keeps their order.
    command: ['/bin/sh', '-c', 'exec cargo "$@" 2>&1', 'cargo', ...words],
    onLine(raw) {
      const line = stripVTControlCharacters(raw);
      followPrograms(line);
      const isFromTests = reader.read(line);
      if (!isFromTests) readCargosOwn(line);
      if (isQuiet && (isFromTests ? PASSED_LINE : STATUS_LINE).test(line)) return;
      (isFromTests || /^(?:$|\{)/.test(line) ? process.stdout : process.stderr).write(`${raw}\n`);
    },
    onExit(code) {
      reader.endProgram();
      if (code && !reader.sawFailure()) {
        const placed = errors.filter(({ file }) => file);
        const [first = { message: `cargo test exited with ${code}.` }] = errors;
        for (const error of placed) recorder.problem({ kind: 'load_failed', ...error, otherwise: 'compile' });
        if (placed.length === 0) recorder.problem({ kind: 'load_failed', ...first });
      }
      if (code !== null) recorder.end();
    },
  };
}
