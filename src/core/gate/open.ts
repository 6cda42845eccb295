import { findAgent } from '../agent.ts';
import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { typedId } from '../ids.ts';
import { type Gate, type GatePlan, type GoalState, given, lastOrder, same, unique } from '../model.ts';
import { requirePerson } from '../people.ts';
import { required } from '../text.ts';
import { currentTodo, findTodo, liveTodo, newRecordId } from '../todo/find.ts';
import { notePlanChange } from '../turn/open.ts';
import { parseAuthority } from './authority.ts';

export function requireOpen(gate: Gate) {
  if (gate.status === 'open') return;
  const how = gate.answer
    ? `${gate.answer.by} answered Gate "${gate.id}" with "${gate.answer.choice}" already`
    : `Gate "${gate.id}" was withdrawn`;
  throw refused(
    `gate_${gate.status}`,
    `${how}.`,
    `loopx gate show ${gate.id}`,
    gate.answer ? `loopx gate answer ${gate.id} CHOICE --replace` : 'loopx gate open "QUESTION" --blocks TODO',
  );
}

/** Stores a Gate with the defaults filled in. */
export function putGate(tx: Draft, g: GoalState, fields: Pick<Gate, 'id' | 'question'> & Partial<Gate>): Gate {
  const gate: Gate = {
    status: 'open',
    kind: 'user_gate',
    options: [],
    authority: ['maintainer'],
    blocks: [],
    delivery: { status: 'undelivered' },
    order: lastOrder(g.gates) + 1,
    opened_by: tx.actor.id,
    opened_at: tx.now,
    ...fields,
  };
  g.gates.set(gate.id, gate);
  tx.emit(g, 'gate_opened', { gate: gate.id, question: gate.question });
  return gate;
}

export function openGate(tx: Draft, g: GoalState, input: GatePlan): Gate {
  const id = newRecordId(tx, g, 'gate', input.id);
  const gate = putGate(tx, g, {
    ...planFields(tx, g, input, []),
    id,
    question: required(input.question, 'The question'),
  });
  requireTarget(gate);
  const turn = notePlanChange(tx, g);
  if (turn && gate.blocks_goal && gate.kind === 'user_gate') turn.asked = true;
  return gate;
}

/** Changes an open Gate. Anyone may make it block more; every other change is a person's. Returns whether anything changed. */
export function editGate(tx: Draft, g: GoalState, gate: Gate, input: GatePlan): boolean {
  const next = { ...gate, ...planFields(tx, g, input, gate.blocks) };
  // Finished Todos stay in `blocks` whatever the input says, so that applying an old plan again changes nothing.
  const kept = gate.blocks.filter((id) => next.blocks.includes(id) || !g.todos.has(id));
  next.blocks = unique([...kept, ...next.blocks]);
  if (same(next, gate)) return false;
  const meaning = ({ question, options, authority, kind }: Gate) => [question, options, authority, kind];
  const keeps = (key: 'scope' | 'blocks_lane' | 'blocks_goal') => !gate[key] || gate[key] === next[key];
  const onlyWider =
    kept.length === gate.blocks.length && keeps('scope') && keeps('blocks_lane') && keeps('blocks_goal');
  if (!onlyWider || !same(meaning(next), meaning(gate))) requirePerson(tx, `narrow or reword Gate "${gate.id}"`);
  if (!same(meaning(next), meaning(gate))) next.delivery = { status: 'undelivered' };
  requireTarget(Object.assign(gate, next));
  notePlanChange(tx, g);
  return true;
}

export function withdrawGate(tx: Draft, g: GoalState, gate: Gate) {
  gate.status = 'withdrawn';
  gate.withdrawn_at = tx.now;
  tx.emit(g, 'gate_withdrawn', { gate: gate.id, question: gate.question });
}

function planFields(tx: Draft, g: GoalState, input: GatePlan, blocked: string[]): Partial<Gate> {
  const target = (typed: string) => {
    const { id } = currentTodo(tx, g, findTodo(tx, g, typed));
    return blocked.includes(id) ? id : liveTodo(tx, g, id).id;
  };
  const options = input.options?.map((option) => required(option, 'An option'));
  const spellings = ['reject', ...(options ?? []).map(typedId)];
  if (unique(spellings).length < spellings.length) {
    throw invalid(
      'invalid_input',
      'Options must differ by more than letter case, and "reject" is always offered without being listed.',
    );
  }
  return given({
    question: input.question === undefined ? undefined : required(input.question, 'The question'),
    kind: input.kind,
    options,
    scope: input.scope?.trim() || undefined,
    authority: input.authority?.length ? unique(input.authority.map(parseAuthority)) : undefined,
    blocks: input.blocks && unique(input.blocks.map(target)),
    blocks_lane: input.blocks_lane && findAgent(g, input.blocks_lane).id,
    blocks_goal: input.blocks_goal,
    pr: input.pr,
  });
}

function requireTarget(gate: Gate) {
  if (
    gate.kind !== 'user_gate' ||
    gate.origin ||
    gate.blocks.length ||
    gate.scope ||
    gate.blocks_lane ||
    gate.blocks_goal
  )
    return;
  throw invalid(
    'gate_blocks_nothing',
    'A user_gate must block something: Todos (--blocks), a scope (--scope), an agent (--blocks-lane) or the Goal (--blocks-goal).',
    'loopx gate open "QUESTION" --blocks TODO',
    'loopx gate open "QUESTION" --kind user_action',
  );
}
