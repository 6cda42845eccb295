/** Puts the commits of ready Todos on top of `into`, one for each. No ref moves. */

import { LoopxError } from '../../core/errors.ts';
import type { Offer, WhyNotLanded } from '../../core/landing/land.ts';
import { parseMessage } from '../../core/landing/message-forms.ts';
import { offerMark, trailerFormat } from '../../core/landing/messages.ts';
import type { Todo } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { commitTree, mergeTrees, readCommit, treeOf } from '../../git/merge.ts';
import { transplant } from '../../git/transplant.ts';
import { ownCommit } from '../commit/own-commit.ts';
import { landingMessage } from '../commit/todo-message.ts';
import { withLockFiles } from '../delivery/lock-files.ts';
import type { LandingGoal } from './landing-goal.ts';

export interface Batch {
  offers: (Offer & { landed: string; branch?: string })[];
  /** The last commit, and its tree. */
  commit: string;
  tree: string;
  /** Offers that cannot land on this tip, whatever lands with them. */
  rejected: { offer: Offer; why: WhyNotLanded }[];
}

/** The commit that carries a Todo's work on top of another, or else the files in conflict. */
async function putOnTop(served: LandingGoal, todo: Todo, commit: string, onto: string): Promise<string | string[]> {
  const { repo } = served.session;
  const { parents, message } = await readCommit(repo.git, commit);
  const [parent = '', other] = parents;
  const hasOurMessage = parseMessage(message).trailers.includes(`Loopx-Turn: ${offerMark(todo)}`);
  if (hasOurMessage && parent === onto && !other) return commit;
  // A merge would bring along the commits that the work began on: those that a forced push has removed, and those of
  // work that has not landed.
  const isOnOtherCommit = todo.code?.turn && !(await repo.git.contains(onto, parent));
  const merge = await (isOnOtherCommit ? transplant(repo.git, commit, onto) : mergeTrees(repo.git, onto, commit));
  const { tree, conflicts } = await withLockFiles(served, merge);
  if (conflicts.length) return conflicts;
  const draft = { tree, parents: [onto, ...(todo.merges_base && other ? [other] : [])] };
  // The hooks have judged our message already.
  return hasOurMessage
    ? commitTree(repo, { ...draft, message: `${message.trimEnd()}\n` })
    : ownCommit(served, { ...draft, message: await landingMessage(served, todo, onto, commit) });
}

/** Why a hook has refused the message of a Todo that was done by hand. Any other error is thrown again. */
function refusalOf(error: unknown): WhyNotLanded {
  if (!(error instanceof LoopxError) || error.code !== 'hook_failed') throw error;
  return { summary: 'a hook refuses the message of its commit.', details: String(error.facts.output) };
}

export async function buildBatch(served: LandingGoal, tip: string, todos: Todo[]): Promise<Batch> {
  const batch: Batch = { offers: [], commit: tip, tree: '', rejected: [] };
  for (const todo of todos) {
    const { commit = '', branch } = todo.code ?? {};
    const offer = { todo: todo.id, commit };
    if (!commit || !(await served.run.branches.fetch(commit, branch))) {
      batch.rejected.push({ offer, why: { summary: 'its commit is not on the remote.' } });
      continue;
    }
    const onto = batch.commit;
    const landed = await served
      .buildOnce(`${todo.id} ${commit} ${onto}`, () => putOnTop(served, todo, commit, onto))
      .catch(refusalOf);
    if (typeof landed === 'string') {
      batch.offers.push({ ...offer, landed, branch });
      Object.assign(batch, { commit: landed, tree: await treeOf(served.git, landed) });
    } else if (!Array.isArray(landed)) batch.rejected.push({ offer, why: landed });
    else if (batch.offers.length === 0) {
      // Otherwise it may conflict only with a Todo of this batch that will not land, and waits for the next batch.
      const summary = `it conflicts with ${served.branches.into} in ${listed(landed, 20)}.`;
      batch.rejected.push({ offer, why: { summary, conflicts: landed } });
    }
  }
  return batch;
}

/** The offers that `into` holds already. A crash between two pushes leaves such. */
export async function landedAlready(served: LandingGoal, tip: string, todos: Todo[]) {
  const format = `--format=%H ${trailerFormat('Goal')} ${trailerFormat('Todo')} ${trailerFormat('Turn')}`;
  const log = await served.session.repo.git.text(['log', '--first-parent', '-n1000', format, tip, '--']);
  const commits = new Map(
    log.split('\n').map((line) => [line.slice(line.indexOf(' ') + 1), line.slice(0, line.indexOf(' '))]),
  );
  return todos.flatMap((todo): Batch['offers'] => {
    const landed = commits.get(`${served.id} ${todo.id} ${offerMark(todo)}`);
    return landed && todo.code?.commit
      ? [{ todo: todo.id, commit: todo.code.commit, landed, branch: todo.code.branch }]
      : [];
  });
}
