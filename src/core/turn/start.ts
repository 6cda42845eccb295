import { requireAgent } from '../agent.ts';
import { type Decision, decide, resumableTurn } from '../decision.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { noteWhoWorks } from '../limits/unattended.ts';
import { chargeLostTurn, shareOfBudget } from '../limits/usage.ts';
import type { GoalState, Turn } from '../model.ts';
import { requestedReplan } from '../replan.ts';
import { requestsToPlan } from '../steering/requests.ts';
import { moveClaim } from '../todo/claim.ts';
import { leaseEnd } from '../todo/lease.ts';
import { addNote } from '../todo/note.ts';
import { fence, openTurn } from './open.ts';

export interface StartInput {
  /** The id for a new turn. */
  id: string;
  /** The ids of turns that began in this work tree. */
  known: string[];
  resume?: boolean;
  lease?: string;
  runner?: boolean;
  /** How many more turns may start beside this one, for sharing the budget. All idle agents, unless set. */
  peers?: number;
}

/** Decides and claims. In the work tree that holds the agent's open turn it changes nothing. */
export function startTurn(tx: Draft, g: GoalState, input: StartInput): { decision: Decision; turn?: Turn } {
  const agent = requireAgent(tx, g);
  const expires_at = leaseEnd(tx, input.lease);
  const decision = decide(tx, g, agent);
  if (!decision.should_run) return { decision };
  const open = resumableTurn(g, agent, tx.now);
  if (open && input.known.includes(open.id)) {
    // An agent in a chat now gets the packet again, with the new words of its Todo.
    if (open.outdated && !input.runner) {
      open.outdated = undefined;
      tx.emit(g, 'turn_renewed', { turn: open.id });
    }
    return { decision, turn: open };
  }
  if (open && !input.resume) {
    throw refused(
      'turn_open',
      `Agent "${agent.id}" has the open turn "${open.id}", begun in another work tree at ${open.started_at}. Its lease ends at ${open.expires_at}.`,
      `loopx turn start --resume --goal-id ${g.goal.id} --agent-id ${agent.id}`,
    );
  }
  const todo = decision.todo && g.todos.get(decision.todo.id);
  const kind = todo ? 'todo' : decision.mode === 'terminal_audit' ? 'audit' : 'replan';
  const from = todo?.claim?.agent_id;
  if (todo?.claim && from === agent.id && !agent.turn) todo.claim.expires_at = expires_at;
  else if (todo)
    moveClaim(tx, g, todo, agent, `"${agent.id}" ${from ? 'took over' : 'claimed'} "${todo.id}"`, input.lease);
  if (todo && from && from !== agent.id) addNote(tx, g, todo, `Taken over from ${from}: its lease had ended.`);
  for (const other of g.agents.values()) {
    if (!todo && other.turn?.kind === kind) fence(other.turn, `"${agent.id}" took over the ${kind}`);
  }
  if (agent.turn) chargeLostTurn(tx, g, agent.turn);
  noteWhoWorks(g, { isRunner: !!input.runner });
  const peers =
    input.peers ?? [...g.agents.values()].filter((other) => other !== agent && !openTurn(other, tx.now)).length;
  agent.turn = {
    id: input.id,
    kind,
    state: 'open',
    todo: todo?.id,
    epoch: todo?.epoch,
    started_at: tx.now,
    expires_at,
    runner: input.runner,
    reserved_usd: shareOfBudget(g, agent, tx.now, peers),
  };
  if (kind === 'replan') {
    const requests = requestsToPlan(g).map(({ id }) => id);
    Object.assign(agent.turn, { reason: requestedReplan(g), requests: requests.length ? requests : undefined });
  }
  tx.emit(g, 'turn_started', {
    agent: agent.id,
    work: kind,
    todo: todo?.id,
    takenFrom: from === agent.id ? undefined : from,
  });
  return { decision, turn: agent.turn };
}
