import type { DrivenAgent } from '../drivers/driver.ts';
import { converse } from './continue.ts';
import { runDriver } from './run-driver.ts';
import type { AgentResult, AgentSpec, TurnRequest } from './types.ts';

/** What can take a turn: a program that is started for it, or a host that is reached through a driver. */
export type TurnAgent = AgentSpec | DrivenAgent;

/** Runs one turn of any agent to its end, and leaves no process of it behind. A failure is a result, not an error. */
export async function runAgentTurn(agent: TurnAgent, turn: TurnRequest): Promise<AgentResult> {
  return 'driver' in agent ? runDriver(agent.driver, turn) : converse(agent, turn);
}
