/** The size of what a Goal has changed. The audit stores it, so that any clone can show it without the code. */

import type { ChangedFile, Code, GoalChange } from '../model.ts';
import { kindOfFile } from '../proof/kinds-of-file.ts';
import { plural, shellWord } from '../text.ts';

/** What the Goal's work has changed, as git sees it. */
export interface GoalDiff {
  files: ChangedFile[];
  /** The commit before the work, if all that follows it is the Goal's. */
  from?: string;
  /** The command that shows it in full, in a clone that has the code. */
  command: string;
  /** The remote from which a person must fetch that code first. */
  remote?: string;
}

const MOST_FILES = 30;

const sizeOf = ({ added, removed }: ChangedFile) => added + removed;
const isCode = ({ path }: ChangedFile) => kindOfFile(path) === 'code';

/** A first run commits this file by itself, so it is kept however many files are larger. */
export const isConfig = ({ path }: Pick<ChangedFile, 'path'>) => path === '.loopx/config.yaml';

export function changeOf({ files, from, command, remote }: GoalDiff, { branch, commit, tree }: Code): GoalChange {
  const fetch = remote ? `git fetch ${[remote, ...(branch ? [branch] : [])].map(shellWord).join(' ')} && ` : '';
  return {
    from,
    commit,
    tree,
    files: files.length,
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
    largest: files
      .toSorted((a, b) => Number(isCode(b)) - Number(isCode(a)) || sizeOf(b) - sizeOf(a))
      .filter((file, index) => index < MOST_FILES || isConfig(file)),
    command: fetch + command,
  };
}

export const linesInWords = ({ added, removed }: Pick<ChangedFile, 'added' | 'removed'>) => `+${added} -${removed}`;

export const sizeInWords = (change: GoalChange) => `${plural(change.files, 'file')}, ${linesInWords(change)}`;
