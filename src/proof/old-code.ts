/** Whether a test notices the work: the new and changed tests, over the old code. */

import { listsDependencies } from '../core/proof/dependency-files.ts';
import { kindOfFile } from '../core/proof/kinds-of-file.ts';
import type { Tested } from '../core/proof/proof.ts';
import { freshTests, type Reaction, reactionsIn, selectionOf, soundTests } from '../core/proof/results/noticing.ts';
import { isWhole, type TestReport, type TestResult, titleOf } from '../core/proof/results/report.ts';
import { listed } from '../core/text.ts';
import { brokenVersions, firstGroups, hangLimit, unnoticedLines } from './breaking.ts';
import { type Change, forRecord } from './change.ts';
import { hasPassed, type TrialOptions } from './checks.ts';
import type { Replacement } from './trials.ts';

/** A check that has passed on the work, and how long that took. */
export interface PassedCheck {
  check: string;
  report: TestReport;
  ms: number;
}

/** The subject of a sentence about some tests, in the singular. */
function namesOf(tests: TestResult[]): string {
  const titles = forRecord(tests.map(titleOf));
  return `${titles.length > 1 ? 'Each of ' : ''}${listed(titles, 3)}`;
}

/** Dependencies stay new, or a missing one would pass for proof. So do Rust's inline tests. */
async function oldCodeOf(change: Change, staysNew: (path: string) => boolean): Promise<Replacement[]> {
  const oldCode = change.before.filter(({ path }) => !staysNew(path) && !listsDependencies(path));
  const withTests = new Map<string, string | undefined>();
  for (const { path, oldText, newText } of await change.withTexts(oldCode.filter(({ path }) => path.endsWith('.rs'))))
    if (oldText && newText)
      withTests.set(path, await (await import('./syntax/inline-tests.ts')).withInlineTests(path, oldText, newText));
  return oldCode.map((old) => ({ ...old, text: withTests.get(old.path) }));
}

/** Trials of one check's named tests. */
function trialsOf(change: Change, { check, report }: PassedCheck) {
  async function reactions(tests: TestResult[], code: Replacement[], options: TrialOptions) {
    const trial = await change.try(check, code, { ...options, once: true, only: selectionOf(tests) });
    const reactionOf = reactionsIn(report, trial.report);
    const having = (...wanted: Reaction[]) => tests.filter((test) => wanted.includes(reactionOf(test)));
    const wasStopped = trial.ms >= (options.timeoutMs ?? Number.POSITIVE_INFINITY) && !isWhole(trial.report);
    return Object.assign(having, { wasStopped, ms: trial.ms });
  }

  /** Tests that were stopped over the old code may only have had much to compile, so the work is timed in the same place. */
  async function tryAgainAfterStop(tests: TestResult[], oldCode: Replacement[]) {
    const withWork = await reactions(tests, [], { purpose: 'fresh-copy' });
    const options = { purpose: 'old-code', timeoutMs: hangLimit(withWork.ms) };
    const having = await reactions(tests, oldCode, options);
    const passing = new Set(withWork('passes'));
    return { having, options, hanging: having.wasStopped ? having('unrun').filter((test) => passing.has(test)) : [] };
  }

  /** Tests that failed over other code are proof if they do so again, and pass over the work in the same place. */
  async function confirm(tests: TestResult[], code: Replacement[], options: TrialOptions): Promise<Tested | undefined> {
    const again = await reactions(tests, code, options);
    change.noteFlaky(again('passes'));
    const failing = again('notices', 'lacks');
    if (failing.length === 0) return undefined;
    const proving = (await reactions(failing, [], { purpose: 'fresh-copy' }))('passes');
    if (proving.length) return { kind: 'proved', check, tests: forRecord(proving.map(titleOf)) };
    const flaky = (await reactions(failing, [], { purpose: 'fresh-copy' }))('passes');
    change.noteFlaky(flaky);
    if (flaky.length) return undefined;
    const why = `${namesOf(failing)} fails in a fresh copy of the new code too, when its file runs alone.`;
    return { kind: 'unknown', why, output: await change.failureWhenClean(check) };
  }

  return { reactions, confirm, tryAgainAfterStop };
}

/** For tests that merely need the new code to exist: whether any of them fails once a few of its lines are broken. */
async function tryBrokenLines(change: Change, passed: PassedCheck, needing: TestResult[]): Promise<Tested> {
  const { reactions, confirm } = trialsOf(change, passed);
  const asserting = needing.filter(({ asserts }) => asserts !== false);
  const tests = asserting.length ? asserting : needing;
  const options = { purpose: 'broken-lines', timeoutMs: hangLimit(passed.ms) };
  const survived = [];
  for (const group of await firstGroups(change, passed.check)) {
    const code = await brokenVersions(change, group);
    const having = await reactions(tests, code, options);
    const noticing = having('notices', 'lacks');
    const confirmed = noticing.length ? await confirm(noticing, code, options) : undefined;
    if (confirmed) return confirmed;
    if (having('unrun').length < tests.length) survived.push(...group);
  }
  const fails = `${namesOf(tests)} fails on the old code only for want of the new`;
  if (survived.length === 0 && asserting.length)
    return { kind: 'unbreakable', why: `${fails}, and no broken line could show whether it checks anything.` };
  const fault = asserting.length ? 'passes with these lines broken' : 'asserts nothing';
  return { kind: 'no_test', why: `${fails}, and ${fault}.`, unnoticed: unnoticedLines(survived) };
}

/** `proved` needs a named test that passes with the work and fails without it. */
export async function tryNamedTests(change: Change, passed: PassedCheck): Promise<Tested> {
  const { check, report } = passed;
  const { reactions, confirm, tryAgainAfterStop } = trialsOf(change, passed);
  const { has } = change.filesOf(check);
  const oldCode = await oldCodeOf(change, has);
  if (oldCode.length === 0) return { kind: 'no_test', why: "It changes only the check's own files." };

  const { report: before } = await change.runBefore(check);
  // That a test did not load for want of a dependency does not make it new.
  const mayLackDependency = change.mayLackDependency(before);
  const fresh = new Set(freshTests(before, report).filter(({ file }) => !mayLackDependency || change.paths.has(file)));
  const sound = soundTests(report).filter((test) => !change.flaky.has(titleOf(test)));
  const isNear = (test: TestResult) => fresh.has(test) || (change.paths.has(test.file) && has(test.file));
  // Any test may read a changed fixture, snapshot or helper.
  const reported = new Set(report.tests.map(({ file }) => file));
  const isShared = (path: string) => kindOfFile(path) === 'test' && !reported.has(path) && change.now.has(path);
  const rounds = [sound.filter(isNear), [...change.paths].some(isShared) ? sound.filter((test) => !isNear(test)) : []];

  const needing: TestResult[] = [];
  const limited = { purpose: 'old-code', timeoutMs: hangLimit(passed.ms) };
  for (const tests of rounds.filter(({ length }) => length > 0)) {
    const first = await reactions(tests, oldCode, limited);
    const { having, options, hanging } = first.wasStopped
      ? await tryAgainAfterStop(tests, oldCode)
      : { having: first, options: limited, hanging: [] };
    const hangs = hanging.filter((test) => fresh.has(test));
    if (hangs.length) return { kind: 'proved', check, tests: forRecord(hangs.map(titleOf)) };
    const confirmed = having('notices').length ? await confirm(having('notices'), oldCode, options) : undefined;
    if (confirmed) return confirmed;
    // An old test that does not load beside a new one says nothing about the work.
    needing.push(...having('lacks'), ...having('silent', 'unrun').filter((test) => fresh.has(test)));
  }
  if (needing.length) return tryBrokenLines(change, passed, needing);
  const steady = [...fresh].filter((test) => !change.flaky.has(titleOf(test)));
  if (steady.length) return { kind: 'no_test', why: `${namesOf(steady)} passes on the old code too.` };
  const flaky = change.flaky.size ? ` A flaky test is no proof: ${listed(forRecord([...change.flaky]), 3)}.` : '';
  return { kind: 'no_test', why: `No new or changed test runs and passes.${flaky}` };
}

/**
 * For a check that names no tests, its failing over the old code is all there is. `reported` are the files that
 * another check's runner has run: they go back too, or a type checker would prove whatever they import.
 */
export async function tryExitCode(
  change: Change,
  check: string,
  { reported, insists }: { reported: Set<string>; insists?: boolean },
): Promise<Tested | undefined> {
  const staysNew = (path: string) => change.filesOf(check).has(path) && !reported.has(path);
  const hasNewTests = [...change.paths].some((path) => staysNew(path) && !listsDependencies(path));
  const before = change.knownBefore(check);
  const failedBefore = !hasNewTests && !!before && !hasPassed(before);
  if (!hasNewTests && !failedBefore && !insists) return undefined;
  const oldCode = await oldCodeOf(change, staysNew);
  if (oldCode.length === 0) return undefined;
  // It must fail twice, or it may be flaky.
  for (let failures = Number(failedBefore); failures < 2; failures++)
    if (hasPassed(await change.try(check, oldCode, { purpose: 'old-code' }))) return undefined;
  const output = await change.failureWhenClean(check);
  if (output === undefined) return { kind: 'proved', check, tests: [] };
  return { kind: 'unknown', why: `Check "${check}" fails in a fresh copy of the new code too.`, output };
}
