import type { Step } from './step.ts';

/** Each step is one file in `steps/`. They run in this order. */
export const STEPS: Step[] = [];
