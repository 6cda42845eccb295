import { revertTodo } from '../../app/steering/steer.ts';
import type { CompleteInput } from '../../app/todo/done.ts';
import * as todos from '../../app/todo/todo.ts';
import { invalid } from '../../core/errors.ts';
import type { TodoPlan } from '../../core/model.ts';
import { oneLine } from '../../core/text.ts';
import { table } from '../../render/layout.ts';
import { stateText } from '../../render/status.ts';
import type { Flag } from '../command.ts';
import { command, list, number, text, toggle, value } from '../command.ts';
import { todoLine, todoText } from '../views/records.ts';
import { revertingText } from '../views/steering.ts';

const FIELDS: Record<Exclude<keyof TodoPlan, 'id' | 'title'>, Flag> = {
  body: text('the details'),
  priority: number('N', '0 (highest) to 4; 2 unless set'),
  labels: list('LABEL', 'a label', { name: 'label' }),
  depends_on: list('ID', 'a Todo that must be done first'),
  checks: list('NAME', 'a check that must pass', { name: 'check' }),
  prove: toggle('a test must fail without this work, and no reason stands in for one'),
  write_scope: list('GLOB', 'files that the work may change'),
  scopes: list('KEY', 'a decision scope, which a Gate may block', { name: 'scope' }),
  capabilities: list('NAME', 'something that its agent must be able to do', { name: 'capability' }),
  effects: list('CONDITION', 'something that it must bring about', { name: 'effect' }),
  defer_until: value('CONDITION', 'when it may start'),
  branch: value('BRANCH', 'the branch for its work'),
  pr: number('N', 'its pull request'),
  issue: number('N', 'its GitHub issue'),
};

const id = { field: 'id', help: 'the Todo' } as const;
const lease = value('DURATION', 'how long the claim lasts; 45m unless set');
const write = { access: 'write', args: [id] as [typeof id], text: todoLine } as const;

export default [
  command({
    ...write,
    name: 'todo add',
    summary: 'Add a Todo',
    example: 'loopx todo add "Add schema tests" --id b --depends-on a --check test',
    args: [{ field: 'title', help: 'what is to be done; taken from --issue if left out', text: true, optional: true }],
    flags: { id: value('ID', 'its id; made up unless set'), ...FIELDS },
    run: async (session, input: TodoPlan) => {
      const { title, issue } = input;
      if (title !== undefined) return todos.addTodo(session, input);
      if (!issue)
        throw invalid(
          'invalid_input',
          'Give a title, or an issue to take it from.',
          'loopx todo add "TITLE"',
          'loopx todo add --issue N',
        );
      return (await import('../../forge/issues/todo.ts')).addTodoFromIssue(session, { ...input, issue });
    },
  }),
  command({
    name: 'todo list',
    summary: 'List live Todos, by priority and age',
    example: 'loopx todo list --state ready',
    access: 'read',
    flags: {
      all: toggle('finished Todos too'),
      state: list('STATE', 'ready, claimed, blocked, deferred, in_review, done, superseded or dropped'),
      labels: list('LABEL', 'only Todos with this label', { name: 'label' }),
      grep: value('TEXT', 'only Todos whose text or notes hold this'),
    },
    run: (session, input: todos.TodoFilter) => todos.listTodos(session, input),
    text: (result) =>
      table(
        result.todos.map((todo) => [
          todo.id,
          `P${todo.priority}`,
          oneLine(stateText(todo), 40),
          oneLine(todo.title, 120),
        ]),
      ) || 'No Todo matches.',
  }),
  command({
    name: 'todo show',
    summary: 'Show a Todo with its notes and evidence',
    example: 'loopx todo show b',
    access: 'read',
    args: [id],
    run: todos.showTodo,
    text: todoText,
  }),
  command({
    ...write,
    name: 'todo edit',
    summary: 'Change a Todo. A list replaces the old one, and "" clears a field',
    example: 'loopx todo edit b --priority 1',
    flags: { title: text('what is to be done'), ...FIELDS },
    run: todos.editTodo,
  }),
  command({
    ...write,
    name: 'todo note',
    summary: 'Leave a decision, a reason or an expected failure for whoever comes next',
    example: 'loopx todo note b "The Windows leg fails until paths are normalised"',
    args: [id, { field: 'text', help: 'the note', text: true }],
    run: todos.noteTodo,
    text: ({ todo }) => `Noted on Todo "${todo.id}".`,
  }),
  command({
    ...write,
    name: 'todo claim',
    summary: 'Hold a Todo for your agent',
    example: 'loopx todo claim a --agent-id builder',
    flags: { lease },
    run: todos.claimTodo,
  }),
  command({
    ...write,
    name: 'todo renew',
    summary: 'Extend your lease',
    example: 'loopx todo renew a --agent-id builder',
    flags: { lease },
    run: todos.renewTodo,
  }),
  command({
    ...write,
    name: 'todo release',
    summary: 'Give up your claim',
    example: 'loopx todo release a --agent-id builder',
    flags: { note: text('what the next agent should know') },
    run: todos.releaseTodo,
  }),
  command({
    ...write,
    name: 'todo handoff',
    summary: 'Pass your claim to another agent',
    example: 'loopx todo handoff a --agent-id builder --to tester --note "The parser is done; errors are not"',
    flags: {
      to: value('AGENT', 'the agent that takes it', { required: true }),
      note: text('what that agent should know', { required: true }),
      lease,
    },
    run: todos.handOffTodo,
  }),
  command({
    ...write,
    name: 'todo takeover',
    summary: "Take another agent's claim",
    example: 'loopx todo takeover a --agent-id tester --reason "Its machine is gone"',
    flags: { reason: text('why', { required: true }), force: toggle('even while its lease lasts'), lease },
    run: todos.takeOverTodo,
  }),
  command({
    ...write,
    name: 'todo done',
    summary: 'Complete a Todo. Checks that have not passed on this code are run first',
    example: 'loopx todo done a --summary "The formatter handles nested errors"',
    flags: {
      summary: text('what was concluded', { required: true }),
      strict: toggle('refuse a Todo that has no check'),
      check_change: text('why old tests had to change or go; a person will read it'),
      untested: text('why no test proves the change to the code; a person will read it'),
    },
    run: async (session, input: CompleteInput) => (await import('../../app/todo/done.ts')).completeTodo(session, input),
  }),
  command({
    ...write,
    name: 'todo defer',
    summary: 'Park a Todo until a Condition is met',
    example: 'loopx todo defer d --until todo_done:c',
    flags: { until: value('CONDITION', 'such as todo_done:ID, at:TIME or ci_passed:N', { required: true }) },
    run: todos.deferTodo,
  }),
  command({
    ...write,
    name: 'todo supersede',
    summary: 'Replace a Todo by another, which inherits its Gates, checks, effects and write scope',
    example: 'loopx todo supersede a --by a2',
    flags: { by: value('ID', 'the successor', { required: true }) },
    run: todos.supersedeTodo,
  }),
  command({
    name: 'todo drop',
    access: 'write',
    args: [id, { field: 'more', help: 'further Todos', optional: true, rest: true }],
    text: (dropped, paint) => dropped.todos.map((todo) => todoLine({ todo }, paint)).join('\n'),
    summary: "Give Todos up; a person's act",
    example: 'loopx todo drop d --as-person',
    flags: { reason: text('why') },
    run: todos.dropTodo,
  }),
  command({
    name: 'todo revert',
    access: 'write',
    args: [id],
    summary: "Take a landed Todo and its dependents out of the Goal's branch, and drop them; a person's act",
    example: 'loopx todo revert b --reason "Not in this release" --as-person',
    flags: { reason: text('why') },
    run: revertTodo,
    text: revertingText,
  }),
  command({
    ...write,
    name: 'todo reopen',
    summary: 'Make a finished, deferred or reviewed Todo open again',
    example: 'loopx todo reopen a --reason "It fails on Windows"',
    flags: { reason: text('why') },
    run: todos.reopenTodo,
  }),
];
