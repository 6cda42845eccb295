/** The search for changed lines that can be broken while every test still passes. */

import type { BrokenLines } from '../core/model.ts';
import { reactionsIn, selectionOf, soundTests } from '../core/proof/results/noticing.ts';
import type { TestReport, TestResult } from '../core/proof/results/report.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { breaksIn, brokenVersions, hangLimit, placeOf, unnoticedLines } from './breaking.ts';
import { Change, type ChangeRequest } from './change.ts';
import { concernedWith } from './concerned-tests.ts';
import { type Break, inGroups } from './syntax/breaks.ts';

export interface SearchRequest extends ChangeRequest {
  /** The checks that name their tests, each with its report on the work if that is at hand. */
  checks: { check: string; report?: TestReport }[];
  /** Ends the search, which then gives what it has found. */
  stop: AbortSignal;
}

/** Lines that the nearest tests let through are tried on the others this many at a time. */
const BATCH = 8;

/** Some tests of one check. A break is tried on the next stage only if it gets through this one. */
interface Stage {
  check: string;
  report: TestReport;
  tests: TestResult[];
  /** How long they take with no break. It is set by their first run, after which `tests` has only those that passed. */
  ms?: number;
}

/** The tests in changed files come first, and then the others that are concerned with the code. */
async function stagesOf(change: Change, checks: SearchRequest['checks'], breaks: Break[]): Promise<Stage[]> {
  const isConcerned = await concernedWith(change, [...new Set(breaks.map(({ file }) => file))]);
  const [near, far]: [Stage[], Stage[]] = [[], []];
  for (const { check, report: given } of checks) {
    const report = await change.withBodies(given ?? (await change.runClean(check)).report);
    const sound = soundTests(report);
    const inChanged = selectionOf(sound) ? sound.filter(({ file }) => change.paths.has(file)) : sound;
    const others = inChanged === sound ? [] : sound.filter(({ file }) => !change.paths.has(file));
    const concerned = others.filter(({ file }) => isConcerned(file));
    near.push({ check, report, tests: inChanged });
    far.push({ check, report, tests: concerned.length || inChanged.length ? concerned : others });
  }
  return [...near, ...far].filter(({ tests }) => tests.length > 0);
}

/** A hang is noticed. A break after which the tests do not load says nothing, unless it runs while they load. */
async function tryGroup(change: Change, stage: Stage, group: Break[]): Promise<'noticed' | 'unnoticed' | 'unclear'> {
  const { check, report } = stage;
  const options = { purpose: 'broken-lines', once: true };
  if (stage.ms === undefined) {
    const control = await change.try(check, [], { ...options, only: selectionOf(stage.tests) });
    const reactionOf = reactionsIn(report, control.report);
    Object.assign(stage, { ms: control.ms, tests: stage.tests.filter((test) => reactionOf(test) === 'passes') });
  }
  if (stage.tests.length === 0) return 'unclear';
  const limits = { only: selectionOf(stage.tests), timeoutMs: hangLimit(stage.ms ?? 0) };
  const trial = await change.try(check, await brokenVersions(change, group), { ...options, ...limits });
  const reactions = stage.tests.map(reactionsIn(report, trial.report));
  if (reactions.every((reaction) => reaction === 'passes')) return 'unnoticed';
  const hasFailed = reactions.some((reaction) => reaction !== 'passes' && reaction !== 'unrun');
  const runsAtLoad = group.some(({ atLoad }) => atLoad);
  const hasEnded = trial.report.problems.some(
    ({ kind }) => kind === 'cut_short' || (runsAtLoad && kind === 'load_failed'),
  );
  return hasFailed || hasEnded ? 'noticed' : 'unclear';
}

/** The first break of every line comes before the second of any. */
function byLine(breaks: Break[]): Break[] {
  const seen = new Map<string, number>();
  const nth = new Map(
    breaks.map((each) => [each, seen.set(placeOf(each), (seen.get(placeOf(each)) ?? 0) + 1).get(placeOf(each)) ?? 0]),
  );
  return breaks.toSorted((a, b) => Number(nth.get(a)) - Number(nth.get(b)));
}

interface Found {
  of?: number;
  tried: Set<string>;
  unnoticed: Break[];
}

async function search(change: Change, { checks }: SearchRequest, found: Found) {
  const names = checks.map(({ check }) => check);
  let waiting = byLine(await breaksIn(change, names));
  found.of = new Set(waiting.map(placeOf)).size;
  const stages = waiting.length ? await stagesOf(change, checks, waiting) : [];

  /** The breaks that get through a stage. A group that does not is tried again in halves. */
  async function sift(stage: Stage, group: Break[]): Promise<Break[]> {
    const verdict = await tryGroup(change, stage, group);
    if (verdict === 'unnoticed') return group;
    const half = Math.ceil(group.length / 2);
    if (group.length > 1)
      return [...(await sift(stage, group.slice(0, half))), ...(await sift(stage, group.slice(half)))];
    if (verdict === 'noticed') for (const each of group) found.tried.add(placeOf(each));
    return [];
  }

  while (waiting.length && stages.length) {
    let left = waiting.splice(0, BATCH);
    for (const [at, stage] of stages.entries()) {
      const groups = inGroups(left, at === 0 ? 1 : BATCH);
      left = [];
      for (const group of groups) {
        const through = await sift(stage, group);
        (at === stages.length - 1 ? found.unnoticed : left).push(...through);
      }
    }
    const listed = new Set(found.unnoticed.map(placeOf));
    waiting = waiting.filter((each) => !listed.has(placeOf(each)));
  }
}

export async function searchBrokenLines(checkout: Checkout, request: SearchRequest): Promise<BrokenLines> {
  const { stop } = request;
  const found: Found = { tried: new Set(), unnoticed: [] };
  const signal = AbortSignal.any([stop, ...(checkout.signal ? [checkout.signal] : [])]);
  const isFinished = await Change.lend({ ...checkout, signal }, request, (change) =>
    search(change, request, found),
  ).then(
    () => true,
    (error: unknown) => (stop.aborted && !checkout.signal?.aborted ? false : Promise.reject(error)),
  );
  const tried = new Set([...found.tried, ...found.unnoticed.map(placeOf)]).size;
  return {
    search: isFinished && (tried > 0 || found.of === 0) ? 'whole' : 'partial',
    tried,
    ...(found.of !== undefined && { of: found.of }),
    ...(found.unnoticed.length > 0 && { unnoticed: unnoticedLines(found.unnoticed) }),
  };
}
