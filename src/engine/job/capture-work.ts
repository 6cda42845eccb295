/** Turns what an agent left in a work tree into one commit, and finds what keeps that from being pushed. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deliveryOf } from '../../core/delivery.ts';
import { conflictFailure, credentialFailure } from '../../core/landing/guards.ts';
import { todoCommitMessage } from '../../core/landing/messages.ts';
import type { Todo } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { FileChange } from '../../git/diff.ts';
import { changesBetween } from '../../git/diff.ts';
import { commitTree } from '../../git/merge.ts';
import { tailOf } from '../../system/log-file.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import type { JobTurn } from './job-turn.ts';
import type { CapturedWork, PlacedWork } from './stages.ts';

/** Runs the pre-commit hook that the project's setup installed, if it did. It may change the files. */
async function runPreCommit({ served, log, signal }: JobTurn, { top }: WorkTree): Promise<Failure | undefined> {
  const launch = {
    run: ['git', 'hook', 'run', '--ignore-missing', 'pre-commit'],
    cwd: top,
    log,
    timeoutMs: 600_000,
    signal,
  };
  const { ok, how } = await served.session.launcher.run({ ...launch, role: 'hook' });
  return ok ? undefined : { code: 'hook_failed', message: `The pre-commit hook ${how}:\n${tailOf(log, 15)}` };
}

const mayHaveHooks = ({ repo }: WorkTree) =>
  existsSync(join(repo.commonDir, 'hooks')) || /hookspath/i.test(readFileSync(join(repo.commonDir, 'config'), 'utf8'));

/** A commit of a submodule that only this machine has, or changes in one that are not committed, would be lost. */
async function submoduleFailure({ top, repo: { git } }: WorkTree, changes: FileChange[]): Promise<Failure | undefined> {
  const lost: string[] = [];
  for (const { path, oid } of changes.filter(({ isSubmodule }) => isSubmodule))
    if ((await git.at(join(top, path)).maybe(['rev-list', '-1', oid, '--not', '--remotes'])) !== '') lost.push(path);
  if (existsSync(join(top, '.gitmodules')))
    lost.push(
      ...(await git.text(['diff', '--name-only', '-z', '--ignore-submodules=none'])).split('\0').filter(Boolean),
    );
  if (lost.length === 0) return undefined;
  const message = `The work in the submodule ${listed(unique(lost))} is on no remote, so no other clone could get it. Leave submodules as they are, or ask a person.`;
  return { code: 'code_not_pushed', message };
}

export async function captureWork(
  job: JobTurn,
  todo: Todo,
  placed: PlacedWork,
  summary: string,
): Promise<CapturedWork> {
  const { served, turn } = job;
  const { repo, config } = served.session;
  let tree = await placed.tree.stage(placed.parents[0]);
  // Work for the user's own tree becomes no commit of theirs, and leaves this machine only by their hand.
  const isShared = deliveryOf(job.goal) !== 'work_tree';
  const hasHooks = isShared && mayHaveHooks(placed.tree);
  const hookFailure = hasHooks && !job.signal.aborted ? await runPreCommit(job, placed.tree) : undefined;
  if (hasHooks) tree = await placed.tree.stage(placed.parents[0]);

  const changes = await changesBetween(repo.git, placed.base, tree);
  const { secrets } = served.session.launcher;
  const unpushable =
    (isShared ? credentialFailure(changes, { allowed: config.allow_credentials, secrets }) : undefined) ??
    (await submoduleFailure(placed.tree, changes));
  const message = todoCommitMessage(served.id, todo, summary, turn.id);
  const hasCode = changes.length > 0 || placed.parents.length > 1 || !!placed.earlier;
  const commit = hasCode ? await commitTree(repo, { tree, parents: placed.parents, message }) : undefined;
  // Markers can come only from a merge. Without one they are the Todo's own text, such as a fixture.
  const wasMerged = placed.parents.length > 1 || !!placed.earlier;
  const sinceTip = placed.parents.length > 1 ? await changesBetween(repo.git, placed.parents[0], tree) : changes;
  return {
    tree,
    changes,
    commit,
    unpushable,
    unfinished: (wasMerged ? conflictFailure(sinceTip) : undefined) ?? hookFailure,
  };
}
