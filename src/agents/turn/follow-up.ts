/** Puts one more question to a preset that has ended its turn. An ACP agent is asked in its session; see `acp/client.ts`. */

import { sumUsage, type Usage } from '../../core/limits/usage.ts';
import { unique } from '../../core/model.ts';
import { presetOf } from '../catalog.ts';
import { runProgram } from './run-program.ts';
import type { AgentResult, PresetAgent, TurnRequest } from './types.ts';

const LONGEST_ANSWER_MS = 10 * 60_000;

/** A host that cannot continue a conversation starts a new one, which must be told what went before. */
const retold = ({ prompt }: TurnRequest, { summary }: AgentResult, question: string) =>
  `Earlier you were given the task below. What you did is in this work tree.\n\n${prompt}\n\nYour last words were:\n${summary ?? '(none)'}\n\n${question}`;

/** One model call must be possible, or the whole turn's work would count for nothing. */
const costCap = (most: number | undefined, { cost_usd: spent = 0 }: Usage) => most && Math.max(most - spent, most / 10);

/** Gives the result of both runs. If the second one fails, the first stands, with the question unanswered. */
export async function followUpOn(spec: PresetAgent, turn: TurnRequest, first: AgentResult): Promise<AgentResult> {
  const { acp, continuing } = presetOf(spec.preset);
  const mayBeAsked = !acp && first.ok && !first.endsOnLimit && !turn.signal?.aborted;
  const question = mayBeAsked && turn.followUp?.(first.summary ?? '');
  if (!question) return first;
  const conversation = continuing && first.conversation;
  const second = await runProgram(spec, {
    ...turn,
    conversation,
    prompt: conversation ? question : retold(turn, first, question),
    timeoutMs: Math.min(turn.timeoutMs, LONGEST_ANSWER_MS),
    maxCostUsd: costCap(turn.maxCostUsd, first.usage),
    onProgress: ({ line }) => line && turn.onProgress?.({ line }),
  });
  return {
    ...first,
    summary: [first.summary, second.ok && second.summary].filter(Boolean).join('\n') || undefined,
    usage: sumUsage(first.usage, second.usage),
    // A second run that reported nothing leaves it unknown where the host will count on from.
    conversation: second.ok ? second.conversation : undefined,
    denied: unique([...first.denied, ...second.denied]),
    refusedHosts: first.refusedHosts ?? second.refusedHosts,
  };
}
