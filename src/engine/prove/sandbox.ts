/** The branch that `loopx prove` judges may be anybody's, so its commands run in the sandbox. */

import { requireSensibleAllowances, startSandbox } from '../../app/session/sandbox.ts';
import type { Session } from '../../app/session/session.ts';
import { LoopxError } from '../../core/errors.ts';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import { filesOf } from '../../git/changes.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { preparationFailure, setupOf } from '../../workspace/installs/setup.ts';
import type { TreeManager } from '../../workspace/tree-manager.ts';
import { setupKey } from '../../workspace/trial-tree.ts';

/** CI runs a branch's tests unconfined in any case, so there a sandbox that cannot start is only a warning. */
export function sandboxForProof(session: Session, warnings: string[]) {
  return startSandbox(session, undefined, undefined, { distrustsCheckout: true }).catch((error: unknown) => {
    if (!(error instanceof LoopxError && error.code === 'sandbox_unavailable' && session.identity.inCi)) throw error;
    warnings.push(error.message);
    return undefined;
  });
}

/** Runs `setup` on the merge base, unless this clone knows already which hosts it needs. */
export async function prepareForBranch(sandbox: Sandbox, checkout: Checkout, trees: TreeManager, base: string) {
  requireSensibleAllowances(sandbox, checkout);
  const setup = setupOf(checkout.config);
  if (sandbox.mode !== 'on' || !setup || sandbox.setupHosts.knows(setup.run)) return;
  const files = await filesOf(checkout.repo.git, base);
  const key = setupKey(checkout, files);
  const tree = await trees.takeTrialTree(checkout, key);
  try {
    await tree.checkOut(base, []);
    await sandbox.during({ onStartingCommit: true }, () => tree.setUp(key));
  } catch (error) {
    if (!preparationFailure(error)) throw error;
  } finally {
    trees.giveBack(tree);
  }
}
