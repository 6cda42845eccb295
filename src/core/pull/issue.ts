/** A Goal that is made from an issue, and follows it. */
import type { Draft } from '../draft.ts';
import { createGoal } from '../goal/edit.ts';
import { setStatus } from '../goal/status.ts';
import { findCycle } from '../invariants.ts';
import { goalBranchName } from '../landing/standing.ts';
import { type GoalState, type Todo, unique } from '../model.ts';
import { addTodo } from '../todo/edit.ts';
import { idTaken } from '../todo/find.ts';
import { closeRepair } from './repair.ts';

/** The id of an issue's Goal, or of a sub-issue's Todo. */
export const issueId = (number: number) => `issue-${number}`;

/** The issues that merging the work of these Todos settles: those that no other unfinished Todo names. */
export function issuesSettledBy(g: GoalState, todos: Todo[]): number[] {
  const others = [...g.todos.values()].filter((other) => !todos.some(({ id }) => id === other.id));
  const named = unique(todos.flatMap(({ issue }) => issue ?? []));
  return named.filter((number) => number !== g.goal.issue && !others.some(({ issue }) => issue === number));
}

export interface IssueRequest {
  number: number;
  objective: string;
  budget_usd: number;
  checks: string[];
}

/** Does nothing for an issue that has had its Goal. */
export function startIssueGoal(tx: Draft, { number, objective, budget_usd, checks }: IssueRequest) {
  const id = issueId(number);
  if (tx.state.goals.has(id)) return;
  const { goal } = createGoal(tx, { id, objective });
  Object.assign(goal, {
    issue: number,
    quoted: true,
    into: goalBranchName(id),
    done_when: 'pushed',
    budget_usd,
    checks,
  });
}

/** Whether the Goal is paused because its issue is closed, unlabelled or gone. Only then does a sync pause one. */
export const isPausedByIssue = ({ goal }: GoalState) =>
  !!goal.issue && goal.status === 'paused' && goal.status_by?.kind === 'ci';

export function pauseForIssue(tx: Draft, g: GoalState, what: string) {
  if (g.goal.status === 'active') setStatus(tx, g, 'paused', `issue #${g.goal.issue} ${what}`);
}

export function resumeForIssue(tx: Draft, g: GoalState) {
  if (isPausedByIssue(g)) setStatus(tx, g, 'active');
}

export interface SubIssue {
  number: number;
  title: string;
  body: string;
  /** The numbers of the issues that it waits for. */
  blockers: number[];
}

/** Each becomes a Todo, once. A dependency on an issue that is no Todo here, or that would close a cycle, is left out. */
export function addSubIssues(tx: Draft, g: GoalState, subIssues: SubIssue[]) {
  const added = subIssues
    .filter(({ number }) => !idTaken(tx, g, issueId(number)))
    .map(({ number, title, body, blockers }) => ({
      todo: Object.assign(addTodo(tx, g, { id: issueId(number), title, body, issue: number }), { quoted: true }),
      blockers: blockers.map(issueId),
    }));
  for (const { todo, blockers } of added) {
    for (const id of blockers.filter((each) => g.todos.has(each))) {
      todo.depends_on.push(id);
      if (findCycle(g)) todo.depends_on.pop();
    }
  }
  // Sub-issues take the place of a plan, which would have given the audit something to try.
  if (added.length > 0 && g.goal.acceptance.length === 0)
    g.goal.acceptance = [{ text: `What issue #${g.goal.issue} asks for is there` }];
}

/** A closed issue blocks nothing on GitHub, so its Todo's dependents go on. Work that has begun is left to finish. */
export function dropSubIssue(tx: Draft, g: GoalState, number: number) {
  const todo = g.todos.get(issueId(number));
  if (todo?.status !== 'open' || todo.claim || todo.code) return;
  for (const other of g.todos.values()) other.depends_on = other.depends_on.filter((id) => id !== todo.id);
  closeRepair(tx, g, todo, 'dropped', `issue #${number} was closed`);
}
