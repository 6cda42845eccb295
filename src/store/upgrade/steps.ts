import type { Step } from './step.ts';
import { cutPlan } from './steps/cut-plan.ts';
import { evidenceKinds } from './steps/evidence-kinds.ts';
import { failedAudits } from './steps/failed-audits.ts';
import { gates } from './steps/gates.ts';
import { notes } from './steps/notes.ts';
import { notices } from './steps/notices.ts';
import { owedEffects } from './steps/owed-effects.ts';
import { turnReceipts } from './steps/turn-receipts.ts';
import { turnState } from './steps/turn-state.ts';
import { unfinishedWork } from './steps/unfinished-work.ts';
import { usageLimits } from './steps/usage-limits.ts';

/** Each step is one file in `steps/`. They run in this order. */
export const STEPS: Step[] = [
  turnState,
  notes,
  owedEffects,
  evidenceKinds,
  turnReceipts,
  usageLimits,
  notices,
  failedAudits,
  cutPlan,
  gates,
  unfinishedWork,
];
