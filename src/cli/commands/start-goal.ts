import { type StartGoalInput, startGoal } from '../../app/goal/start.ts';
import { decisionText } from '../../render/decision.ts';
import { command, list, toggle } from '../command.ts';
import { GOAL_FLAGS } from '../goal-flags.ts';

export default [
  command({
    name: 'start-goal',
    summary: 'Start or join a Goal as an agent. Goal, host and agent are declared or bound, never guessed',
    example: 'loopx start-goal --goal-id json --objective "Add --format json" --host-surface shell --agent-id builder',
    access: 'write',
    flags: {
      ...GOAL_FLAGS,
      new_peer: toggle('register --agent-id as a further agent'),
      bind_worktree: toggle('remember this identity in the work tree, so that later commands need no flags'),
      capabilities: list('NAME', 'something that this agent can do', { name: 'capability' }),
    },
    run: (session, input: StartGoalInput) => startGoal(session, input),
    text: ({ goal_id, agent_id, host_surface, decision }, paint) =>
      `Agent "${paint.bold(agent_id)}" works on Goal "${paint.bold(goal_id)}" from ${host_surface}.\n${decisionText(decision, paint)}`,
  }),
];
