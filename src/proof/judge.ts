/** The one judge of a change. It needs no Goal and no state: only a checkout, a tree and what came before it. */

import type { Proof, Tested } from '../core/proof/proof.ts';
import { soundTests } from '../core/proof/results/noticing.ts';
import { isWhole, type TestReport } from '../core/proof/results/report.ts';
import { quotedIds } from '../core/text.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { addedTests } from './added-tests.ts';
import { breaksIn, placeOf } from './breaking.ts';
import { Change, type ChangeRequest, forRecord } from './change.ts';
import { firstFailure, type LocalRun, runCheck } from './checks.ts';
import { findLostTests } from './lost-tests.ts';
import { type PassedCheck, tryExitCode, tryNamedTests } from './old-code.ts';
import { findWeakening, lossLines } from './weakening.ts';

export interface JudgeRequest extends ChangeRequest {
  checks: string[];
  /**
   * Where the checks run on the work. The checkout holds the work, with whatever else lies in a `user_tree` and
   * nothing else in a `clean_tree`. Under `trial_tree` it need not hold it.
   */
  runsIn: 'user_tree' | 'clean_tree' | 'trial_tree';
  /** How far to go: whether the `checks` pass, also whether the `old_tests` do, or also whether there is `proof`. */
  asks: 'checks' | 'old_tests' | 'proof';
  /** Looks for proof even where no code or no test has changed. */
  insists?: boolean;
  /** Further checks, which are not run on the work but must not be weakened. */
  guarded?: string[];
  /** Checks that have passed on this tree already. One runs again only for its report. */
  passed?: string[];
  /** The two commits that the work merges. */
  merges?: [string, string];
}

export interface Judgement {
  runs: LocalRun[];
  /** There is none if a check failed, or only the checks were asked for. */
  proof?: Proof;
}

const NO_REPORT: TestReport = { runners: [], tests: [], problems: [] };

async function runOnWork(change: Change, check: string, { runsIn }: JudgeRequest): Promise<LocalRun> {
  const { known, checkout } = change;
  if (runsIn === 'trial_tree') return change.runClean(check);
  if (runsIn === 'clean_tree') return known.once(change.keyOf(check), () => runCheck(checkout, check));
  const result = await runCheck(checkout, check);
  known.save(change.keyOf(check), result);
  return result;
}

/** Comments and layout count, since a turn that changed only those has not shown that it did the work. */
async function changesCode(change: Change, checks: string[]): Promise<boolean> {
  const code = change.codeBesides(checks);
  if (code.length === 0 || code.some(({ path }) => !path.endsWith('.rs'))) return code.length > 0;
  const { whatChanged } = await import('./syntax/changes.ts');
  for (const file of await change.withTexts(code)) if ((await whatChanged(file)) !== 'tests') return true;
  return false;
}

const BEST_FIRST: Tested['kind'][] = ['proved', 'unbreakable', 'unknown', 'no_test'];

/** `unnamed` are the checks of which only the exit code is known. */
async function findProof(
  change: Change,
  naming: PassedCheck[],
  unnamed: string[],
  { checks, insists }: JudgeRequest,
): Promise<Tested> {
  const found: Tested[] = [];
  const reported = new Set(naming.flatMap(({ report }) => report.tests.map(({ file }) => file)));
  const trials = [
    ...naming.map((passed) => () => tryNamedTests(change, passed)),
    ...unnamed.map((check) => () => tryExitCode(change, check, { reported, insists })),
  ];
  for (const trial of trials) {
    const tested = await trial();
    if (tested?.kind === 'proved') return tested;
    if (tested) found.push(tested);
  }
  const why = checks.length
    ? `No check fails without this work, and ${quotedIds(checks)} ${checks.length > 1 ? 'name' : 'names'} no test that ran.`
    : 'There is no check.';
  return found.sort((a, b) => BEST_FIRST.indexOf(a.kind) - BEST_FIRST.indexOf(b.kind))[0] ?? { kind: 'unknown', why };
}

async function gather(change: Change, runs: LocalRun[], request: JudgeRequest): Promise<Proof> {
  const { checks, guarded = [], asks, insists, merges } = request;
  const proof: Proof = { weakened: [] };
  const naming: PassedCheck[] = [];
  const unnamed: string[] = [];
  change.noteFlaky(runs.flatMap(({ report }) => report.tests.filter(({ flaky }) => flaky)));
  for (const check of new Set([...checks, ...guarded])) {
    const run = runs.find(({ run }) => run.check === check);
    const report = run ? await change.withBodies(run.report) : checks.includes(check) ? NO_REPORT : undefined;
    const { weakened, before, after } = await findWeakening(change, check, report, merges);
    if (weakened) proof.weakened.push(weakened);
    const added = addedTests(change, check, before, after);
    if (added.length) proof.added = [...(proof.added ?? []), ...added];
    if (run && after && soundTests(after).length) naming.push({ check, report: after, ms: run.ms });
    // A suite that runs no test proves nothing, and neither does one whose tests the work has ended.
    else if (after && !(after.runners.length && isWhole(after)) && !weakened?.lost_tests) unnamed.push(check);
  }
  if (asks === 'proof') {
    proof.changesCode = await changesCode(change, checks);
    if (proof.changesCode || insists) proof.tested = await findProof(change, naming, unnamed, request);
    const names = naming.map(({ check }) => check);
    const lines = new Set((proof.changesCode && names.length ? await breaksIn(change, names) : []).map(placeOf));
    if (lines.size) proof.brokenLines = { search: 'pending', of: lines.size };
  }
  return { ...proof, flaky: forRecord([...change.flaky]) };
}

/** Runs the checks on the work and, if they pass, the trials. Throws `setup_failed`. */
export async function judge(checkout: Checkout, request: JudgeRequest): Promise<Judgement> {
  const { checks, guarded = [], passed = [], asks } = request;
  return Change.lend(checkout, request, async (change) => {
    const runs: LocalRun[] = [];
    for (const check of checks)
      if (!passed.includes(check) || (change.before.length > 0 && change.filesOf(check).mayReport))
        runs.push(await runOnWork(change, check, request));
    if (firstFailure(runs) || asks === 'checks') return { runs };
    if (change.before.length === 0) return { runs, proof: { weakened: [] } };
    const defined = guarded.filter((name) => checkout.config.checks?.[name]);
    return { runs, proof: await gather(change, runs, { ...request, guarded: defined }) };
  });
}

/** The tests that pass on `base` and not on the tree, for work that was judged apart and has now been put together. */
export function lostTogether(checkout: Checkout, request: ChangeRequest & { runs: LocalRun[] }): Promise<string[]> {
  return Change.lend(checkout, request, async (change) => {
    const losses = [];
    for (const { run, report } of request.runs)
      losses.push(...(await findLostTests(change, run.check, await change.withBodies(report))).losses);
    return lossLines(losses);
  });
}
