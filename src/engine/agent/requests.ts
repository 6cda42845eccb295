import { readPlan } from '../../app/goal/goal.ts';
import type { Session } from '../../app/session/session.ts';
import type { ResultRequests } from '../../core/turn/result.ts';
import { planIn } from '../../core/turn/result.ts';
import type { LeftByAgent } from './turn-files.ts';

/** The plan and the question in an agent's result. Throws if the result or its plan is not valid. */
export async function requestsOf(
  session: Session,
  { result = {}, resultError }: Pick<LeftByAgent, 'result' | 'resultError'>,
): Promise<ResultRequests> {
  if (resultError) throw resultError;
  const typed = planIn(result);
  const plan = typed && (await readPlan(session, { plan: typed })).value;
  return { ...result, plan };
}
