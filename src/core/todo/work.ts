import { todoNamedBy } from '../condition/condition.ts';
import { deliveryOf } from '../delivery.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { workBranchName } from '../landing/standing.ts';
import type { Code, FileVersion, GoalState, Todo } from '../model.ts';
import { pullOf } from '../pull/standing.ts';
import { listed, quotedIds, shellWord } from '../text.ts';

/** A finished Todo's code, which later work must build on. */
export interface Prerequisite {
  todo: string;
  /** Any one of these will do: a squash merge gives the same work another commit. */
  commits: string[];
  /** Where to fetch it from. Unset when the default branch has it. */
  branch?: string;
}

/** What git says about the work tree at the end of a piece of work. */
export interface Work {
  code: Code;
  /** The code remote. */
  remote: string;
  /** Whether the agent itself changed the code since it began. */
  changed: boolean;
  /** Whether there is code that belongs to the Todo though it is older than the turn. */
  hasEarlierCode: boolean;
  uncommitted: string[];
  /** The agent's own changes that lie outside the write scope. */
  outsideScope: string[];
  missing: Prerequisite[];
  /** Submodules with a commit that no other clone can fetch. */
  unpushedSubmodules?: string[];
  /** What a later proof in another clone must know: each changed file, as it was before. */
  changedFiles?: FileVersion[];
  /** The branch only keeps unfinished work, and is not where the Todo belongs. */
  isAside?: boolean;
}

export function prerequisitesIn(g: GoalState, finished: Todo[]): Prerequisite[] {
  if (deliveryOf(g.goal) === 'work_tree') return [];
  return finished.flatMap((todo) => {
    if (todo.status !== 'done' || !todo.code?.commit || !todo.code.pushed) return [];
    const merged = todo.code.merged ?? pullOf(g, todo)?.merge_commit;
    return {
      todo: todo.id,
      commits: merged ? [merged, todo.code.commit] : [todo.code.commit],
      branch: merged ? undefined : todo.code.branch,
    };
  });
}

export const dependenciesOf = (tx: Draft, g: GoalState, todo: Todo) => {
  const resumedBy = todoNamedBy(todo.resumed_on);
  const ids = new Set(resumedBy ? [...todo.depends_on, resumedBy] : todo.depends_on);
  return [...ids].flatMap((id) => (g.todos.has(id) ? [] : (tx.finished(g, id) ?? [])));
};

export const prerequisitesOf = (tx: Draft, g: GoalState, todo: Todo) =>
  deliveryOf(g.goal) === 'work_tree' ? [] : prerequisitesIn(g, dependenciesOf(tx, g, todo));

/** The branch that a Todo's work belongs on. A Todo under review needs one of its own. */
export const branchFor = (g: GoalState, todo: Todo) =>
  todo.branch ?? (deliveryOf(g.goal) === 'pull_request' ? workBranchName(g.goal.id, todo.id) : undefined);

const mergeCommands = (remote: string, missing: Prerequisite[]) => [
  `git fetch ${shellWord(remote)}`,
  ...missing.slice(0, 5).map(({ commits }) => `git merge --no-edit ${commits[0]}`),
];

export function requirePrerequisites({ missing, remote }: Pick<Work, 'missing' | 'remote'>) {
  if (missing.length === 0) return;
  throw refused(
    'code_missing',
    `HEAD does not contain the finished work of ${quotedIds(missing.map(({ todo }) => todo))}.`,
    ...mergeCommands(remote, missing),
  );
}

export const hasCode = (todo: Todo, work: Work) => work.changed || work.hasEarlierCode || todo.code !== undefined;

/** Refuses work on the wrong branch, without its dependencies, or outside its write scope. */
export function requireInPlace(g: GoalState, todo: Todo, work: Work) {
  // Work that lands on `into` can do so from any branch.
  if (['push', 'pull_request'].includes(deliveryOf(g.goal)) && todo.branch && work.code.branch !== todo.branch) {
    const branch = shellWord(todo.branch);
    throw refused(
      'code_missing',
      `Todo "${todo.id}" belongs on branch ${todo.branch}, and this work tree is on ${work.code.branch ?? 'a detached HEAD'}.`,
      `git fetch ${shellWord(work.remote)}`,
      `git switch ${branch} || git switch -c ${branch}`,
    );
  }
  requirePrerequisites(work);
  if (work.outsideScope.length) {
    throw refused(
      'write_scope_violation',
      `Todo "${todo.id}" may change only ${listed(todo.write_scope)}, and ${listed(work.outsideScope)} changed. Undo that, or ask for a wider scope.`,
      'git status',
      `loopx gate open 'May Todo "${todo.id}" change more files?' --blocks ${todo.id}`,
    );
  }
}

/** Under `pushed` and `merged`, the code that the checks see must be a commit that other clones can fetch. */
export function requireShipped(g: GoalState, todo: Todo, work: Work) {
  if (deliveryOf(g.goal) === 'work_tree' || !hasCode(todo, work) || work.code.pushed) return;
  const push = `git push -u ${shellWord(work.remote)} HEAD`;
  if (work.unpushedSubmodules?.length) {
    throw refused(
      'code_not_pushed',
      `Todo "${todo.id}" is done only once its code is pushed, and the submodule ${listed(work.unpushedSubmodules)} has a commit that no other clone can fetch.`,
      ...work.unpushedSubmodules
        .slice(0, 5)
        .map((path) => `git -C ${shellWord(path)} push origin HEAD:refs/heads/BRANCH`),
      push,
    );
  }
  if (work.uncommitted.length) {
    throw refused(
      'code_not_pushed',
      `Todo "${todo.id}" is done only once its code is pushed, and a change to ${listed(work.uncommitted)} is not committed.`,
      'git add -A && git commit',
      push,
    );
  }
  throw refused(
    'code_not_pushed',
    `Todo "${todo.id}" is done only once its code is pushed, and ${work.remote} does not have ${work.code.commit?.slice(0, 10)}.`,
    push,
  );
}

export function recordCode(g: GoalState, todo: Todo, { code, changedFiles, isAside }: Work) {
  todo.code = { ...code };
  if (changedFiles) todo.changed_files = changedFiles.length ? changedFiles : undefined;
  // A Todo with a `branch` gets a pull request of its own. With `into`, the Goal has one for all, so none is set.
  if (code.pushed && !isAside && deliveryOf(g.goal) !== 'landing') todo.branch ??= code.branch;
}
