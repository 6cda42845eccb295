import { readWorkTree, type WorkTreeState } from '../../git/worktree.ts';
import type { Session } from '../session/session.ts';

/** What a work tree remembers for one agent. */
export interface Memo {
  /** The turns that began here, newest last. */
  turns: string[];
  /** The work tree as it was before work on `todo` that has not been judged yet. */
  base?: WorkTreeState;
  todo?: string;
}

const memoFile = (goal: string, agent: string) => `turns/${goal}.${agent}.json`;

export const readMemo = (session: Session, goal: string, agent: string): Memo => ({
  turns: [],
  ...session.local.read<Memo>(memoFile(goal, agent)),
});

export function updateMemo(session: Session, goal: string, agent: string, change: Partial<Memo>) {
  session.local.write(memoFile(goal, agent), { ...readMemo(session, goal, agent), ...change });
}

/** Notes where work on a Todo begins. Work that a crash left unjudged keeps its older base, so that it still counts. */
export async function noteBase(session: Session, goal: string, agent: string, todo: string, seen?: WorkTreeState) {
  const memo = readMemo(session, goal, agent);
  if (memo.todo !== todo || !memo.base)
    updateMemo(session, goal, agent, { todo, base: seen ?? (await readWorkTree(session.repo)) });
}
