/** The user's own `before_turn` and `publish` commands. They run in the job's work tree, with the user's environment. */

import { timeoutOf } from '../../core/checks.ts';
import { LoopxError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { prerequisitesIn, prerequisitesOf } from '../../core/todo/work.ts';
import { versionsBefore } from '../../git/changes.ts';
import { emptyTree } from '../../git/diff.ts';
import { treeOf } from '../../git/merge.ts';
import { NO_HOOKS } from '../../git/settings.ts';
import { type Snapshot, treeWithVersions } from '../../git/snapshot.ts';
import { tailOf } from '../../system/log-file.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { CODE_REMOTE } from '../../workspace/clone/remotes.ts';
import type { Position } from '../../workspace/repository/inner.ts';
import { uploadLfsObjects } from '../../workspace/user-git/lfs-upload.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import { turnEnv } from '../agent/turn-env.ts';
import { ownCommit } from '../commit/own-commit.ts';
import type { JobTurn } from '../job/job-turn.ts';
import type { Delivered, Offered } from '../job/stages.ts';
import { commitOfSnapshot } from './user-clone.ts';

type StepName = 'before_turn' | 'publish';

/** Text from the state reaches the command in variables, never in its command line. */
async function runStep(job: JobTurn, tree: WorkTree, name: StepName, told: Record<string, string>) {
  const { served, turn, todo, log, signal } = job;
  const { session, run } = served;
  const { run: command = '', timeout } = served.steps[name] ?? {};
  const needed = await session.peek((tx) => {
    const g = session.goal(tx);
    return todo ? prerequisitesOf(tx, g, todo) : prerequisitesIn(g, tx.allFinished(g));
  });
  const variables = {
    ...turnEnv(served.id, job.agentId, turn),
    LOOPX_TODO_TITLE: todo?.title ?? '',
    LOOPX_COMMITS: needed.map(({ commits }) => commits[0]).join(' '),
    ...told,
  };
  const { ok, how } = await session.launcher.run({
    role: 'step',
    run: command,
    cwd: tree.top,
    variables: Object.fromEntries(Object.entries(variables).map(([key, text]) => [key, text.replaceAll('\0', '')])),
    gitSettings: [
      ...run.clone.gitSettings,
      // It runs outside the sandbox, and an agent may have written a hook or what that runs.
      ['core.hooksPath', NO_HOOKS],
      [`remote.${CODE_REMOTE}.fetch`, `+refs/heads/*:refs/remotes/${CODE_REMOTE}/*`],
    ],
    log,
    timeoutMs: timeoutOf({ run: command, timeout }),
    signal,
  });
  signal.throwIfAborted();
  if (ok) return;
  const said = oneLine(tailOf(log, 3), 400);
  throw new LoopxError(`${name}_failed`, `The ${name} command ${how}${said ? `. The log ends: ${said}` : '.'}`);
}

/** Runs a step at a position of the tree's repository, and gives the one at which it leaves that, with its commit in the clone. */
async function runStepAt(job: JobTurn, tree: WorkTree, at: Position, ...step: [StepName, Record<string, string>]) {
  tree.show(at, { withoutSetup: true });
  await runStep(job, tree, ...step);
  const { commit, branch } = tree.inner.position();
  if (commit && (await tree.takeCommit(commit))) return { commit, branch };
  throw new LoopxError(`${step[0]}_failed`, `The ${step[0]} command left the work tree at no commit.`);
}

/**
 * Runs `before_turn` on a commit. Gives the commit that the turn starts from, which holds all that
 * the command has changed, and the branch that it switched to.
 */
export async function runBeforeTurn(job: JobTurn, tree: WorkTree, commit: string, branch = '') {
  if (!job.served.steps.before_turn?.run) return { commit };
  const { repo } = tree;
  await tree.checkOut(commit);
  const left = await runStepAt(job, tree, { commit }, 'before_turn', { LOOPX_BRANCH: branch });
  const { commit: head, branch: switchedTo } = left;
  const files = await tree.stage();
  const isClean = files === (await treeOf(repo.git, head));
  const message = 'Take in what before_turn changed\n';
  const start = isClean ? head : await ownCommit(job.served, { tree: files, parents: [head], message });
  return { commit: start, switchedTo };
}

/**
 * A snapshot holds the user's uncommitted files, which a push of it would publish. So HEAD is their own commit, and only
 * the files that the agent changed are staged. Gives that commit.
 */
async function stageOnUsersCommit({ job, placed, captured }: Offered, { seen }: Snapshot): Promise<string> {
  const { repo } = placed.tree;
  const committed = seen.committed ?? (await emptyTree(repo.git));
  const commit = await commitOfSnapshot(job.served.run, { seen, tree: committed, largeFiles: [] });
  const own = await versionsBefore(repo.git, captured.tree, placed.base);
  await repo.git.text(['read-tree', await treeWithVersions(repo, committed, own)]);
  return commit;
}

/** Runs `publish` with the work staged on its branch, as if the agent had just made it there. */
export async function runPublishStep(offered: Offered) {
  const { job, placed, captured, summary, done } = offered;
  const { tree, parents, snapshot, switchedTo, branch = '' } = placed;
  await tree.checkOut(captured.commit ?? parents[0]);
  const commit = snapshot ? await stageOnUsersCommit(offered, snapshot) : parents[0];
  const at = { commit, merging: parents[1], branch: switchedTo ?? (branch || undefined) };
  return runStepAt(job, tree, at, 'publish', {
    LOOPX_BRANCH: branch,
    LOOPX_SUMMARY: summary,
    LOOPX_DONE: done ? '1' : '',
  });
}

/** Has the user's `publish` push the work, and then asks the remote, since a command's word is not final. */
export async function pushedByOwnStep(offered: Offered): Promise<Delivered> {
  const { job, placed, work } = offered;
  const { branches } = job.served.run;
  const { git } = placed.tree.repo;
  const ref = branchRef(placed.branch ?? 'work');
  await uploadLfsObjects(job.served.run.clone, [{ ref, to: offered.captured.commit }]);
  const { commit, branch: leftOn } = await runPublishStep(offered);
  const [tree, files] = [await treeOf(git, commit), await placed.tree.stage()];
  await branches.look([]);
  for (const branch of [leftOn, placed.branch, branches.defaultBranch]) {
    const tip = branch && (await branches.freshTip(branch));
    if (tip && tree === files && (await git.contains(tip, commit)))
      return { work: { ...work, code: { branch, commit, tree, pushed: true } } };
  }
  if (!offered.done) return { work };
  throw new LoopxError('code_not_pushed', 'The publish command exited with 0, but the remote does not have the work.');
}
