/** Takes reverted Todos out of `into`: one new commit for each that they landed, newest first. */

import { inert, trailerFormat } from '../../core/landing/messages.ts';
import { landedTodos } from '../../core/landing/rewritten.ts';
import { type GoalState, type Todo, unique } from '../../core/model.ts';
import { leaveRevertToAgent, recordReverted } from '../../core/steering/revert.ts';
import { listed, oneLine, quotedIds } from '../../core/text.ts';
import { findTodo } from '../../core/todo/find.ts';
import { treeOf } from '../../git/merge.ts';
import { withoutCommit } from '../../git/revert.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { ownCommit } from '../commit/own-commit.ts';
import type { Trial } from '../delivery/trial.ts';
import type { LandingGoal } from './landing-goal.ts';

interface LandedCommit {
  commit: string;
  todo: Todo;
}

/**
 * The commits of these Todos that no revert has followed, newest first. A Todo that was reopened has several. One that
 * was `squashed` has landed, and has no commit to itself.
 */
async function commitsOf({ git, id }: LandingGoal, tip: string, todos: Todo[], others: Todo[]) {
  const format = `--format=%H ${trailerFormat('Goal')} ${trailerFormat('Todo')} ${trailerFormat('Revert')}`;
  const log = await git.text(['log', '--first-parent', '-F', `--grep=Loopx-Goal: ${id}`, format, tip, '--']);
  const wanted = new Map(todos.map((todo) => [todo.id, todo]));
  const landed = log.split('\n').flatMap((line): LandedCommit | [] => {
    const [commit = '', goal, done = '', reverted = ''] = line.split(' ');
    if (goal !== id) return [];
    for (const todo of wanted.values()) if (todo.id === reverted || todo.reverted === commit) wanted.delete(todo.id);
    const todo = wanted.get(done);
    return todo ? { commit, todo } : [];
  });
  const hasOwnCommit = (todo: Todo) =>
    landed.some((each) => each.todo === todo) && !others.some(({ code }) => code?.merged === todo.code?.merged);
  return { landed, squashed: [...wanted.values()].filter((todo) => todo.code?.merged && !hasOwnCommit(todo)) };
}

/** Gives the last of the new commits, or else the files in conflict. No ref moves. */
async function commitReverts(served: LandingGoal, tip: string, landed: LandedCommit[]) {
  let last = tip;
  for (const { commit, todo } of landed) {
    const { tree, conflicts } = await withoutCommit(served.git, last, commit);
    if (conflicts.length) return { last: tip, conflicts };
    if (tree === (await treeOf(served.git, last))) continue;
    const message = `Revert "${inert(oneLine(todo.title, 200))}"\n\nThis reverts commit ${commit}.\n\nLoopx-Goal: ${served.id}\nLoopx-Revert: ${todo.id}\n`;
    last = await ownCommit(served, { tree, parents: [last], message });
  }
  return { last, conflicts: [] };
}

/** `tryOnTip` runs the Goal's checks on a commit that is meant to follow a tip. */
export async function revertWork(
  served: LandingGoal,
  g: GoalState,
  tryOnTip: (tip: string, commit: string) => Promise<Trial>,
) {
  const { run, session, branches } = served;
  const ids = g.progress.reverting ?? [];
  if (ids.length === 0) return;
  const { todos, others } = await session.peek((tx) => ({
    todos: ids.map((id) => findTodo(tx, session.goal(tx), id)),
    others: landedTodos(tx, session.goal(tx)).filter(({ id }) => !ids.includes(id)),
  }));
  const tip = await served.tip(g.progress.tip);
  const { landed, squashed } = await commitsOf(served, tip, todos, others);
  const { last, conflicts } = await commitReverts(served, tip, squashed.length ? [] : landed);
  const { failure } = last === tip ? {} : await tryOnTip(tip, last);
  // Another machine may have seen to it meanwhile.
  const stillWanted = (now: GoalState) => ids.filter((id) => now.progress.reverting?.includes(id));

  const cause =
    (squashed.length > 0 && `${quotedIds(squashed.map(({ id }) => id))} was squashed together with other work`) ||
    (conflicts.length > 0 && `later work has changed ${listed(conflicts, 20)}`) ||
    (failure && `without that work, ${failure.summary}`);
  if (cause) {
    const how = {
      commits: unique([...landed.map(({ commit }) => commit), ...squashed.flatMap(({ code }) => code?.merged ?? [])]),
      why: `${cause}.${failure ? `\n${failure.details}` : ''}`,
    };
    const { todo } = await session.change('run revert', { tip }, (tx, now) => ({
      todo: stillWanted(now).length ? leaveRevertToAgent(tx, now, stillWanted(now), how).id : undefined,
    }));
    if (todo)
      run.notice(
        `${quotedIds(ids)} cannot simply be reverted, because ${cause}. ${branches.into} is as it was, and an agent takes the work out, as Todo "${todo}".`,
      );
    return;
  }
  const moves = last === tip ? [] : [{ ref: branchRef(branches.into), from: tip, to: last }];
  await run.branches.moveWith(session, moves, (on) =>
    on.change('run revert', { last }, (tx, now) => {
      if (moves.length || now.progress.tip === g.progress.tip) now.progress.tip = last;
      return recordReverted(tx, now, stillWanted(now), last) ?? {};
    }),
  );
  served.noteReached(last);
  run.notice(`Took ${quotedIds(ids, 20)} out of ${branches.into}, which is now at ${last.slice(0, 10)}.`);
}
