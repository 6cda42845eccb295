/** The last commit of a Goal's branch, which adds its standing lessons to the project's instructions. */

import { LoopxError } from '../../core/errors.ts';
import type { GoalState } from '../../core/model.ts';
import { INSTRUCTION_FILES, recordLessons, unwrittenLessons, withLessons } from '../../core/steering/lessons.ts';
import { plural } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { treeWithFile } from '../../git/merge.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { ownCommit } from '../commit/own-commit.ts';
import type { Trial } from '../delivery/trial.ts';
import type { LandingGoal } from './landing-goal.ts';

/**
 * The file that takes the lessons, with its text. A link is passed over, since it usually leads to another of these
 * files. Gives nothing where that leaves none, or where the file is not plain UTF-8, as when it is encrypted.
 */
async function instructionsAt(git: Git, commit: string): Promise<{ path: string; text: string } | undefined> {
  const listing = await git.text(['ls-tree', '-z', '--full-tree', commit, '--', '.', '.github/']);
  const entries = listing.split('\0').map((entry) => ({ mode: entry.slice(0, 6), path: entry.split('\t')[1] ?? '' }));
  const found = INSTRUCTION_FILES.flatMap((name) =>
    entries.filter(({ path }) => path.toLowerCase() === name.toLowerCase()),
  );
  if (found.length === 0) return { path: INSTRUCTION_FILES[0], text: '' };
  const file = found.find(({ mode }) => mode.startsWith('100'));
  if (!file) return undefined;
  const { ok, stdout } = await git.run(['cat-file', 'blob', `${commit}:${file.path}`]);
  const text = stdout.toString();
  return ok && !text.includes('\0') && Buffer.from(text).equals(stdout) ? { path: file.path, text } : undefined;
}

const unlessHookRefused = (error: unknown) =>
  error instanceof LoopxError && error.code === 'hook_failed' ? undefined : Promise.reject(error);

/** `tryOnTip` runs the Goal's checks on a commit that is meant to follow a tip. A lesson never holds the work up. */
export async function commitLessons(
  served: LandingGoal,
  g: GoalState,
  tryOnTip: (tip: string, commit: string) => Promise<Trial>,
): Promise<void> {
  const { run, session, branches, git } = served;
  const lessons = unwrittenLessons(g).map(({ text }) => text);
  if (lessons.length === 0 || g.todos.size > 0) return;
  const leaveInState = (why: string) =>
    run.notice(`The standing lessons are in no file, because ${why}. Later Goals get them in their packets.`);
  const tip = await served.tip(g.progress.tip);
  const file = await instructionsAt(git, tip);
  if (!file) return leaveInState("the project's instructions are a link, or are not plain text");

  const text = withLessons(file.text, lessons);
  const tree = text === file.text ? undefined : await treeWithFile(session.repo, tip, file.path, text);
  const message = `Add ${plural(lessons.length, 'lesson')} to ${file.path}\n\nAgents read this file in all later work. Change or remove what you disagree with.\n\nLoopx-Goal: ${served.id}\n`;
  const commit = tree && (await ownCommit(served, { tree, parents: [tip], message }).catch(unlessHookRefused));
  if (tree && !commit) return leaveInState('a hook has refused the message of their commit');
  const { failure } = commit ? await tryOnTip(tip, commit) : {};
  if (failure) return leaveInState(`with them in ${file.path}, ${failure.summary}`);
  const moves = commit ? [{ ref: branchRef(branches.into), from: tip, to: commit }] : [];
  await run.branches.moveWith(session, moves, (on) =>
    on.change('run lessons', { tip }, (tx, now) => {
      if (commit) now.progress.tip = commit;
      return recordLessons(tx, now, lessons, file.path) ?? {};
    }),
  );
  served.noteReached(commit);
  if (commit) run.notice(`Added ${plural(lessons.length, 'lesson')} to ${file.path}. Read them before you merge.`);
}
