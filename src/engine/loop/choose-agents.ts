import { hostOf, presetProblem } from '../../agents/catalog.ts';
import { programProblem } from '../../agents/program.ts';
import type { TurnAgent } from '../../agents/turn/run.ts';
import { configuredAgents, otherRoleAgents } from '../../app/config/agents.ts';
import { invalid } from '../../core/errors.ts';
import { withAbsolutePaths } from '../start/agents.ts';
import type { Caller } from './caller.ts';
import type { RunnerAgent } from './options.ts';

/** A function is told of no folder, so it works in the user's own tree like a chat. */
function asTurnAgent(agent: RunnerAgent, cwd: string): TurnAgent {
  if (typeof agent !== 'function')
    return 'argv' in agent ? { ...agent, argv: withAbsolutePaths(agent.argv, cwd) } : agent;
  return {
    driver: ({ prompt, purpose, signal }) =>
      agent({ packet: prompt, env: purpose?.variables as Record<string, string>, signal }),
    livesInChat: true,
  };
}

/** What runs a turn on the agent's own host, once its program is known to be there and new enough. */
async function agentOfHost({ session, goalId, agentId }: Caller): Promise<TurnAgent | undefined> {
  const { identity, repo, launcher, local } = session;
  const joined = await session.peek((tx) => tx.state.goals.get(goalId)?.agents.get(agentId));
  const surface = identity.declared.host_surface ?? joined?.host_surface;
  if (!surface) return undefined;
  const host = hostOf(surface);
  const problem = await programProblem(host, repo.top ?? session.options.cwd, launcher);
  if (problem) throw problem;
  const threadId = identity.declared.thread_id ?? identity.threadIdOf(joined?.thread);
  return host.driver?.({ threadId, local }) ?? (host.preset && { preset: host.preset.name });
}

/** The agent that was given, else those of the config, else that of the host on which the agent joined. */
export async function chooseAgents(caller: Caller): Promise<TurnAgent[]> {
  const { session, options } = caller;
  const { cwd } = session.options;
  const named = options.agent ? [asTurnAgent(options.agent, cwd)] : configuredAgents(session.config);
  const ofRoles = named.some((agent) => 'driver' in agent) ? [] : otherRoleAgents(session.config);
  for (const agent of [...named, ...ofRoles]) {
    const problem = 'preset' in agent && (await presetProblem(agent.preset, cwd, session.launcher));
    if (problem) throw problem;
  }
  if (named.length) return named;
  const ofHost = await agentOfHost(caller);
  if (ofHost) return [ofHost];
  throw invalid(
    'no_agent_command',
    'There is no agent to run. Give its command after --, or add "agent: { with: [PRESET] }" or "agent: { run: COMMAND }" to .loopx/config.yaml.',
    `loopx turn loop --agent-id ${caller.agentId} -- COMMAND`,
  );
}
