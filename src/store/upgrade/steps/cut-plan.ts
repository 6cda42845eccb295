import type { Step } from '../step.ts';

/** A replan that only follows up on an interrupted planner was known by its reason. */
export const cutPlan: Step = {
  goal({ progress: { replan } }) {
    if (replan?.reason === 'the last turn that planned was cut short') replan.only_cut_short = true;
  },
};
