import type { WorkTreeState } from '../../git/worktree.ts';
import type { Session } from '../session/session.ts';

/** What a work tree remembers for one agent. */
export interface Memo {
  /** The turns that began here, newest last. */
  turns: string[];
  /** The work tree when the agent began to plan, or was told to go on. What changes until its next Todo is its doing. */
  goesOnFrom?: WorkTreeState;
}

const memoFile = (goal: string, agent: string) => `turns/${goal}.${agent}.json`;

export const readMemo = (session: Session, goal: string, agent: string): Memo => ({
  turns: [],
  ...session.local.read<Memo>(memoFile(goal, agent)),
});

export function updateMemo(session: Session, goal: string, agent: string, change: Partial<Memo>) {
  session.local.write(memoFile(goal, agent), { ...readMemo(session, goal, agent), ...change });
}
