/** Turns what an agent left in a work tree into one commit, and finds what keeps that from being pushed. */

import { deliveryOf } from '../../core/delivery.ts';
import { conflictFailure, credentialFailure } from '../../core/landing/guards.ts';
import { todoCommitMessage } from '../../core/landing/messages.ts';
import type { Todo } from '../../core/model.ts';
import type { Failure } from '../../core/todo/done.ts';
import { changesBetween } from '../../git/diff.ts';
import { commitTree } from '../../git/merge.ts';
import { tailOf } from '../../system/log-file.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import type { JobTurn } from './job-turn.ts';
import { ownWork } from './own-work.ts';
import type { CapturedWork, PlacedWork } from './stages.ts';
import { submoduleFailure } from './submodule-work.ts';

/** Runs the pre-commit hook that the project's setup installed, if it did. It may change the files. */
async function runPreCommit({ log, signal }: JobTurn, { top, launcher }: WorkTree): Promise<Failure | undefined> {
  const launch = {
    run: ['git', 'hook', 'run', '--ignore-missing', 'pre-commit'],
    cwd: top,
    log,
    timeoutMs: 600_000,
    signal,
  };
  const { ok, how } = await launcher.run({ ...launch, role: 'hook' });
  return ok ? undefined : { code: 'hook_failed', message: `The pre-commit hook ${how}:\n${tailOf(log, 15)}` };
}

const mayHaveHooks = ({ inner }: WorkTree) => inner.hasHooks;

export async function captureWork(
  job: JobTurn,
  todo: Todo,
  placed: PlacedWork,
  summary: string,
): Promise<CapturedWork> {
  const { served, turn } = job;
  const { repo, config } = served.session;
  const own = await ownWork(job, todo, placed);
  let { tree } = own;
  // Work for the user's own tree becomes no commit of theirs, and leaves this machine only by their hand.
  const isShared = deliveryOf(job.goal) !== 'work_tree';
  const hasHooks = isShared && mayHaveHooks(placed.tree);
  if (hasHooks) placed.tree.showStaged(...placed.parents);
  const hookFailure = hasHooks && !job.signal.aborted ? await runPreCommit(job, placed.tree) : undefined;
  if (hasHooks) tree = await placed.tree.stage();

  const changes = await changesBetween(repo.git, placed.base, tree);
  const { secrets } = served.session.launcher;
  const unpushable =
    (isShared ? credentialFailure(changes, { allowed: config.allow_credentials, secrets }) : undefined) ??
    (await submoduleFailure(placed.tree, changes));
  const message = todoCommitMessage(served.id, todo, summary, turn.id);
  const hasCode = changes.length > 0 || placed.parents.length > 1 || !!placed.earlier;
  const commit = hasCode ? await commitTree(repo, { tree, parents: placed.parents, message }) : undefined;
  // Markers can come only from a merge. Without one they are the Todo's own text, such as a fixture.
  const wasMerged = placed.parents.length > 1 || !!placed.earlier || own.conflicts.length > 0;
  const sinceTip = placed.parents.length > 1 ? await changesBetween(repo.git, placed.parents[0], tree) : changes;
  return {
    tree,
    changes,
    commit,
    unpushable,
    remarks: own.remarks,
    unfinished: (wasMerged ? conflictFailure(sinceTip) : undefined) ?? hookFailure,
  };
}
