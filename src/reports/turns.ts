import type { GoalState, Receipt, Turn } from '../core/model.ts';
import { reached } from '../core/time.ts';
import type { TurnEnd } from '../core/turn/finish.ts';
import { openTurn } from '../core/turn/open.ts';
import { commandFacts } from './command-facts.ts';
import { startsTurn } from './timeline.ts';

export interface PastTurn extends Partial<Pick<TurnEnd, 'outcome' | 'failure' | 'todo'>> {
  id: string;
  agent: string;
  kind: Turn['kind'];
  started_at: string;
  /** Unset while it is open, and if it never ended. */
  ended_at?: string;
  isOpen?: boolean;
  /** Its agent opened a Gate in it. */
  hasAsked?: boolean;
}

/** Oldest first, as are the Goal's own `receipts`. */
export function turnsOf(g: GoalState, receipts: Receipt[], now: string): PastTurn[] {
  const turns = new Map<string, PastTurn>();
  const latest = new Map<string, PastTurn>();
  for (const receipt of receipts) {
    const { actor, at, result = {}, turn_kind: kind = 'todo', todos } = receipt;
    const [id, turn] = [String(result.turn), latest.get(actor.id)];
    if (startsTurn(receipt) && !turns.has(id)) {
      const started = { id, agent: actor.id, kind, todo: kind === 'todo' ? todos[0] : undefined, started_at: at };
      turns.set(id, started);
      latest.set(actor.id, started);
    } else if (turn && !turn.ended_at && commandFacts(receipt).ends === 'turn') {
      const { outcome, failure, todo = turn.todo } = result as Partial<TurnEnd>;
      Object.assign(turn, { ended_at: at, outcome, failure, todo });
    }
  }
  for (const agent of g.agents.values()) {
    const open = openTurn(agent, now);
    const turn = open && turns.get(open.id);
    if (turn) Object.assign(turn, { isOpen: true, todo: open.todo });
  }
  const all = [...turns.values()];
  for (const { opened_by, opened_at = '' } of g.gates.values()) {
    // An agent's next turn may start at the very moment at which it asked, so the first that fits is the one.
    const turn = all.find(
      ({ agent, started_at, ended_at }) =>
        agent === opened_by && ended_at && reached(started_at, opened_at) && reached(opened_at, ended_at),
    );
    if (turn) turn.hasAsked = true;
  }
  return all;
}
