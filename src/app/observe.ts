import { requirePinned } from '../core/checks.ts';
import { splitCondition } from '../core/condition.ts';
import type { Draft, Verdict } from '../core/draft.ts';
import { CodeRemote } from '../store/code-remote.ts';
import { runCheck } from './checks.ts';
import type { Session } from './session.ts';

export type Observed = Map<string, Verdict>;

/** Hands readbacks to a draft, whose rules then draw the consequences. */
export function tell(tx: Draft, observed: Observed) {
  for (const [condition, verdict] of observed) tx.observed.set(condition, verdict);
}

/** Asks the outside world about the Conditions that state and clock cannot settle. */
export async function observe(session: Session, goalId: string, conditions: string[]): Promise<Observed> {
  const observed: Observed = new Map();
  let remote: CodeRemote | undefined;
  for (const condition of conditions) {
    const [kind, argument] = splitCondition(condition);
    let met: boolean;
    if (kind === 'check') {
      await session.peek((tx) => requirePinned(tx, session.goal(tx, goalId), argument));
      met = (await runCheck(session, argument)).run.result === 'passed';
    } else if (kind === 'pushed' || kind === 'release') {
      remote ??= await CodeRemote.read(session.repo);
      // Where this clone has the branch, the remote must hold its tip: an older push of the same name proves nothing.
      const local =
        kind === 'pushed' && (await session.repo.git.maybe(['rev-parse', '-q', '--verify', `refs/heads/${argument}`]));
      met = local
        ? await remote.holds(argument, local)
        : remote.refs.has(`refs/${kind === 'pushed' ? 'heads' : 'tags'}/${argument}`);
    } else continue;
    observed.set(condition, met ? 'met' : 'pending');
  }
  return observed;
}
