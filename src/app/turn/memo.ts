import { type Seen, seeWorkTree } from '../../git/worktree.ts';
import type { Session } from '../session/session.ts';

/** What a work tree remembers for one lane. */
export interface Memo {
  /** The turns that began here, newest last. */
  turns: string[];
  /** The work tree as it was before work on `todo` that has not been judged yet. */
  base?: Seen;
  todo?: string;
}

const memoFile = (goal: string, lane: string) => `turns/${goal}.${lane}.json`;

export const readMemo = (session: Session, goal: string, lane: string): Memo => ({
  turns: [],
  ...session.local.read<Memo>(memoFile(goal, lane)),
});

export function updateMemo(session: Session, goal: string, lane: string, change: Partial<Memo>) {
  session.local.write(memoFile(goal, lane), { ...readMemo(session, goal, lane), ...change });
}

/** Notes where work on a Todo begins. Work that a crash left unjudged keeps its older base, so that it still counts. */
export async function noteBase(session: Session, goal: string, lane: string, todo: string, seen?: Seen) {
  const memo = readMemo(session, goal, lane);
  if (memo.todo !== todo || !memo.base)
    updateMemo(session, goal, lane, { todo, base: seen ?? (await seeWorkTree(session.repo)) });
}
