import type { Turn } from '../../core/model.ts';

/** What an agent and the steps around it are told. With these, their own `loopx` commands act as the agent. */
export const turnEnv = (goalId: string, agentId: string, turn: Turn, kind: string = turn.kind) => ({
  LOOPX_GOAL_ID: goalId,
  LOOPX_AGENT_ID: agentId,
  LOOPX_TURN_ID: turn.id,
  LOOPX_TURN_KIND: kind,
  LOOPX_TODO_ID: turn.todo ?? '',
});
