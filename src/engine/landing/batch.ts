/** Puts the commits of ready Todos on top of `into`, one for each. No ref moves. */

import type { Offer } from '../../core/landing/land.ts';
import { offerMark } from '../../core/landing/messages.ts';
import type { Todo } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { commitTree, mergeTrees } from '../../git/merge.ts';
import { transplant } from '../../git/transplant.ts';
import { landingMessage } from '../commit/todo-message.ts';
import type { LandingGoal } from './landing-goal.ts';

export interface Batch {
  offers: (Offer & { landed: string; branch?: string })[];
  /** The last commit, and its tree. */
  commit: string;
  tree: string;
  /** Offers that cannot land on this tip, whatever lands with them. */
  rejected: (Offer & { summary: string })[];
}

export async function buildBatch(served: LandingGoal, tip: string, todos: Todo[]): Promise<Batch> {
  const { repo } = served.session;
  const batch: Batch = { offers: [], commit: tip, tree: '', rejected: [] };
  for (const todo of todos) {
    const { commit = '', branch } = todo.code ?? {};
    const offer = { todo: todo.id, commit };
    if (!commit || !(await served.run.branches.fetch(commit, branch))) {
      batch.rejected.push({ ...offer, summary: 'its commit is not on the remote.' });
      continue;
    }
    const isOnLostCommit = todo.code?.turn && !(await repo.git.contains(tip, `${commit}^`));
    // A merge would bring back whatever a forced push has removed since the work began.
    const { tree, conflicts } = await (isOnLostCommit
      ? transplant(repo.git, commit, batch.commit)
      : mergeTrees(repo.git, batch.commit, commit));
    if (conflicts.length) {
      // It may conflict only with a Todo of this batch that will not land, so it waits for the next batch.
      if (batch.offers.length === 0)
        batch.rejected.push({
          ...offer,
          summary: `it conflicts with ${served.branches.into} in ${listed(conflicts, 20)}.`,
        });
      continue;
    }
    const mergedBase = todo.merges_base
      ? await repo.git.maybe(['rev-parse', '-q', '--verify', `${commit}^2`])
      : undefined;
    const message = await landingMessage(served, todo, tip, commit);
    const landed = await commitTree(repo, {
      tree,
      parents: [batch.commit, ...(mergedBase ? [mergedBase] : [])],
      message,
    });
    batch.offers.push({ ...offer, landed, branch });
    Object.assign(batch, { commit: landed, tree });
  }
  return batch;
}

/** The offers that `into` holds already. A crash between two pushes leaves such. */
export async function landedAlready(served: LandingGoal, tip: string, todos: Todo[]) {
  const trailer = (key: string) => `%(trailers:key=Loopx-${key},valueonly,separator=%x2C)`;
  const format = `--format=%H ${trailer('Goal')} ${trailer('Todo')} ${trailer('Turn')}`;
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
