/** Takes the agent's own change out of its work tree, and keeps whatever else it left there. */

import { rmSync } from 'node:fs';
import type { Todo } from '../../core/model.ts';
import { listed, shellWord } from '../../core/text.ts';
import { addNote } from '../../core/todo/note.ts';
import { type Carried, carryOver } from '../../workspace/carry-over.ts';
import { keptFolder, linkFiles } from '../../workspace/kept-files.ts';
import { seeing } from '../../workspace/repository/foreign-objects.ts';
import { filesUnder } from '../../workspace/walk.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import type { PlacedWork } from './stages.ts';

export interface OwnWork extends Carried {
  /** What the next agent and the person must know about things that are not part of it. */
  remarks: string[];
}

const folderOfIgnored = ({ top }: WorkTree, todo: Todo) => keptFolder(top, `${todo.id}.ignored`);

/** Puts back the ignored files that the last turn on the Todo wrote on this machine, so that the next can add them. */
export function restoreIgnored(tree: WorkTree, todo: Todo) {
  const folder = folderOfIgnored(tree, todo);
  linkFiles(folder, tree.top, filesUnder(folder, ''));
}

function keepIgnored({ served }: JobTurn, todo: Todo, tree: WorkTree, paths: string[]): string[] {
  const folder = folderOfIgnored(tree, todo);
  rmSync(folder, { recursive: true, force: true });
  if (paths.length === 0) return [];
  linkFiles(tree.top, folder, paths);
  const names = listed(paths, 10);
  served.run.notice(
    `${todo.id}: the agent wrote ${names}, which git ignores. It is not committed, and is kept in ${folder}`,
  );
  return [
    `Not committed, since git ignores it, so the checks run without it: ${names}. To commit such a file, run "git add -f" on it.`,
  ];
}

/** Stashes and branches that HEAD does not lead to are no part of the work. Their commits stay in the private clone. */
async function keepSideWork({ served }: JobTurn, todo: Todo, tree: WorkTree): Promise<string[]> {
  const { inner, repo } = tree;
  const head = inner.position().commit;
  const remarks: string[] = [];
  for (const { commit, isStash } of inner.sideWork()) {
    if (commit === head || (await repo.git.has(commit))) continue;
    const isInHead =
      head && (await repo.git.run(['merge-base', '--is-ancestor', commit, head], seeing(inner.objects))).ok;
    if (isInHead || !(await tree.takeCommit(commit))) continue;
    const [what, command] = isStash ? ['A stash', 'stash apply'] : ['Another branch', 'log'];
    const left = `${what} was left, and is not part of the work.`;
    const [fetch, show] = [`git fetch ${shellWord(repo.commonDir)} ${commit}`, `git ${command} ${commit}`];
    served.run.notice(`${todo.id}: ${left} To get it: ${fetch} && ${show}`);
    remarks.push(`${left} On the same machine, an agent can run "${show}", and a person can after "${fetch}".`);
  }
  return remarks;
}

/** Afterwards the tracked files of the work tree are those of the tree that it gives. */
export async function ownWork(job: JobTurn, todo: Todo, placed: PlacedWork): Promise<OwnWork> {
  const { tree: files, leftOut, flattened } = await placed.tree.takeStock();
  const carried = await carryOver(placed.tree, files, placed);
  const remarks = [
    ...keepIgnored(job, todo, placed.tree, leftOut),
    ...(flattened.length
      ? [`${listed(flattened)} had a git repository of its own. Its files were committed without that.`]
      : []),
    ...(await keepSideWork(job, todo, placed.tree)),
  ];
  if (carried.tree !== files) await placed.tree.takeFilesOf(carried.tree);
  return { ...carried, remarks };
}

/** Adds to a conclusion a note on the Todo for each remark that it does not have yet. */
export function withRemarks(remarks: string[], conclusion: Conclusion): Conclusion {
  const end: Conclusion['end'] = (tx, g, own) => {
    for (const text of remarks)
      if (own.todo && !own.todo.notes.some((note) => note.text === text)) addNote(tx, g, own.todo, text);
    return conclusion.end(tx, g, own);
  };
  return { ...conclusion, end };
}
