/**
 * The status comments, and the body of the issue that loopx opens for a Goal. They never say how long ago something
 * was, since every sync would then have to edit them.
 */

import type { Draft } from '../../core/draft.ts';
import { isFresh } from '../../core/evidence.ts';
import { Frontier } from '../../core/frontier.ts';
import { coversTodo, openGates } from '../../core/gate/blocking.ts';
import { describeUsage } from '../../core/limits/usage.ts';
import { byAge, type GoalState, type Pull, type Todo } from '../../core/model.ts';
import { evidenceText } from '../../core/proof/label.ts';
import { isPausedByIssue } from '../../core/pull/issue.ts';
import { linkedTodos } from '../../core/pull/standing.ts';
import { hasNoTodoYet } from '../../core/replan.ts';
import { goalStatus } from '../../core/status.ts';
import { oneLine } from '../../core/text.ts';
import { wholeNote } from '../../core/todo/note.ts';
import { code, type GraphNode, graph, link, list, paragraphs, text } from '../../render/markdown.ts';
import { todoName } from './texts.ts';

const MOST_NODES = 25;

function todoGraph(tx: Draft, g: GoalState, first: Todo[]): string | undefined {
  const frontier = new Frontier(g, tx.now);
  const live = [...g.todos.values()].sort((a, b) => a.priority - b.priority || byAge(a, b));
  const recent = g.progress.recent.flatMap(({ id, status }) => (status === 'done' && tx.finished(g, id)) || []);
  const all = [...new Map([...first, ...live, ...recent].map((todo) => [todo.id, todo])).values()];
  const todos = all.slice(0, MOST_NODES).sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
  const gates = openGates(g).sort(byAge).slice(0, 10);
  const nodes: GraphNode[] = [
    ...todos.map((todo) => ({
      id: todo.id,
      label: `${todo.id} (${frontier.stateOf(todo).replace('_', ' ')}) ${todo.title}`,
      after: [
        ...todo.depends_on,
        (todo.defer_until ?? todo.resumed_on ?? '').replace('todo_done:', ''),
        ...gates.filter((gate) => g.todos.has(todo.id) && coversTodo(gate, todo)).map(({ id }) => id),
      ],
    })),
    ...gates.map(({ id, question }) => ({ id, label: `${id} (open) ${question}`, gate: true, after: [] })),
  ];
  const more = all.length > MOST_NODES && `The graph leaves out ${all.length - MOST_NODES} Todos.`;
  return nodes.length ? paragraphs(graph(nodes), more) : undefined;
}

/** Where work stopped, and whom it waits for. */
export function standing(tx: Draft, g: GoalState): string {
  if (g.goal.status === 'closed') return `**Goal ${code(g.goal.id)} is closed: ${g.goal.outcome}.**`;
  if (isPausedByIssue(g)) return `**Goal ${code(g.goal.id)} is paused:** ${text(g.goal.reason ?? '')}.`;
  const { stopped_at, waiting_on } = goalStatus(tx, g);
  const waits = waiting_on.map(({ who, what, delivery }) => {
    const asked = delivery
      ? ` (${delivery.status === 'delivered' ? link('asked', delivery.url) : 'not delivered yet'})`
      : '';
    return `${text(who, 80)}: ${text(what, 200)}${asked}`;
  });
  const only = waiting_on.length === 1 ? waiting_on[0] : undefined;
  if (only?.kind === 'agent' && hasNoTodoYet(g)) return `**Goal ${code(g.goal.id)}** waits for an agent to plan it.`;
  // A heading would only say the same again.
  if (only && stopped_at.endsWith(only.what)) return `**Goal ${code(g.goal.id)}** waits for ${waits[0]}`;
  return paragraphs(
    `**Goal ${code(g.goal.id)}:** ${text(stopped_at)}`,
    waits.length > 0 && `**Waits for**\n\n${list(waits, 10)}`,
  );
}

function evidenceLines(pull: Pull, todos: Todo[]): string[] {
  const at = (commit: string | undefined) => (commit ? ` at ${code(commit.slice(0, 7))}` : '');
  const { ci } = pull;
  const failed = ci?.failed ? `: ${text(ci.failed.join(', '), 300)}` : '';
  const now = ci
    ? [`${link(`CI ${ci.status === 'pending' ? 'is pending' : ci.status}`, ci.url)}${at(ci.commit)}${failed}`]
    : [];
  const earlier = todos.flatMap((todo) =>
    todo.evidence.flatMap((ref) => {
      if (ref.id === ci?.evidence) return [];
      const fresh = isFresh({ commit: ref.commit }, { commit: pull.head });
      const freshness = fresh === undefined ? '' : fresh ? ', fresh' : ', stale';
      return `${code(todo.id)} ${link(evidenceText(ref, todo), ref.url)}${at(ref.commit)}${freshness}: ${text(ref.summary, 120)}`;
    }),
  );
  return [...now, ...earlier];
}

/** The part of a pull request's status that is about itself, and not about the whole Goal. */
export function pullRecord(tx: Draft, g: GoalState, pull: Pull): string {
  const todos = linkedTodos(tx, g, pull);
  const notes = todos.flatMap((todo) => [
    ...todo.notes.map((note) => `${code(todo.id)} ${text(note.by, 60)}: ${text(wholeNote(note).text)}`),
    ...(todo.summary ? [`${todoName(todo)}: ${text(todo.summary)}`] : []),
  ]);
  const evidence = evidenceLines(pull, todos);
  return paragraphs(
    notes.length > 0 && `**Notes, newest first**\n\n${list(notes.reverse())}`,
    evidence.length > 0 && `**Evidence**\n\n${list(evidence)}`,
  );
}

export function pullStatus(tx: Draft, g: GoalState, pull: Pull): string {
  const open = pull.state === 'open';
  return paragraphs(
    // This comment is no longer kept up once the PR has ended, so it then says nothing that could go stale.
    open ? standing(tx, g) : `**This pull request of Goal ${code(g.goal.id)} was ${pull.state}.**`,
    open && todoGraph(tx, g, linkedTodos(tx, g, pull)),
    pullRecord(tx, g, pull),
    open && '<sub>loopx keeps this comment up to date. Comment `/loopx help` for the commands.</sub>',
  );
}

export const goalIssueTitle = ({ goal }: GoalState) =>
  `loopx: ${oneLine(goal.objective.split('\n')[0] ?? '', 120).replaceAll('@', '@\u200b')}`;

export const goalIssue = (tx: Draft, g: GoalState) =>
  paragraphs(
    `**Objective:** ${text(g.goal.objective, 2000)}`,
    standing(tx, g),
    todoGraph(tx, g, []),
    '<sub>loopx asks here what belongs to no pull request. Comment `/loopx help` for the commands.</sub>',
  );

/** The one status comment on the issue that a Goal was made from. */
export function issueStatus(tx: Draft, g: GoalState): string {
  const { goal, progress } = g;
  const pull = g.pulls.get(String(progress.handover?.pr));
  const open = goal.status !== 'closed';
  const steering = isPausedByIssue(g)
    ? 'The work goes on once a writer reopens or labels the issue.'
    : 'Closing the issue or removing its label pauses the work.';
  return paragraphs(
    standing(tx, g),
    open && todoGraph(tx, g, []),
    pull && `**Pull request:** #${pull.id}`,
    `**Spent:** ${text(describeUsage(progress.usage, goal.budget_usd))}`,
    open && `<sub>loopx keeps this comment up to date. ${steering} Comment \`/loopx help\` for the commands.</sub>`,
  );
}
