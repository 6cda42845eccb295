import { pendingEffects } from '../condition/effects.ts';
import type { Draft } from '../draft.ts';
import { ask } from '../gate/ask.ts';
import { isGoalPull } from '../landing/standing.ts';
import { type GoalState, type Pull, type Repair, type Todo, unique } from '../model.ts';
import { redacted } from '../secrets.ts';
import { clip, oneLine } from '../text.ts';
import { createTodo } from '../todo/edit.ts';
import { idTaken } from '../todo/find.ts';
import { liveClaim } from '../todo/lease.ts';
import { retire, supersedeTodo } from '../todo/retire.ts';
import { unlink } from './link.ts';
import { linkedTodos } from './standing.ts';

/** Something wrong with a PR. `key` tells one occurrence from the next: a commit, a review or a comment. */
export interface Fault {
  kind: Repair['kind'];
  key: string;
  title: string;
  body: string;
}

const ATTEMPTS = 3;

const attempts = (pull: Pull, kind: Repair['kind']) => (pull.repairs ?? []).filter((each) => each.kind === kind);

export const liveRepairs = (g: GoalState, pull: Pull, kind: Repair['kind']) =>
  attempts(pull, kind).flatMap(({ todo }) => g.todos.get(todo) ?? []);

/** Opens one repair for a fault, however often it is seen. While that repair is open, newer news updates it. */
export function openRepair(tx: Draft, g: GoalState, pull: Pull, fault: Fault): Todo | undefined {
  const { kind, key } = fault;
  const words = { title: oneLine(redacted(fault.title), 200), body: clip(redacted(fault.body), 8000) };
  const lasting = kind === 'ci' || kind === 'conflict';
  const earlier = attempts(pull, kind).findLast((each) => lasting || each.key === key);
  const previous = g.todos.get(earlier?.todo ?? '');
  if (earlier && previous?.repair && previous.status !== 'in_review') {
    if (previous.body !== words.body) tx.emit(g, 'repair_updated', { todo: previous.id, title: words.title });
    earlier.key = key;
    return Object.assign(previous, words, { repair: { ...previous.repair, key } });
  }
  if (earlier?.key === key) return undefined;

  const failed = attempts(pull, kind).length;
  const todo = Object.assign(addRepair(tx, g, pull, words.title), words, {
    repair: { pr: Number(pull.id), kind, key },
  });
  if (previous) supersedeTodo(tx, g, previous, todo);
  pull.repairs = [...(pull.repairs ?? []), { kind, key, todo: todo.id }];
  if (kind === 'ci' && failed > 0 && failed % ATTEMPTS === 0) {
    const question = `CI still fails on PR #${pull.id} after ${failed} repairs. Approve to try again, with advice as a note, or reject to have it replanned.`;
    ask(tx, g, { question, blocks: [todo.id], pr: Number(pull.id), origin: { kind: 'repairs', key: todo.id } });
  }
  return todo;
}

/** A repair keeps the checks and write scope of the work that it mends, so that it is no way around them. */
function addRepair(tx: Draft, g: GoalState, pull: Pull, title: string): Todo {
  let count = 1;
  while (idTaken(tx, g, `repair-${pull.id}-${count}`)) count++;
  const mended = linkedTodos(tx, g, pull);
  const todo = createTodo(tx, g, { id: `repair-${pull.id}-${count}`, title });
  Object.assign(todo, {
    priority: 0,
    quoted: true,
    labels: ['repair'],
    checks: unique(mended.flatMap(({ checks }) => checks)),
  });
  if (mended.length && mended.every(({ write_scope }) => write_scope.length))
    todo.write_scope = unique(mended.flatMap(({ write_scope }) => write_scope));
  if (pull.state === 'merged') {
    // It needs a PR of its own. As dependencies, the merged Todos bring their notes and their commit into its packet.
    todo.depends_on = mended
      .filter((each) => each.status !== 'dropped' && !pendingEffects(g, each).length)
      .map(({ id }) => id);
  } else if (!isGoalPull(g, pull)) {
    Object.assign(todo, { pr: Number(pull.id), branch: pull.branch });
    pull.todos.push(todo.id);
  }
  tx.emit(g, 'todo_added', { todo: todo.id, text: title });
  return todo;
}

/** Ends a repair whose fault is gone. One that an agent is working on is left for that agent to finish. */
export function closeRepair(tx: Draft, g: GoalState, todo: Todo, status: 'done' | 'dropped', why: string) {
  if (liveClaim(todo, tx.now)) return;
  todo.summary ??= why;
  if (status === 'dropped') unlink(g, todo);
  tx.emit(g, status === 'done' ? 'todo_completed' : 'todo_dropped', { todo: todo.id, text: why });
  retire(tx, g, todo, status);
}

/** Closes the repairs of a lasting fault that has healed, and starts their count again. */
export function heal(tx: Draft, g: GoalState, pull: Pull, kind: 'ci' | 'conflict', why: string) {
  for (const todo of liveRepairs(g, pull, kind)) closeRepair(tx, g, todo, 'done', why);
  const kept = pull.repairs?.filter((each) => each.kind !== kind || g.todos.has(each.todo));
  pull.repairs = kept?.length ? kept : undefined;
}
