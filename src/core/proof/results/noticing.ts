/** What it says about a test that it does not pass over other code: the old code, or the new with broken lines. */

import { quotesMissing } from './cause.ts';
import { compareReports } from './compare.ts';
import type { SelectedTests, TestReport, TestResult } from './report.ts';

/**
 * - `notices`: it ran, and found fault with what the code did.
 * - `lacks`: it may have failed only because a file or a name does not exist.
 * - `silent`: it failed on the way, and has no assertion.
 * - `unrun`: it did not load, compile or start.
 */
export type Reaction = 'passes' | 'notices' | 'lacks' | 'silent' | 'unrun';

/** An assertion that a name exists fails in these words, and so do some that check much more. */
const MAY_LACK =
  /\bundefined\b|falsy value|hasattr|callable\(|in dir\(|have ?property|No module named|cannot import name/i;

/** So does one that asks whether it exists, in the words of node:assert, Chai and Jest. */
const WANTED_TRUE = /\bfalse (?:!==|==|to (?:be|equal|deeply equal)) tru|^Received: false$|^It got false\.$/m;

const mayLack = (message = '') => MAY_LACK.test(message) || WANTED_TRUE.test(message) || quotesMissing(message);

function reactionOf(test: TestResult, result: TestResult | undefined): Reaction {
  if (result?.status !== 'failed' || result.cause === 'compile' || result.cause === 'subtest') return 'unrun';
  if (result.cause !== 'assertion' && test.asserts === false) return 'silent';
  return result.cause === 'missing' || mayLack(result.message) ? 'lacks' : 'notices';
}

/** Tells how each test that passed with the work ended in a trial. */
export function reactionsIn(withWork: TestReport, trial: TestReport): (test: TestResult) => Reaction {
  const files = new Set(trial.tests.map(({ file }) => file));
  const tests = withWork.tests.filter(({ file }) => files.has(file));
  const lost = new Map(compareReports({ tests }, trial).lost.map(({ before, after }) => [before, after]));
  return (test) => (!files.has(test.file) ? 'unrun' : lost.has(test) ? reactionOf(test, lost.get(test)) : 'passes');
}

/** The tests that can stand as proof. */
export const soundTests = ({ tests }: TestReport) => tests.filter(({ status, flaky }) => status === 'passed' && !flaky);

/** The sound tests that are new, have another body, or did not pass before. One that was only renamed or moved is not. */
export function freshTests(before: TestReport, after: TestReport): TestResult[] {
  const { added, fixed } = compareReports(before, after);
  const fresh = new Set([...added, ...fixed.map((pair) => pair.after)]);
  const bodies = new Set(before.tests.map(({ digest }) => digest));
  return soundTests(after).filter((test) => fresh.has(test) || (test.digest && !bodies.has(test.digest)));
}

const MOST_NAMES = 200;

/**
 * How to ask the runners for some tests. Nothing means the whole suite. A test may rely on those before it in its
 * file, so whole files run, except where one panic would end the other tests or a file cannot be selected.
 */
export function selectionOf(tests: TestResult[]): SelectedTests[] | undefined {
  if (tests.some(({ runner, file }) => runner === 'junit' || !file)) return undefined;
  const selected = tests.map(({ runner, file, names }): SelectedTests => {
    if (tests.length > MOST_NAMES) return { file };
    return runner === 'go test'
      ? { file, names: names.slice(0, 1) }
      : runner === 'cargo test'
        ? { file, names }
        : { file };
  });
  return [...new Map(selected.map((each) => [JSON.stringify(each), each])).values()];
}
