/** Reads the text of Rust's test programs, and checks what it read against their own counts. */

import type { TestStatus } from '../../../core/proof/results/report.ts';
import type { Failed } from '../records.ts';
import type { CrateSources } from './cargo-sources.ts';
import type { Recorder } from './recorder.ts';

const START = /^running \d+ tests?$/;
const TEST = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)$/;
const OUTPUT = /^---- (.+) stdout ----$/;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/;
const MOST_OUTPUT_LINES = 500;

const statusOf = (word: string): TestStatus | undefined =>
  word === 'ok' ? 'passed' : word === 'FAILED' ? 'failed' : /^ignored(?:,|$)/.test(word) ? 'skipped' : undefined;

function failureIn(lines: string[] = []): Failed {
  const panic = lines.findIndex((line) => /^thread '.*panicked at /.test(line));
  const compileError = lines.findIndex((line) => /^error(?:\[E\d+\])?: /.test(line));
  const words = lines.slice(panic >= 0 ? panic + 1 : Math.max(compileError, 0)).join('\n');
  const message = words.replace(/^(?:note: run with `RUST_BACKTRACE|stack backtrace:)[\s\S]*/m, '');
  return { message, otherwise: message.includes('did not panic') ? 'assertion' : undefined };
}

export function libtestReader(recorder: Recorder, sources: () => CrateSources) {
  /** More than 1 while a test prints the output of tests that it ran. */
  let depth = 0;
  let results: [name: string, status: TestStatus][] = [];
  let outputs = new Map<string, string[]>();
  let output: string[] | undefined;
  /** With one thread, a test's name is printed before it runs, and its status after what it printed. */
  let running: string | undefined;
  let sawFailure = false;

  function recordResults() {
    for (const [name, status] of results)
      recorder.test({ ...sources().placeOf(name), status, ...(status === 'failed' && failureIn(outputs.get(name))) });
    sawFailure ||= results.some(([, status]) => status === 'failed');
    [results, outputs, output, running, depth] = [[], new Map(), undefined, undefined, 0];
  }

  function endRun(counts: string[]) {
    const read = ['passed', 'failed', 'skipped'].map((kind) => results.filter(([, status]) => status === kind).length);
    if (read.join() !== counts.join()) {
      results = results.filter(([, status]) => status === 'failed');
      const message = 'The tests in the output of cargo test do not add up to its summary.';
      recorder.problem({ kind: 'malformed', file: sources().root, message });
    }
    recordResults();
  }

  function readResult(line: string) {
    const [, name = running, word = line] = TEST.exec(line) ?? [];
    const status = statusOf(word);
    running = status ? undefined : name;
    if (name && status) results.push([name, status]);
  }

  return {
    sawFailure: () => sawFailure,
    isRunning: () => depth > 0,
    isInOutputOfTest: () => output !== undefined || depth > 1,

    /** Gives whether the line is a test program's. */
    read(line: string): boolean {
      if (START.test(line)) depth++;
      if (depth === 0) return false;
      const [, ...counts] = SUMMARY.exec(line) ?? [];
      const [, failed] = OUTPUT.exec(line) ?? [];
      if (counts.length && --depth === 0) endRun(counts);
      else if (depth === 1 && (failed || /^(?:failures|successes):$/.test(line))) {
        output = [];
        if (failed) outputs.set(failed.replace(/ - (?:should panic|compile fail|compile)$/, ''), output);
      } else if (output) output.length < MOST_OUTPUT_LINES && output.push(line);
      else if (depth === 1) readResult(line);
      return true;
    },

    /** A program that has printed no summary by now has crashed or exited. */
    endProgram() {
      if (depth === 0) return;
      recorder.problem({ kind: 'cut_short', file: sources().root, message: 'cargo test ended before its tests did.' });
      recordResults();
      sawFailure = true;
    },
  };
}
