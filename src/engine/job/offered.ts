import { workBranchName } from '../../core/landing/standing.ts';
import type { Todo, TurnResult } from '../../core/model.ts';
import { pathsOutside } from '../../core/scope.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { Work } from '../../core/todo/work.ts';
import { recordCode } from '../../core/todo/work.ts';
import { failTurn } from '../../core/turn/finish.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { CODE_REMOTE } from '../../workspace/clone/remotes.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import type { CapturedWork } from './capture-work.ts';
import { forgetHeldWork, holdWork } from './held-work.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import type { PlacedWork } from './place-work.ts';

/** What the agent offers, and the facts on which it is judged. */
export interface Offered {
  job: JobTurn;
  todo: Todo;
  placed: PlacedWork;
  captured: CapturedWork;
  work: Work;
  summary: string;
  outcome?: AgentOutcome;
  result: TurnResult;
  /** A person has accepted this very offer over a reviewer's objection. */
  isAccepted?: boolean;
}

export function workOf({ served, turn }: JobTurn, todo: Todo, placed: PlacedWork, captured: CapturedWork): Work {
  const { commit, tree, changes } = captured;
  const branch = workBranchName(served.id, todo.id);
  return {
    code: commit
      ? { branch, commit, tree, pushed: true, turn: turn.id }
      : { commit: placed.parents[0], tree, pushed: true },
    remote: CODE_REMOTE,
    changed: !!commit && tree !== todo.code?.tree,
    hasEarlierCode: !!commit,
    uncommitted: [],
    outsideScope: pathsOutside(
      todo.write_scope,
      changes.map(({ path }) => path),
    ),
    missing: [],
  };
}

/** Adds the push of the work to a conclusion, so that a lost machine costs at most the turn in progress. */
export function withPushedWork({ job: { served }, todo, work, captured }: Offered, conclusion: Conclusion): Conclusion {
  if (!captured.commit) return conclusion;
  holdWork(served, todo, { commit: captured.commit });
  return {
    ...conclusion,
    refs: [{ ref: branchRef(workBranchName(served.id, todo.id)), to: captured.commit }],
    end(tx, g, own) {
      if (own.todo) recordCode(g, own.todo, work);
      return conclusion.end(tx, g, own);
    },
    onWritten() {
      forgetHeldWork(served, todo);
      conclusion.onWritten?.();
    },
  };
}

/** Ends a turn whose work goes back to the agent, with the reason as a note. */
export function sentBack({ outcome, summary }: Offered, failure: Failure): Conclusion {
  return { outcome, end: (tx, g, own) => failTurn(tx, g, own, failure, { usage: outcome?.usage, agentSaid: summary }) };
}
