import type { Proof } from '../core/proof/proof.ts';
import { matcherOf } from '../core/scope.ts';
import { type FileVersion, filesOf, versionsBefore } from '../git/changes.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { TreeManager } from '../workspace/tree-manager.ts';
import { tryOldCode } from './old-code.ts';
import { addedFilesOf, findWeakening } from './old-tests.ts';
import { Trials } from './trials.ts';

/** A change whose checks have passed, and what is to be found out about it. */
export interface ProofRequest {
  /** The tree of the work. The checkout must hold it. */
  tree: string;
  /** The tree or commit before the work, or else the earlier version of each file that the work changed. */
  base: string | FileVersion[];
  /** The checks that have passed. */
  checks: string[];
  /** The checks whose old files must still pass, if those are more than `checks`. */
  guarded?: string[];
  /** Looks for a check that fails over the old code. */
  prove?: boolean;
  /** Test files that may be changed freely, since earlier steps of the same work added them. It is asked only for a trial. */
  ownTests?(): Promise<Set<string>>;
  /** Keeps the trial tree for later calls. Otherwise it is removed. */
  trees?: TreeManager;
}

/** Makes the further runs that the checks' `files` and `prove` call for, in a trial tree. Throws `setup_failed`. */
export async function gatherProof(checkout: Checkout, request: ProofRequest): Promise<Proof> {
  const { git } = checkout.repo;
  const { tree, base, checks, prove } = request;
  const named = (names: string[]) =>
    Object.entries(checkout.config.checks ?? {}).filter(([name]) => names.includes(name));
  const guarded = named(request.guarded ?? checks);
  const proof: Proof = { weakened: [] };
  if (!prove && !guarded.some(([, { files }]) => files?.length)) return proof;

  const before = typeof base === 'string' ? await versionsBefore(git, base, tree) : base;
  const paths = before.map(({ path }) => path);
  const touched = guarded.filter(([, { files = [] }]) => paths.some(matcherOf(files)));
  if (!prove && touched.length === 0) return proof;

  const [files, addedByGoal = new Set<string>()] = await Promise.all([filesOf(git, tree), request.ownTests?.()]);
  const changed = { now: new Map(files.map((file) => [file.path, file])), before, addedByGoal };
  proof.addedTests = touched.flatMap(([, check]) => addedFilesOf(git, check, changed));
  const trees = request.trees ?? new TreeManager();
  const trials = new Trials(checkout, trees, tree, files);
  try {
    for (const check of touched) {
      const weakened = await findWeakening(git, trials, check, changed);
      // A check that is only guarded may still fail either way, since its work is yet to come.
      if (weakened && (!weakened.failsInScratch || checks.includes(weakened.check))) proof.weakened.push(weakened);
    }
    return prove ? { ...proof, ...(await tryOldCode(trials, named(checks), changed)) } : proof;
  } finally {
    trials.end();
    if (!request.trees) await trees.removeTrialTrees();
  }
}
