import { deliveryOf } from '../core/delivery.ts';
import { isCurrent } from '../core/evidence.ts';
import { isAudited } from '../core/goal/verdict.ts';
import type { Code, Evidence, GoalState } from '../core/model.ts';

/** The code that a Goal offers, wherever it is read from. Nothing, where that is whatever the reader's work tree holds. */
export function codeOnOffer(g: GoalState): Partial<Code> | undefined {
  const { tip, change } = g.progress;
  if (tip) return { commit: tip, tree: change?.commit === tip ? change.tree : undefined };
  const isShared = deliveryOf(g.goal) !== 'work_tree';
  return isShared && isAudited(g) && change ? { commit: change.commit, tree: change.tree } : undefined;
}

/** Whether evidence saw the code on offer or, for a Todo that has not landed, that Todo's own. */
export function freshnessIn(g: GoalState, workTree: Code | undefined): (record: Evidence) => boolean | undefined {
  const offered = codeOnOffer(g);
  return (record) => {
    const code = (g.goal.into && g.todos.get(record.todo ?? '')?.code) || offered || workTree;
    return isCurrent(g, code?.tree ? record : { ...record, tree: undefined }, code);
  };
}
