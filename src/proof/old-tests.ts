/** Whether the old tests still pass: a check with its old files, over the new code. */

import type { CheckConfig } from '../core/model.ts';
import { linesOfCode, lostLines } from '../core/proof/check-files.ts';
import { mayHoldTests } from '../core/proof/kinds-of-file.ts';
import { isManifest, withOldSettings } from '../core/proof/manifest.ts';
import type { WeakenedCheck } from '../core/proof/proof.ts';
import { matcherOf } from '../core/scope.ts';
import { redacted } from '../core/secrets.ts';
import { clip, printable } from '../core/text.ts';
import { absent, type FileVersion, isAbsent } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { digest } from '../system/digest.ts';
import type { NamedCheck } from './checks.ts';
import type { Replacement, Trials } from './trials.ts';

const LONGEST_DIFF = 12_000;
const MOST_PATHS = 50;

/** What a piece of work did to the files. */
export interface ChangedFiles {
  /** Every file of the new code, by path. */
  now: Map<string, FileVersion>;
  /** Each file that the work changed, as it was before. */
  before: FileVersion[];
  /** The files that earlier steps of the same work added, such as other Todos of a Goal. */
  addedByGoal: Set<string>;
}

/** What must be put back to give the check its old files. Of a manifest, that is only the test settings. */
function oldFilesOf(git: Git, { run, files = [] }: CheckConfig, { now, before }: ChangedFiles): Replacement[] {
  const isOfCheck = matcherOf(files);
  return before.flatMap((old): Replacement | [] => {
    const current = now.get(old.path);
    if (!isOfCheck(old.path)) return [];
    if (!current || !isManifest(old.path)) return old;
    const [oldText, newText = ''] = git.blobs([old.oid, current.oid]);
    const text = withOldSettings(old.path, oldText, newText, run);
    return text === newText ? [] : { ...current, text };
  });
}

/** Whether the check has tests now, and had none before the Goal. */
function hasFirstTests({ files = [] }: CheckConfig, { now, before, addedByGoal }: ChangedFiles): boolean {
  const isOfCheck = matcherOf(files);
  const isTest = (path: string) => mayHoldTests(path) && isOfCheck(path);
  const added = new Set([...addedByGoal, ...before.filter(isAbsent).map(({ path }) => path)]);
  const paths = [...now.keys(), ...before.map(({ path }) => path)];
  return !paths.some((path) => !added.has(path) && isTest(path)) && [...now.keys()].some(isTest);
}

/**
 * Whether the old files fail only for want of tests. A project's first tests are free, and so are the settings that
 * make them run. Settings under which the check passed before must still pass with the new tests.
 */
async function onlyLackedTests(trials: Trials, name: string, settings: Replacement[], { before }: ChangedFiles) {
  if ((await trials.run(name, settings, 'old-settings')).ok) return true;
  return !(await trials.run(name, before, 'old-code')).ok;
}

/** The old files that steer the tests: manifests, and other files that the project had before the Goal. */
const settingsAmong = (oldFiles: Replacement[], { addedByGoal }: ChangedFiles) =>
  oldFiles.filter((old) => isManifest(old.path) || (!isAbsent(old) && !addedByGoal.has(old.path)));

/** The files of a check that the work added. A file that may have taken over older tests is not among them. */
export function addedFilesOf(git: Git, { files = [] }: CheckConfig, { now, before, addedByGoal }: ChangedFiles) {
  const isOfCheck = matcherOf(files);
  const touched = before.filter(({ path }) => isOfCheck(path));
  const added = touched.filter(isAbsent).map(({ path }) => path);
  const older = touched.filter((old) => !isAbsent(old) && mayHoldTests(old.path) && !addedByGoal.has(old.path));
  if (added.length === 0 || older.length === 0) return added;
  if (older.some(({ path }) => !now.has(path))) return [];
  const textsNow = (paths: string[]) => git.blobs(paths.map((path) => now.get(path)?.oid ?? ''));
  const lost = lostLines(git.blobs(older.map(({ oid }) => oid)), textsNow(older.map(({ path }) => path)));
  const texts = textsNow(added);
  return added.filter((_, index) => !linesOfCode(texts[index]).some((line) => lost.has(line)));
}

/** Gives nothing if the work left the check's files alone, or the old ones pass. */
export async function findWeakening(
  git: Git,
  trials: Trials,
  [name, check]: NamedCheck,
  changed: ChangedFiles,
): Promise<WeakenedCheck | undefined> {
  const oldFiles = oldFilesOf(git, check, changed);
  const settings = hasFirstTests(check, changed) ? settingsAmong(oldFiles, changed) : undefined;
  if ((settings ?? oldFiles).length === 0) return undefined;
  const { ok, run } = await trials.run(name, oldFiles, 'old-tests');
  if (ok || (settings && (await onlyLackedTests(trials, name, settings, changed)))) return undefined;

  // Tests that this Goal added may be changed freely. So the check is tried once more without them: their new form is
  // not used, since it could skip the older tests.
  const isGoals = (old: Replacement) => changed.addedByGoal.has(old.path) && !isManifest(old.path);
  const withoutGoals = oldFiles.map((old) => (isGoals(old) ? absent(old) : old));
  if (oldFiles.some(isGoals) && (await trials.run(name, withoutGoals, 'oldest-tests')).ok) return undefined;

  const scratchFailure = await trials.failureWithUnchangedWork(name);
  const diff = printable(redacted(await trials.diff(oldFiles)));
  // New files come last, since a change to an old one is the likelier cause.
  const paths = [...oldFiles].sort((a, b) => Number(isAbsent(a)) - Number(isAbsent(b))).map(({ path }) => path);
  return {
    check: name,
    paths: paths.slice(0, MOST_PATHS),
    diff: clip(diff, LONGEST_DIFF),
    digest: digest(`${name}\n${diff}`),
    output: scratchFailure ?? run.output ?? '',
    failsInScratch: scratchFailure !== undefined || undefined,
  };
}
