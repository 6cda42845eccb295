import type { DrivenAgent } from '../drivers/driver.ts';
import { followUpOn } from './follow-up.ts';
import { runDriver } from './run-driver.ts';
import { runProgram } from './run-program.ts';
import type { AgentResult, AgentSpec, TurnRequest } from './types.ts';

/** What can take a turn: a program that is started for it, or a host that is reached through a driver. */
export type TurnAgent = AgentSpec | DrivenAgent;

/** Runs one turn of any agent to its end, and leaves no process of it behind. A failure is a result, not an error. */
export async function runAgentTurn(agent: TurnAgent, turn: TurnRequest): Promise<AgentResult> {
  if ('driver' in agent) return runDriver(agent.driver, turn);
  const result = await runProgram(agent, turn);
  return 'preset' in agent ? followUpOn(agent, turn, result) : result;
}
