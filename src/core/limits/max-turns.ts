import type { GoalState } from '../model.ts';

export const DEFAULT_MAX_TURNS = 10;

/** After this many turns on one Todo, a person is asked. In a chat a person is there already, so it has no default. */
export const maxTurnsOf = ({ goal, progress }: Pick<GoalState, 'goal' | 'progress'>) =>
  goal.max_turns ?? (progress.worked_by_runner ? DEFAULT_MAX_TURNS : undefined);
