/** The work on a Todo at each stage of a turn: where it starts, as placed, as captured, as offered and as delivered. */

import type { FileVersion, Todo, TurnResult } from '../../core/model.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { Prerequisite, Work } from '../../core/todo/work.ts';
import type { FileChange } from '../../git/diff.ts';
import type { Snapshot } from '../../git/snapshot.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import type { JobTurn } from './job-turn.ts';

/** Where a turn on a Todo starts. All of its commits are in the private clone. */
export interface Start {
  /** The parents of the commit that the turn will make. A second one has yet to be merged. */
  parents: [string, ...string[]];
  /** The commit with earlier work on the Todo that the parents lack. */
  earlier?: string;
  /** The files in which that commit holds conflict markers, since it had to be moved to the first parent. */
  marked?: string[];
  /** The state records earlier work, and this machine cannot get it. */
  isEarlierWorkLost?: boolean;
  /** For earlier work that the first parent holds already: each file that it changed, as it was before. */
  changedBefore?: FileVersion[];
  /** Those of them that no write scope has allowed yet. */
  unjudged?: string[];
  /** Finished work that cannot be merged in until the conflict with the second parent is resolved. */
  missing?: Prerequisite[];
  /** The branch that the work is for, where there is one. */
  branch?: string;
  /** The user's work tree as the turn found it, where the turn starts from that. */
  snapshot?: Snapshot;
  /** Files of the user's work tree that are too large for git, and are copied. */
  largeFiles?: string[];
}

/** A work tree that is ready for a turn on a Todo. */
export interface PlacedWork extends Start {
  tree: WorkTree;
  /** What this turn and `earlier` have changed is what differs from this. */
  base: string;
  /** The files that merges left with conflict markers. */
  conflicts: string[];
  /** What the agent must know about the state of the work tree. */
  advice: string[];
  /** The branch that the user's `before_turn` switched to. */
  switchedTo?: string;
  /** That command made the first parent, which is therefore on no branch that could be repaired. */
  isOnOwnCommit: boolean;
}

export interface CapturedWork {
  tree: string;
  changes: FileChange[];
  /** Nothing, when the Todo has no code of its own. */
  commit?: string;
  /** What the agent left that is not part of it, for notes on the Todo. */
  remarks: string[];
  /** Why it must stay on this machine. */
  unpushable?: Failure;
  /** Why it is not finished, though it can be pushed. */
  unfinished?: Failure;
}

/** What the agent offers, and the facts on which it is judged. */
export interface Offered {
  job: JobTurn;
  todo: Todo;
  placed: PlacedWork;
  captured: CapturedWork;
  /** Each file that the Todo has changed in all its turns, as it was before. */
  before: FileVersion[];
  /** The work as it is recorded unless it is delivered. */
  work: Work;
  /** It is offered as complete. */
  done: boolean;
  summary: string;
  outcome?: AgentOutcome;
  result: TurnResult;
  /** A person has accepted this very offer over a reviewer's objection. */
  isAccepted?: boolean;
}

export interface Delivered {
  work: Work;
  /** The pull request that carries the work. */
  pr?: number;
}
