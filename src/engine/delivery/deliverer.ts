import type { Code, Todo } from '../../core/model.ts';
import type { Conclusion, JobTurn } from '../job/job-turn.ts';
import type { CapturedWork, Delivered, Offered, PlacedWork, Start } from '../job/stages.ts';

/** The code of the whole Goal, which a planner reads and the audit judges. */
export interface GoalCode extends Pick<Start, 'largeFiles'> {
  commit: string;
  /** How the state names it. */
  code: Code;
}

/** What all Todos start from, where their work does not land. */
export interface CommonStart {
  /** Unset for the user's work tree. */
  branch?: string;
  /** The commit of the branch, or the tree of the user's files. */
  id: string;
  /** The branch has moved on since. */
  hasMoved: boolean;
}

/** All that differs between the deliveries of `core/delivery.ts`. Every other step of a turn is the same for each. */
export interface Deliverer {
  goalCode(job: JobTurn): Promise<GoalCode>;
  start(job: JobTurn, todo: Todo): Promise<Start>;
  /** Gives nothing if the turn's start also holds work that is the Todo's own, or that is its to combine. */
  commonStart?(job: JobTurn, todo: Todo, placed: PlacedWork): Promise<CommonStart | undefined>;
  /** How the state names work that has been kept, and not delivered. */
  keptCode(job: JobTurn, todo: Todo, placed: PlacedWork, captured: CapturedWork): Code;
  /** Sees to it that the next turn can go on from the work, however this one ends. */
  keep(offered: Offered, conclusion: Conclusion): Promise<Conclusion>;
  /** Whether the Todo's finished work goes straight to a branch on which others build. */
  isFinal?(todo: Todo): boolean;
  /** Takes work that has passed its checks to where it belongs. `wouldComplete` is false for work that goes on. */
  deliver(offered: Offered, how: { wouldComplete: boolean }): Promise<Delivered>;
}
