import { requirePinned } from '../../core/checks.ts';
import { splitCondition } from '../../core/condition/condition.ts';
import type { KindFrom } from '../../core/condition/kinds.ts';
import type { Verdict } from '../../core/draft.ts';
import { landedAsKey, landedKey } from '../../core/todo/done.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { runCheck } from '../../proof/checks.ts';
import type { Session } from '../session/session.ts';

export type Observed = Map<string, Verdict>;

/** What a reader may use. The remote is listed once, for all Conditions. */
interface Sources {
  session: Session;
  goalId: string;
  remote(): Promise<CodeRemote>;
}

/** For each kind of Condition that must be asked about: whether it is met. */
const READERS: Record<KindFrom<'remote' | 'check'>, (argument: string, from: Sources) => Promise<boolean>> = {
  async check(name, { session, goalId }) {
    await session.peek((tx) => requirePinned(tx, session.goal(tx, goalId), name));
    return (await runCheck(session.checkout, name)).run.result === 'passed';
  },
  release: async (tag, { remote }) => (await remote()).refs.has(`refs/tags/${tag}`),
  async pushed(branch, { session, remote }) {
    // Where this clone has the branch, the remote must hold its tip: an older push of the same name proves nothing.
    const local = await session.repo.git.maybe(['rev-parse', '-q', '--verify', `refs/heads/${branch}`]);
    return local ? (await remote()).holds(branch, local) : (await remote()).tip(branch) !== undefined;
  },
};

/** What asking about one key gives. A commit that has landed also gives the key of the commit that carries it. */
async function ask(key: string, from: Sources): Promise<[key: string, isMet: boolean][]> {
  const [kind, argument] = splitCondition(key);
  if (key === landedKey(argument)) {
    const carrier = await (await from.remote()).mergedAs(argument);
    return carrier
      ? [
          [key, true],
          [landedAsKey(argument, carrier), true],
        ]
      : [[key, false]];
  }
  const reader = READERS[kind as keyof typeof READERS];
  return reader ? [[key, await reader(argument, from)]] : [];
}

/**
 * Asks the outside world about the Conditions that state and clock cannot settle, and about commits that should
 * have landed. With `onFault`, one that cannot be asked is left out instead of failing the rest.
 */
export async function observe(
  session: Session,
  goalId: string,
  keys: string[],
  onFault?: (error: unknown) => void,
): Promise<Observed> {
  // A pull request is read into the state, which then judges the Condition.
  if (keys.some((key) => key.startsWith('pr_open:'))) await (await session.forge()).readPulls();
  let listing: Promise<CodeRemote> | undefined;
  const from = { session, goalId, remote: () => (listing ??= CodeRemote.read(session.repo)) };
  const observed: Observed = new Map();
  for (const key of keys) {
    const answers = await ask(key, from).catch((error) => (onFault ? onFault(error) : Promise.reject(error)));
    for (const [each, isMet] of answers ?? []) observed.set(each, isMet ? 'met' : 'pending');
  }
  return observed;
}
