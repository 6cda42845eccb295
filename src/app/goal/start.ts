import { findAgent } from '../../core/agent.ts';
import { decide } from '../../core/decision.ts';
import { Draft, NO_HISTORY } from '../../core/draft.ts';
import { LoopxError } from '../../core/errors.ts';
import { healthyGoal } from '../../core/goal/select.ts';
import { startGoal as joinGoal, type StartRequest } from '../../core/goal/start.ts';
import { assemble } from '../../core/layout.ts';
import type { GoalPlan } from '../../core/model.ts';
import { listed, shellWord } from '../../core/text.ts';
import { boundAgentIn } from '../session/identity.ts';
import type { Session } from '../session/session.ts';

export interface StartGoalInput extends Omit<GoalPlan, 'id'> {
  new_peer?: boolean;
  /** Remember the identity in this work tree, so that later commands need no flags. */
  bind_worktree?: boolean;
  capabilities?: string[];
}

/**
 * The call as a command line without its identity flags, so that a refusal can list the exact command for each choice.
 */
function commandFor(session: Session, input: StartGoalInput): string {
  const flag = (name: string, values: (string | undefined)[] = []) =>
    values.flatMap((value) => (value === undefined ? [] : ` --${name} ${shellWord(value)}`)).join('');
  return [
    'loopx start-goal',
    flag('objective', [input.objective]),
    flag(
      'acceptance',
      input.acceptance?.map((item) => (typeof item === 'string' ? item : item.text)),
    ),
    flag('stop-condition', [input.stop_condition]),
    flag('check', input.checks),
    flag('done-when', [input.done_when]),
    flag('capability', input.capabilities),
    flag('thread-id', [session.options.thread_id]),
    input.bind_worktree ? ' --bind-worktree' : '',
  ].join('');
}

/** A person may have one host set an agent up for another, so a contradiction is named and not refused. */
function contradiction({ identity: { declared, surfaces, markedBy } }: Session): string[] {
  if (!declared.host_surface || surfaces.includes(declared.host_surface)) return [];
  const flags = surfaces.map((id) => `--host-surface ${id}`).join(' or ');
  return [
    `The host surface ${declared.host_surface} was declared, but ${listed(markedBy)} runs this command. If the agent works here, repeat it with ${flags}.`,
  ];
}

/** Starts or joins a Goal as an agent. In a repository with no state, a complete request creates that too. */
export async function startGoal(session: Session, input: StartGoalInput = {}) {
  const { identity } = session;
  const { new_peer, bind_worktree, capabilities, ...goal } = input;
  const { goal_id, agent_id } = identity.declared;
  const resident = agent_id === undefined && !new_peer && !identity.thread ? identity.workTreeBinding : undefined;
  const request: StartRequest = {
    goal: { ...goal, id: goal_id },
    agent_id,
    new_peer,
    capabilities,
    host_surface: identity.surface ?? resident?.host_surface,
    surfaces: identity.surfaces,
    thread: identity.thread,
    boundAgent: (id) => boundAgentIn(identity.threadBinding ?? resident, id),
    command: commandFor(session, input),
  };
  const write = (on: Session) =>
    on.write(
      'start-goal',
      [input, request.host_surface, request.thread],
      (tx) => {
        const { g, agent } = joinGoal(tx, request);
        tx.warnings.push(...contradiction(session));
        return { goal_id: g.goal.id, agent_id: agent.id };
      },
      (tx, ids) => {
        const g = healthyGoal(tx.state, ids.goal_id);
        const agent = findAgent(g, ids.agent_id);
        return { ...ids, host_surface: agent.host_surface, goal: g.goal, agent, decision: decide(tx, g, agent) };
      },
    );
  const started = await write(session).catch(async (error: unknown) => {
    if (!(error instanceof LoopxError && error.code === 'not_initialized' && input.objective)) throw error;
    // The request is tried on an empty state first, so that one which would be refused creates no state branch.
    joinGoal(new Draft(assemble(new Map(), []), undefined, NO_HISTORY, session.context()), request);
    await (await import('../state/init.ts')).init(session.with({ op_id: undefined }));
    return write(await session.reopen());
  });
  identity.bind(started.goal_id, started.agent_id, started.host_surface as string, { workTree: bind_worktree });
  return started;
}
