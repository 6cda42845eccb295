import { findAgent, requireAgent } from '../agent.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { Frontier } from '../frontier.ts';
import { requireActive } from '../goal/select.ts';
import type { Agent, GoalState, Todo } from '../model.ts';
import { required } from '../text.ts';
import { fenceTurns } from '../turn/open.ts';
import { leaseEnd, liveClaim } from './lease.ts';
import { addNote } from './note.ts';

/** The one place where a claim changes hands. The epoch rises, so the last holder can no longer write back. */
export function moveClaim(tx: Draft, g: GoalState, todo: Todo, to: Agent | undefined, why: string, lease?: string) {
  todo.epoch = (todo.epoch ?? 0) + 1;
  todo.claim = to && { agent_id: to.id, epoch: todo.epoch, expires_at: leaseEnd(tx, lease), since: tx.now };
  todo.last_agent = undefined;
  fenceTurns(g, todo, why);
}

function heldError(tx: Draft, todo: Todo) {
  const live = liveClaim(todo, tx.now);
  return refused(
    'claim_held',
    `Todo "${todo.id}" is held by "${todo.claim?.agent_id}"${live ? ' until' : ', whose lease ended at'} ${todo.claim?.expires_at}.`,
    'loopx todo list --state ready',
    `loopx todo takeover ${todo.id} --reason "WHY"${live ? ' --force' : ''}`,
  );
}

/** Refuses an agent that acts on a Todo which another agent has claimed, even if that lease has ended. A person may. */
export function requireNoOtherHolder(tx: Draft, todo: Todo) {
  if (tx.actor.kind === 'agent' && todo.claim && todo.claim.agent_id !== tx.actor.id) throw heldError(tx, todo);
}

function requireClaim(tx: Draft, todo: Todo) {
  requireNoOtherHolder(tx, todo);
  if (todo.claim) return todo.claim;
  throw refused(
    'not_claimed',
    `Nobody holds Todo "${todo.id}".`,
    `loopx todo show ${todo.id}`,
    `loopx todo claim ${todo.id}`,
  );
}

export function claimTodo(tx: Draft, g: GoalState, todo: Todo, lease?: string) {
  const agent = requireAgent(tx, g);
  requireActive(g);
  if (todo.claim) return renewClaim(tx, g, todo, lease);
  new Frontier(g, tx.now).requireRunnable(todo, agent);
  moveClaim(tx, g, todo, agent, `"${agent.id}" claimed "${todo.id}"`, lease);
  tx.emit(g, 'todo_claimed', { todo: todo.id, agent: agent.id });
}

export function renewClaim(tx: Draft, g: GoalState, todo: Todo, lease?: string) {
  const claim = requireClaim(tx, todo);
  const holder = findAgent(g, claim.agent_id);
  // Since the lease ended, another agent may have started on the same files.
  if (!liveClaim(todo, tx.now)) new Frontier(g, tx.now).requireRunnable(todo, holder);
  claim.expires_at = leaseEnd(tx, lease);
  if (holder.turn?.todo === todo.id && holder.turn.state !== 'lapsed') holder.turn.expires_at = claim.expires_at;
  tx.emit(g, 'claim_renewed', { todo: todo.id });
}

export function releaseClaim(tx: Draft, g: GoalState, todo: Todo, note?: string) {
  requireClaim(tx, todo);
  moveClaim(tx, g, todo, undefined, `"${tx.actor.id}" released "${todo.id}"`);
  if (note) addNote(tx, g, todo, note);
  tx.emit(g, 'claim_released', { todo: todo.id });
}

export function handOff(tx: Draft, g: GoalState, todo: Todo, input: { to: string; note: string; lease?: string }) {
  if (tx.actor.kind === 'agent') requireClaim(tx, todo);
  const to = findAgent(g, input.to);
  todo.claim = undefined;
  new Frontier(g, tx.now).requireRunnable(todo, to);
  moveClaim(tx, g, todo, to, `"${todo.id}" was handed to "${to.id}"`, input.lease);
  addNote(tx, g, todo, `Handed to ${to.id}: ${required(input.note, 'The note')}`);
  tx.emit(g, 'claim_handed_over', { todo: todo.id, to: to.id });
}

export function takeOver(
  tx: Draft,
  g: GoalState,
  todo: Todo,
  input: { reason: string; force?: boolean; lease?: string },
) {
  const agent = requireAgent(tx, g);
  requireActive(g);
  const from = todo.claim?.agent_id;
  if (from !== agent.id && liveClaim(todo, tx.now) && !input.force) throw heldError(tx, todo);
  todo.claim = undefined;
  new Frontier(g, tx.now).requireRunnable(todo, agent);
  moveClaim(tx, g, todo, agent, `"${agent.id}" took "${todo.id}" over`, input.lease);
  addNote(tx, g, todo, `Taken over from ${from ?? 'nobody'}: ${required(input.reason, 'The reason')}`);
  tx.emit(g, 'claim_taken_over', { todo: todo.id, from });
}

/** Ends the claim on each Todo that is blocked or deferred. The epoch stays, so its agent can still end the turn. */
export function parkWaitingWork(g: GoalState, now: string) {
  const frontier = new Frontier(g, now);
  for (const todo of g.todos.values()) {
    if (!todo.claim || !frontier.blockFor(todo, todo.claim.agent_id)) continue;
    todo.last_agent = todo.claim.agent_id;
    todo.claim = undefined;
  }
}
