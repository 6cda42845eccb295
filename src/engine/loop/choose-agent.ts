/** Which agent takes the next turn. */

import { presetProblem } from '../../agents/catalog.ts';
import { invalid } from '../../core/errors.ts';
import { activeLimits } from '../../core/limits/usage-limit.ts';
import { configuredAgents } from '../agent/run-agent.ts';
import type { RunnerAgent } from './options.ts';
import type { Runner } from './runner.ts';

export const presetNameOf = (agent: RunnerAgent) => ('preset' in agent ? agent.preset : undefined);

async function agentOfHost({ session, goalId, agentId }: Runner): Promise<RunnerAgent | undefined> {
  const surface =
    session.identity.declared.host_surface ??
    (await session.peek((tx) => tx.state.goals.get(goalId)?.agents.get(agentId)?.host_surface));
  return surface ? (await import('./host-agent.ts')).hostAgent(session, surface) : undefined;
}

async function findAgents(run: Runner): Promise<RunnerAgent[]> {
  const { cwd } = run.session.options;
  const named = run.options.agent ? [run.options.agent] : configuredAgents(run.config);
  for (const preset of named.flatMap((agent) => presetNameOf(agent) ?? [])) {
    const problem = await presetProblem(preset, cwd, run.session.launcher);
    if (problem) throw problem;
  }
  if (named.length) return named;
  const ofHost = await agentOfHost(run);
  if (ofHost) return [ofHost];
  throw invalid(
    'no_agent_command',
    'There is no agent to run. Give its command after --, or add "agent: { with: [PRESET] }" or "agent: { run: COMMAND }" to .loopx/config.yaml.',
    `loopx turn loop --agent-id ${run.agentId} -- COMMAND`,
  );
}

/** The first agent that is not at its usage limit. Only the config's `agent.with` can name more than one. */
export async function chooseAgent(run: Runner): Promise<RunnerAgent> {
  if (run.agents.length === 0) run.agents = await findAgents(run);
  const { agents, session } = run;
  const usable =
    agents.length > 1 &&
    (await session.peek((tx) =>
      agents.find((agent) => activeLimits(session.goal(tx), tx.now, presetNameOf(agent)).length === 0),
    ));
  return usable || (agents[0] as RunnerAgent);
}
