import { Frontier } from '../frontier.ts';
import { holdPlanning } from '../gate/blocking.ts';
import type { GoalState } from '../model.ts';
import { replanReason } from '../replan.ts';
import { isPlanUnsettled } from '../steering/requests.ts';

/** Whether some agent could take a turn, quota aside. */
export function hasWork(g: GoalState, now: string): boolean {
  const frontier = new Frontier(g, now);
  const agents = g.agents.size ? [...g.agents.values()] : [undefined];
  const mayReplan = !holdPlanning(frontier.gates.ofGoal());
  return (!!replanReason(g) && mayReplan) || (!isPlanUnsettled(g) && agents.some((agent) => frontier.next(agent)));
}
