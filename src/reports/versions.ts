/** A digest of what a person has in front of them when they act. An act that names an older one is refused. */

import type { Gate, Goal } from '../core/model.ts';
import { digest } from '../system/digest.ts';

const versionOf = (...facts: unknown[]) => digest(JSON.stringify(facts));

export const gateVersion = (gate: Gate) =>
  versionOf(gate.question, gate.options, gate.status, gate.answer, gate.blocks, gate.scope, gate.blocks_goal);

export const statusVersion = (goal: Goal) => versionOf(goal.status, goal.reason, goal.status_by);

export const budgetVersion = (goal: Goal) => versionOf(goal.budget_usd);
