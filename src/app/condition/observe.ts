import { requirePinned } from '../../core/checks.ts';
import { splitCondition } from '../../core/condition.ts';
import type { Draft, Verdict } from '../../core/draft.ts';
import { landedKey } from '../../core/todo/done.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { runCheck } from '../evidence/checks.ts';
import type { Session } from '../session/session.ts';

export type Observed = Map<string, Verdict>;

/** Hands readbacks to a draft, whose rules then draw the consequences. */
export function tell(tx: Draft, observed: Observed) {
  for (const [condition, verdict] of observed) tx.observed.set(condition, verdict);
}

/**
 * Asks the outside world about the Conditions that state and clock cannot settle, and about commits that should
 * have landed. With `onFault`, one that cannot be asked is left out instead of failing the rest.
 */
export async function observe(
  session: Session,
  goalId: string,
  conditions: string[],
  onFault?: (error: unknown) => void,
): Promise<Observed> {
  let listing: Promise<CodeRemote> | undefined;
  const isMet = async (condition: string): Promise<boolean | undefined> => {
    const [kind, argument] = splitCondition(condition);
    if (kind === 'check') {
      await session.peek((tx) => requirePinned(tx, session.goal(tx, goalId), argument));
      return (await runCheck(session, argument)).run.result === 'passed';
    }
    if (kind !== 'pushed' && kind !== 'release' && condition !== landedKey(argument)) return undefined;
    listing ??= CodeRemote.read(session.repo);
    const remote = await listing;
    if (kind === 'release') return remote.refs.has(`refs/tags/${argument}`);
    if (kind !== 'pushed') return remote.holds(remote.defaultBranch, argument);
    // Where this clone has the branch, the remote must hold its tip: an older push of the same name proves nothing.
    const local = await session.repo.git.maybe(['rev-parse', '-q', '--verify', `refs/heads/${argument}`]);
    return local ? remote.holds(argument, local) : remote.tip(argument) !== undefined;
  };
  // A pull request is read into the state, which then judges the Condition.
  if (conditions.some((condition) => condition.startsWith('pr_open:')))
    await (await import('../../github/forge.ts')).readPulls(session.with({ op_id: undefined }));
  const observed: Observed = new Map();
  for (const condition of conditions) {
    const met = await isMet(condition).catch((error) => (onFault ? onFault(error) : Promise.reject(error)));
    if (met !== undefined) observed.set(condition, met ? 'met' : 'pending');
  }
  return observed;
}
