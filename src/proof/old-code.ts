/** Whether a test notices the work: a check with its new files, over the old code. */

import { usualCheckFiles } from '../core/proof/check-files.ts';
import { listsDependencies } from '../core/proof/dependency-files.ts';
import type { Proof } from '../core/proof/proof.ts';
import { matcherOf } from '../core/scope.ts';
import type { NamedCheck } from './checks.ts';
import type { ChangedFiles } from './old-tests.ts';
import type { Trials } from './trials.ts';

/** Looks for a check that fails over the old code. Dependencies stay new, or a missing one would pass for proof. */
export async function tryOldCode(
  trials: Trials,
  checks: NamedCheck[],
  { before, now }: ChangedFiles,
): Promise<Partial<Proof>> {
  let scratchFailure: string | undefined;
  for (const [name, { run, files }] of checks) {
    const isOfCheck = matcherOf(files?.length ? files : usualCheckFiles(run, [...now.keys()]));
    const oldCode = before.filter(({ path }) => !isOfCheck(path) && !listsDependencies(path));
    if (oldCode.length === 0 || (await trials.run(name, oldCode, 'old-code')).ok) continue;
    scratchFailure = await trials.failureWithUnchangedWork(name);
    if (scratchFailure === undefined) return { failsWithout: name };
  }
  return { scratchFailure };
}
