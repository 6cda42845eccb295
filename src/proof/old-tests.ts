/** Whether the old tests still pass: a check with its old files, over the new code. */

import { assertingLines } from '../core/proof/assertions.ts';
import { isNamedAsTest, mayHoldTests } from '../core/proof/kinds-of-file.ts';
import { isManifest, withOldSettings } from '../core/proof/manifest.ts';
import { failedTests } from '../core/proof/results/failures.ts';
import { type Loss, lostInOldForm } from '../core/proof/results/lost.ts';
import { selectionOf } from '../core/proof/results/noticing.ts';
import { isWhole, type TestReport } from '../core/proof/results/report.ts';
import { isAbsent } from '../git/changes.ts';
import type { Change } from './change.ts';
import { hasPassed, type LocalRun } from './checks.ts';
import type { Replacement } from './trials.ts';

/** How a check fails with its old files. */
export interface OldFailure {
  losses: Loss[];
  output: string;
  failsInScratch?: boolean;
}

const CONFLICT_MARKERS = /^<{7} .*\n[\s\S]*?^>{7} /m;

/** A loss that stands for all the tests of a file. */
const lossOfFile = (file: string, fate: Loss['fate']): Loss => ({
  test: { runner: 'junit', file, names: [], status: 'passed' },
  fate,
});

const isAddedTest = (old: Replacement) => isAbsent(old) && mayHoldTests(old.path);

/** Rust's files of code whose inline tests have changed, with the new code and the old tests. */
async function oldInlineTests(change: Change, check: string): Promise<Replacement[]> {
  const sources = change.codeBesides([check]).filter(({ path }) => path.endsWith('.rs'));
  const found: Replacement[] = [];
  for (const { path, oldText, newText } of await change.withTexts(sources)) {
    const current = change.now.get(path);
    if (!current || !oldText?.includes('test') || !newText) continue;
    const text = await (await import('./syntax/inline-tests.ts')).withInlineTests(path, newText, oldText);
    if (text !== undefined && text !== newText) found.push({ ...current, text });
  }
  return found;
}

/**
 * What must be put back to give the check its old files. Of a manifest, that is only the test settings. A file that a
 * merge left in conflict has no old form.
 */
export async function oldFilesOf(change: Change, check: string): Promise<Replacement[]> {
  const { has, awaited } = change.filesOf(check);
  const touched = change.before.filter(({ path }) => has(path) && !awaited(path));
  const texts = await change.withTexts(touched);
  const oldFiles = touched.flatMap((old, at): Replacement | [] => {
    const [current, { oldText, newText = '' } = {}] = [change.now.get(old.path), texts[at]];
    if (CONFLICT_MARKERS.test(oldText ?? '')) return [];
    if (!current || !isManifest(old.path)) return old;
    const text = withOldSettings(old.path, oldText, newText, change.definitionOf(check).run);
    return text === newText ? [] : { ...current, text };
  });
  return [...oldFiles, ...(await oldInlineTests(change, check))];
}

/** Test files that no report tells about, such as tests of types, whose assertions are now in no changed file. */
export async function guttedFiles(change: Change, oldFiles: Replacement[], reported: Set<string>): Promise<Loss[]> {
  const unseen = oldFiles.filter((old) => !isAbsent(old) && isNamedAsTest(old.path) && !reported.has(old.path));
  const emptied = (await change.withTexts(unseen)).filter(
    ({ oldText, newText }) => assertingLines(oldText).length > 0 && assertingLines(newText).length === 0,
  );
  if (emptied.length === 0) return [];
  const others = await change.textsOf(oldFiles.map(({ path }) => change.now.get(path)));
  const kept = new Set(others.flatMap((text) => assertingLines(text)));
  return emptied
    .filter(({ oldText }) => !assertingLines(oldText).some((line) => kept.has(line)))
    .map(({ path, newText }) => lossOfFile(path, newText === undefined ? 'missing' : 'asserts nothing now'));
}

/** Whether the check has tests now, and had none before. */
function hasFirstTests(change: Change, check: string): boolean {
  const isTest = (path: string) => mayHoldTests(path) && change.filesOf(check).has(path);
  const added = new Set(change.before.filter(isAbsent).map(({ path }) => path));
  const paths = [...change.now.keys()];
  return ![...paths, ...change.paths].some((path) => !added.has(path) && isTest(path)) && paths.some(isTest);
}

async function failureOf(change: Change, check: string, { run }: LocalRun, losses: Loss[] = []): Promise<OldFailure> {
  const scratchFailure = await change.failureWhenClean(check);
  if (scratchFailure !== undefined) return { losses: [], output: scratchFailure, failsInScratch: true };
  return { losses, output: run.output ?? '' };
}

/**
 * For a check that names no tests. A project's first tests are free, and so are the settings that make them run.
 * Settings under which the check passed before must still pass with the new tests.
 */
async function tryByExitCode(change: Change, check: string, oldFiles: Replacement[]) {
  const isFirst = hasFirstTests(change, check);
  const putBack = isFirst ? oldFiles.filter((old) => !isAbsent(old)) : oldFiles;
  if (putBack.length === 0) return undefined;
  const result = await change.try(check, putBack, { purpose: 'old-tests' });
  if (hasPassed(result) || (isFirst && !hasPassed(await change.runBefore(check)))) return undefined;
  // Under a runner, a failure by chance would cost a turn.
  const { checkQueue } = change.checkout.launcher.policy;
  if (checkQueue && hasPassed(await change.try(check, putBack, { purpose: 'old-tests', again: result })))
    return undefined;
  return failureOf(change, check, result);
}

async function tryByReport(change: Change, check: string, oldFiles: Replacement[], reports: Reports) {
  const { before, after } = reports;
  const held = new Set(before.tests.map(({ file }) => file));
  const others = oldFiles.filter((old) => !held.has(old.path) && !isAddedTest(old));
  const paths = new Set(oldFiles.map(({ path }) => path));
  const tests = before.tests.filter(({ file }) => paths.has(file));
  const only = others.length === 0 ? selectionOf(tests) : undefined;
  if (only) {
    const { report } = await change.try(check, oldFiles, { purpose: 'old-tests', only });
    if (lostInOldForm({ ...before, tests }, report, after).length === 0) return undefined;
  }

  // A test may fail alone or by chance, so the whole suite has the last word.
  const result = await change.try(check, oldFiles, { purpose: 'old-tests' });
  change.noteFlaky(result.report.tests.filter(({ flaky }) => flaky));
  const lost = lostInOldForm(before, result.report, after);
  const isChanged = ({ test }: Loss) => paths.has(test.file);
  // Where a changed file does not load, its runner may run no other, and those tests are not lost.
  if (lost.length && !hasPassed(result))
    return failureOf(change, check, result, lost.some(isChanged) ? lost.filter(isChanged) : lost);
  if (lost.some(isChanged) && !isWhole(result.report)) return failureOf(change, check, result, lost.filter(isChanged));
  if (hasPassed(result) || others.length === 0) return undefined;

  // A file that itself loads a removed dependency runs in no trial, so nothing shows that it has kept its tests.
  const unloaded = result.report.problems.flatMap(({ kind, file = '' }) =>
    kind === 'load_failed' && paths.has(file) && change.now.has(file) ? lossOfFile(file, 'fails in its old form') : [],
  );
  if (unloaded.length && change.mayLackDependency(before)) return failureOf(change, check, result, unloaded);

  // No test failed. A threshold of coverage needs the new tests, and a test of types fails beside them too.
  const withNewTests = await change.try(check, others, { purpose: 'old-settings', once: true });
  const { report } = withNewTests;
  const isOnlyNewTests = failedTests(report).length > 0 || report.problems.some(({ kind }) => kind === 'load_failed');
  return hasPassed(withNewTests) || isOnlyNewTests ? undefined : failureOf(change, check, withNewTests);
}

interface Reports {
  before: TestReport;
  after: TestReport;
}

/**
 * Gives nothing if the old files pass. New files of tests need no trial where reports show what they did to the old
 * tests, or where the check has not been run on the work at all.
 */
export async function tryOldFiles(
  change: Change,
  check: string,
  oldFiles: Replacement[],
  { before, after }: Partial<Reports>,
): Promise<OldFailure | undefined> {
  if (oldFiles.length === 0 || (after?.tests.length !== 0 && oldFiles.every(isAddedTest))) return undefined;
  if (before?.tests.length && after?.tests.length) return tryByReport(change, check, oldFiles, { before, after });
  return tryByExitCode(change, check, oldFiles);
}
