/** Has an agent go on in the conversation of an earlier turn, or start a new one where that fails. */

import { sumUsage } from '../../core/limits/usage.ts';
import { presetOf, presetRunBy } from '../catalog.ts';
import type { Preset } from '../preset.ts';
import { continuedPrompt } from './continued-prompt.ts';
import { followUpOn } from './follow-up.ts';
import { agentPurpose } from './purpose.ts';
import { runProgram } from './run-program.ts';
import type { AgentResult, AgentSpec, Conversation, TurnRequest } from './types.ts';

const LONGEST_MOVE_MS = 120_000;

const speaksAcp = (spec: AgentSpec) => 'acp' in spec || ('preset' in spec && !!presetOf(spec.preset).acp);

/** Runs the host's own commands that move a conversation, with the variables and the walls that its turn will have. */
async function hasMoved(host: Preset, turn: TurnRequest, { id }: Conversation): Promise<boolean> {
  const { launcher, cwd, log, signal } = turn;
  if (!host.moving) return false;
  const launch = { ...agentPurpose(turn, { variables: { PWD: cwd } }), hosts: [host.needs], isModelKnown: true };
  return (await launcher.run({ ...launch, run: host.moving(id, cwd), cwd, log, signal, timeoutMs: LONGEST_MOVE_MS }))
    .ok;
}

/**
 * The conversation, if the agent can continue it in the turn's folder. The folder of its last turn may be another
 * job's by now, so a host that would go back there starts anew. An ACP agent says what it can do only once it runs.
 */
async function usable(spec: AgentSpec, turn: TurnRequest, earlier: Conversation): Promise<Conversation | undefined> {
  const host = 'preset' in spec ? presetOf(spec.preset) : 'acp' in spec ? presetRunBy(spec.acp) : undefined;
  if (!speaksAcp(spec) && !host?.continuing) return undefined;
  if (earlier.cwd === turn.cwd || host?.continuesInOtherFolder) return earlier;
  if (host && (await hasMoved(host, turn, earlier))) return { ...earlier, isMoved: true };
  return speaksAcp(spec) ? earlier : undefined;
}

/** The conversation may be gone, damaged or too long. Hosts say that in many ways, but none has used a tool by then. */
const hasFailedAtOnce = ({ ok, limit, stopped, unstarted, reachedMaxCost, hasUsedTools }: AgentResult) =>
  !ok && !limit && !unstarted && !reachedMaxCost && !hasUsedTools && (!stopped || stopped === 'stall');

async function continueOrStart(spec: AgentSpec, { conversation: earlier, ...cold }: TurnRequest): Promise<AgentResult> {
  const conversation = earlier && (await usable(spec, cold, earlier));
  if (!conversation) return runProgram(spec, cold);
  const prompt = speaksAcp(spec) ? cold.prompt : continuedPrompt(cold, conversation);
  const continued = await runProgram(spec, { ...cold, conversation, prompt });
  if (!hasFailedAtOnce(continued) || cold.signal?.aborted) return continued;
  const fresh = await runProgram(spec, cold);
  return { ...fresh, usage: sumUsage(continued.usage, fresh.usage) };
}

/** All runs of an agent's program in one turn. */
export async function converse(spec: AgentSpec, turn: TurnRequest): Promise<AgentResult> {
  const result = await continueOrStart(spec, turn);
  return 'preset' in spec ? followUpOn(spec, turn, result) : result;
}
