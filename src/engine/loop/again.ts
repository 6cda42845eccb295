/** The command that carries on after `turn run-once` or `turn loop`. */

import { nameOfPreset } from '../../agents/choice.ts';
import type { Decision } from '../../core/decision.ts';
import { shellWord } from '../../core/text.ts';
import type { Caller } from './caller.ts';
import type { RunnerAgent } from './options.ts';

type Verb = 'run-once' | 'loop';

function wordsFor(agent: RunnerAgent | undefined): string[] {
  if (!agent) return [];
  if ('argv' in agent) return ['--', ...agent.argv];
  if ('acp' in agent && Array.isArray(agent.acp)) return ['--acp', '--', ...agent.acp];
  return 'preset' in agent ? ['--with', nameOfPreset(agent)] : [];
}

export const sameCommand = (verb: Verb, { goalId, agentId, options }: Caller) =>
  [`loopx turn ${verb} --goal-id ${goalId} --agent-id ${agentId}`, ...wordsFor(options.agent).map(shellWord)].join(' ');

/** The rules name `turn start`, which would open a turn and start no agent. */
export function carryingOn<T extends Pick<Decision, 'next_actor'>>(verb: Verb, caller: Caller, decision: T): T {
  const { next_actor } = decision;
  const isOwnStart = next_actor.who === caller.agentId && next_actor.action.startsWith('loopx turn start ');
  return isOwnStart ? { ...decision, next_actor: { ...next_actor, action: sameCommand(verb, caller) } } : decision;
}
