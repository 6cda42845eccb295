import { actingAgent } from '../../core/agent.ts';
import { decide, unhealthy } from '../../core/decision.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid } from '../../core/errors.ts';
import { selectGoalId } from '../../core/goal/select.ts';
import { quotaOf, setQuota as set } from '../../core/quota.ts';
import type { Session } from '../session/session.ts';

/** The decision for a Goal whose state is invalid. Every other command on such a Goal is refused. */
export function healthDecision(session: Session, tx: Draft) {
  const id = selectGoalId(tx.state, session.identity.goalId, session.options.command);
  const problem = tx.state.problems.find(({ goal }) => goal === id);
  return problem && unhealthy(id, problem);
}

/** Whether the agent should take a turn now. It writes nothing. */
export const shouldRun = (session: Session) =>
  session.read((tx) => {
    const broken = healthDecision(session, tx);
    if (broken) return broken;
    const g = session.goal(tx);
    return decide(tx, g, actingAgent(tx, g));
  });

export const showQuota = (session: Session) => session.read((tx) => ({ quota: quotaOf(session.goal(tx), tx.now) }));

export const setQuota = (session: Session, input: { slots?: number; window?: string }) =>
  session.change(
    'quota set',
    input,
    (tx, g) => {
      if (input.slots === undefined && input.window === undefined)
        throw invalid('invalid_input', 'Give --slots, --window or both.', 'loopx quota set --slots 24 --window 24h');
      set(tx, g, input);
      tx.emit(g, 'quota_set', g.goal.quota);
      return {};
    },
    (tx, g) => ({ quota: quotaOf(g, tx.now) }),
  );
