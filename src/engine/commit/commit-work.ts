/** Commits a turn's work as the user's own `git commit` would, and asks whether their `git push` would take it. */

import { deliveryOf } from '../../core/delivery.ts';
import type { Todo } from '../../core/model.ts';
import type { Failure } from '../../core/todo/done.ts';
import { isAbsent, pathsIn, versionsBefore } from '../../git/changes.ts';
import { changesBetween, type FileChange } from '../../git/diff.ts';
import { commitTree } from '../../git/merge.ts';
import { treeWithVersions } from '../../git/snapshot.ts';
import { seeing } from '../../workspace/repository/foreign-objects.ts';
import { staysInUserTree } from '../job/in-chat.ts';
import type { JobTurn } from '../job/job-turn.ts';
import type { CapturedWork, PlacedWork } from '../job/stages.ts';
import { screenWork } from '../outgoing/screen-work.ts';
import { filterFailure, withFiltersApplied, withoutStoredForms } from './filters.ts';
import { acceptedMessage, type HookPlace, type Refusal, runPreCommit, runPrePush } from './hooks.ts';
import { messagesOf, todoMessageForms, withOurTrailers } from './todo-message.ts';

const HOW_TO_REWORD = 'Commit with a message that it accepts, by "git commit --allow-empty". loopx keeps your message.';

function hookFailure(refusal: Refusal | undefined, advice = ''): Failure | undefined {
  const message = `Nothing was pushed, because ${refusal?.summary}. The work is kept. ${advice}`.trim();
  return refusal && { code: 'hook_failed', message, details: refusal.details };
}

/** The tree with what a hook has changed. A new file counts only if the hook has staged it. */
async function afterHook({ clone, tree }: HookPlace, base: string, before: string): Promise<string> {
  const { git } = tree.repo;
  const index = tree.inner.changedIndex;
  const after = await tree.stage();
  if (after === before) return before;
  const env = { ...seeing(tree.inner.objects).env, GIT_INDEX_FILE: index };
  const staged = new Set(index ? pathsIn(await git.maybe(['ls-files', '-z'], { env })) : []);
  const litter = (await versionsBefore(git, before, after)).filter((file) => isAbsent(file) && !staged.has(file.path));
  const kept = await treeWithVersions(clone.repo, after, litter);
  if (litter.length) await tree.takeFilesOf(kept);
  return withoutStoredForms(clone, tree, base, kept);
}

/** A hook that formats files often fails for having changed them. It then gets a second run, as it would from a person. */
async function preCommit(
  place: HookPlace,
  placed: PlacedWork,
  tree: string,
  isSecondRun = false,
): Promise<{ tree: string; refusal?: Refusal }> {
  const { parents, base } = placed;
  place.tree.showStaged(parents[0], parents[1]);
  const ran = await runPreCommit(place);
  const after = ran ? await afterHook(place, base, tree) : tree;
  if (ran?.refusal && after !== tree && !isSecondRun) return preCommit(place, placed, after, true);
  if (ran) place.tree.showStaged(parents[0], parents[1]);
  return { tree: after, refusal: ran?.refusal };
}

export async function commitWork(
  job: JobTurn,
  todo: Todo,
  placed: PlacedWork,
  /** `isOnTop`: the agent's commits follow the one that it was given, and so do not replace it. */
  work: { tree: string; summary: string; checkChange?: string; said: string[]; isOnTop: boolean },
): Promise<Pick<CapturedWork, 'tree' | 'changes' | 'commit' | 'unpushable'>> {
  const { served, signal } = job;
  const { clone } = served.run;
  const { config, launcher } = served.session;
  const { base, parents, earlier, branch } = placed;
  const place = { clone, tree: placed.tree, signal };
  const staged = await withoutStoredForms(clone, placed.tree, base, await withFiltersApplied(clone, placed, work.tree));
  const stagedChanges = await changesBetween(served.git, base, staged);
  if (stagedChanges.length === 0 && parents.length === 1 && !earlier) return { tree: staged, changes: [] };

  const before = earlier && (work.said.length === 0 || work.isOnTop) ? await messagesOf(served, '-1', earlier) : [];
  const forms = todoMessageForms(served, todo, { ...work, mark: job.turn.id, earlier: before });
  const [first = ''] = forms;
  const screening = { git: served.git, user: clone.user, launcher, allowed: config.allow_credentials };
  const leakIn = async (tree: string, changes: FileChange[]) =>
    (await filterFailure(clone, { base, tree, changes })) ?? screenWork(changes, screening);
  // Work for the user's own tree becomes no commit of theirs, and leaves this machine only by their hand or their `publish`.
  const isPublished = !!served.steps.publish?.run;
  if (staysInUserTree(job) || (deliveryOf(job.goal) === 'work_tree' && !isPublished)) {
    const commit = await commitTree(clone.repo, { tree: staged, parents, message: first });
    const unpushable = isPublished ? await leakIn(staged, stagedChanges) : undefined;
    return { tree: staged, changes: stagedChanges, commit, unpushable };
  }

  const { tree, refusal } = await preCommit(place, placed, staged);
  const changes = tree === staged ? stagedChanges : await changesBetween(served.git, base, tree);
  const refused = (await leakIn(tree, changes)) ?? hookFailure(refusal);
  // The user's own `publish` writes a message of its own.
  const isJudged = !refused && (deliveryOf(job.goal) === 'landing' || !isPublished);
  const judged = isJudged ? await acceptedMessage(place, forms) : { message: first };
  const commit = await commitTree(clone.repo, { tree, parents, message: withOurTrailers(judged.message, first) });
  const unpushable =
    refused ??
    hookFailure(judged.refusal, HOW_TO_REWORD) ??
    hookFailure(branch ? await runPrePush(place, { branch, commit, from: parents[0] }) : undefined);
  return { tree, changes, commit, unpushable };
}

/** What an agent should know before it starts, so that no turn is spent on a message. */
export function commitAdvice(job: JobTurn): string[] {
  const isJudged = deliveryOf(job.goal) !== 'work_tree' && job.served.run.clone.userGit.hooks.names.has('commit-msg');
  const advice =
    'A hook judges commit messages here. Commit your work in the style of "git log", and loopx keeps your message.';
  return isJudged ? [advice] : [];
}
