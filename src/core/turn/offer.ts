/** Whether the agent of a runner's turn offers its Todo as complete. The checks then decide whether it is. */

import { checksOf } from '../checks.ts';
import { effectsOf, isOwnEffect } from '../condition/effects.ts';
import type { GoalState, Todo } from '../model.ts';

export interface TurnFacts {
  /** What the agent said, in its result file or by `turn finish`. */
  saysDone?: boolean;
  /** The files differ from those that the agent was given. */
  hasChangedFiles: boolean;
  /** A plain command wrote the files of its earlier work again, with the same content. */
  hasRewrittenFiles: boolean;
  /** This turn or an earlier one has left code for the Todo. */
  hasCode: boolean;
  /** All of that code has been undone or lost. */
  isWorkGone?: boolean;
  /** Only a Todo with a check may be completed. */
  strict?: boolean;
}

export function offersAsDone(g: GoalState, todo: Todo, facts: TurnFacts): boolean {
  const checks = checksOf(g, todo);
  if (facts.strict && checks.length === 0) return false;
  if (facts.saysDone !== undefined) return facts.saysDone;
  if (facts.isWorkGone) return false;
  if (facts.hasChangedFiles && facts.hasCode) return true;
  // A script that was stopped just before its end does the same again, and has then finished.
  if (todo.unfinished) return todo.unfinished === 'cut_short' && facts.hasRewrittenFiles;
  if (facts.hasCode) return true;
  // Checks that pass on untouched code show nothing, unless one failed before or an effect is to be read back.
  const hasFailedBefore = todo.evidence.some(
    ({ check, result }) => result === 'failed' && checks.includes(check ?? ''),
  );
  return hasFailedBefore || effectsOf(g, todo).some(isOwnEffect);
}
