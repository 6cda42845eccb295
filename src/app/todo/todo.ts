import { guardedChecks } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid } from '../../core/errors.ts';
import { Frontier, TODO_STATES } from '../../core/frontier.ts';
import { typedId } from '../../core/ids.ts';
import { byAge, type GoalState, type Todo, type TodoPlan, unique } from '../../core/model.ts';
import { byAgent } from '../../core/people.ts';
import { requireNotReverting } from '../../core/steering/revert.ts';
import { required } from '../../core/text.ts';
import * as claims from '../../core/todo/claim.ts';
import { deferTodo as defer } from '../../core/todo/defer.ts';
import * as edits from '../../core/todo/edit.ts';
import { findTodo, liveTodo } from '../../core/todo/find.ts';
import { addNote, wholeNote } from '../../core/todo/note.ts';
import * as retiring from '../../core/todo/retire.ts';
import { todoRow, todoView } from '../../core/todo/view.ts';
import { withCheckFileWarnings } from '../evidence/check-warnings.ts';
import { NOTE_STARTS_NO_WORK } from '../goal/notes.ts';
import type { Session } from '../session/session.ts';

export const shownTodo = (tx: Draft, g: GoalState, { todo }: { todo: string }) => ({
  todo: todoView(new Frontier(g, tx.now), g, findTodo(tx, g, todo)),
});

/** A use case that runs one rule on the Todo that `id` names. */
const onTodo =
  <Input extends object>(
    command: string,
    rule: (tx: Draft, g: GoalState, todo: Todo, input: Input) => unknown,
    find = liveTodo,
  ) =>
  (session: Session, input: Input & { id: string }) =>
    session.change(
      `todo ${command}`,
      input,
      (tx, g) => {
        const todo = find(tx, g, input.id);
        rule(tx, g, todo, input);
        return { todo: todo.id };
      },
      shownTodo,
    );

export async function addTodo(session: Session, input: TodoPlan) {
  const added = await session.change(
    'todo add',
    input,
    (tx, g) => ({ todo: edits.addTodo(tx, g, input).id }),
    shownTodo,
  );
  return withCheckFileWarnings(session, added, input.checks ? added.todo.checks : []);
}

const edit = onTodo<Omit<TodoPlan, 'id'>>(
  'edit',
  (tx, g, todo, input) =>
    edits.editTodo(tx, g, todo, input) && tx.emit(g, 'todo_edited', { todo: todo.id, text: todo.title }),
);

export async function editTodo(session: Session, input: TodoPlan & { id: string }) {
  const edited = await edit(session, input);
  return withCheckFileWarnings(session, edited, input.checks ? edited.todo.checks : []);
}

export const noteTodo = onTodo<{ text: string }>(
  'note',
  (tx, g, todo, { text }) => {
    addNote(tx, g, todo, text);
    if (todo.status !== 'open' && todo.status !== 'deferred' && !byAgent(tx.actor))
      tx.warnings.push(NOTE_STARTS_NO_WORK);
    tx.emit(g, 'todo_noted', { todo: todo.id, text });
  },
  findTodo,
);

export const deferTodo = onTodo<{ until: string }>('defer', (tx, g, todo, { until }) => {
  defer(tx, g, todo, required(until, 'The Condition'));
  tx.emit(g, 'todo_deferred', { todo: todo.id, condition: todo.defer_until ?? until });
});

type Lease = { lease?: string };

/** After a claim: where the Todo's completion depends on which files changed, the work tree is noted as it is now. */
const notingWorkTree =
  <Input>(claim: (session: Session, input: Input) => ReturnType<typeof noteTodo>) =>
  async (session: Session, input: Input) => {
    const claimed = await claim(session, input);
    const { goal_id, todo } = claimed;
    const matters = await session.view(claimed.revision, (tx) => {
      const g = session.goal(tx, goal_id);
      const hasProof = guardedChecks(g, todo).length > 0;
      return hasProof || todo.write_scope.length > 0 || g.goal.done_when !== 'validated';
    });
    if (matters && todo.claim && session.repo.top) {
      const { beginClaimedWork } = await import('./changes.ts');
      await beginClaimedWork(session, claimed, { todo: todo.id, agent: todo.claim.agent_id });
    }
    return claimed;
  };

export const claimTodo = notingWorkTree(
  onTodo<Lease>('claim', (tx, g, todo, { lease }) => claims.claimTodo(tx, g, todo, lease)),
);
export const renewTodo = onTodo<Lease>('renew', (tx, g, todo, { lease }) => claims.renewClaim(tx, g, todo, lease));
export const releaseTodo = onTodo<{ note?: string }>('release', (tx, g, todo, { note }) =>
  claims.releaseClaim(tx, g, todo, note),
);
export const handOffTodo = onTodo<Lease & { to: string; note: string }>('handoff', claims.handOff);
export const takeOverTodo = notingWorkTree(
  onTodo<Lease & { reason: string; force?: boolean }>('takeover', claims.takeOver),
);
export const supersedeTodo = onTodo<{ by: string }>('supersede', (tx, g, todo, { by }) =>
  retiring.supersedeTodo(tx, g, todo, liveTodo(tx, g, by)),
);

/** Drops the Todo `id` and any in `more`, in one commit. `todo` is the first, and `todos` has them all. */
export const dropTodo = (session: Session, input: { id: string; more?: string[]; reason?: string }) =>
  session.change(
    'todo drop',
    { ...input, more: input.more?.length ? input.more : undefined },
    (tx, g) => {
      const todos = unique([input.id, ...(input.more ?? [])].map((id) => liveTodo(tx, g, id)));
      retiring.dropTodos(tx, g, todos, input.reason);
      const [todo, ...more] = todos.map(({ id }) => id) as [string, ...string[]];
      return { todo, more: more.length ? more : undefined };
    },
    (tx, g, { todo, more = [] }) => ({
      ...shownTodo(tx, g, { todo }),
      todos: [todo, ...more].map((id) => shownTodo(tx, g, { todo: id }).todo),
    }),
  );

export const reopenTodo = onTodo<{ reason?: string }>(
  'reopen',
  (tx, g, todo, { reason }) => {
    requireNotReverting(g, todo);
    retiring.reopenTodo(tx, g, todo, reason);
  },
  findTodo,
);

export const showTodo = (session: Session, { id }: { id: string }) =>
  session.read((tx) => shownTodo(tx, session.goal(tx), { todo: id }));

export interface TodoFilter {
  /** Finished Todos too. */
  all?: boolean;
  /** Any of these states; `open` stands for ready, claimed and blocked. */
  state?: string[];
  /** All of these labels. */
  labels?: string[];
  /** Text in the id, title, body, summary or notes, in any letter case. */
  grep?: string;
}

export async function listTodos(session: Session, filter: TodoFilter = {}) {
  const states = filter.state?.map((state) => typedId(state).replace('-', '_'));
  const unknown = states?.find((state) => state !== 'open' && !(TODO_STATES as readonly string[]).includes(state));
  if (unknown !== undefined)
    throw invalid(
      'invalid_input',
      `"${unknown}" is no state. They are open, ${TODO_STATES.join(', ')}.`,
      'loopx todo list --state ready',
    );
  const past = filter.all || states?.some((state) => ['done', 'superseded', 'dropped'].includes(state));
  const grep = filter.grep?.toLowerCase();
  return session.read((tx) => {
    const g = session.goal(tx);
    const frontier = new Frontier(g, tx.now);
    const matches = (todo: Todo) =>
      (!states || states.includes(todo.status) || states.includes(frontier.stateOf(todo))) &&
      (filter.labels ?? []).every((wanted) => todo.labels.some((label) => typedId(label) === typedId(wanted))) &&
      (!grep ||
        [todo.id, todo.title, todo.body, todo.summary, ...todo.notes.map((note) => wholeNote(note).text)].some((text) =>
          text?.toLowerCase().includes(grep),
        ));
    const live = [...g.todos.values()].sort((a, b) => a.priority - b.priority || byAge(a, b));
    const finished = past
      ? tx
          .allFinished(g)
          .sort((a, b) => Date.parse(a.finished_at ?? '') - Date.parse(b.finished_at ?? '') || byAge(a, b))
      : [];
    return { goal_id: g.goal.id, todos: [...live, ...finished].filter(matches).map((todo) => todoRow(frontier, todo)) };
  });
}
