/** A named agent may be started for one turn alone. If the end of that cannot be written, no agent is paid twice. */

import type { AgentOutcome } from '../agent/run-agent.ts';
import type { JobTurn } from './job-turn.ts';

export function keepUnwritten({ served, turn: { kind, todo } }: JobTurn, outcome: AgentOutcome | undefined) {
  if (outcome && !outcome.resultError && outcome.stopped !== 'abort' && !outcome.stoppedByPerson)
    served.run.named?.remember({ unwritten: { kind, todo, outcome } });
}

/** What the agent did in the last turn, if that was on the same work and could not be written. */
export function unwrittenOutcome({ served, turn }: JobTurn): AgentOutcome | undefined {
  const { kind, todo, outcome } = served.run.named?.memory.unwritten ?? {};
  return kind === turn.kind && todo === turn.todo ? outcome : undefined;
}
