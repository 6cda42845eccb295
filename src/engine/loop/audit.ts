import { closeGoal } from '../../app/goal/close.ts';
import { LoopxError } from '../../core/errors.ts';
import { itemsToTry } from '../../core/goal/audit.ts';
import type { TurnOutcome } from './end-turn.ts';
import { recordUsage } from './limits.ts';
import type { Runner, UnwrittenTurn } from './runner.ts';

/** Whether the acceptance has items that no check covers, which an agent must try. */
export const auditNeedsAgent = ({ session }: Runner) => session.peek((tx) => itemsToTry(session.goal(tx)).length > 0);

/** Runs the final audit, with the findings of its agent if one ran. */
export async function closeByAudit(run: Runner, unwritten: UnwrittenTurn, signal: AbortSignal): Promise<TurnOutcome> {
  const { agent, summary } = unwritten;
  if (agent?.failure && !agent.result) throw new LoopxError(agent.failure.code, agent.failure.message);
  const input = { findings: agent?.result?.findings, summary };
  const closed = await closeGoal(run.session.with({ signal }), input).catch(async (error: unknown) => {
    // An audit that has failed is recorded too, and has ended the turn.
    if (error instanceof LoopxError && error.facts.recorded) await recordUsage(run, unwritten);
    throw error;
  });
  return { ...closed, outcome: 'done', spent: 0, usage: await recordUsage(run, unwritten) };
}
