/** Finds the lines that no test noticed in another version of the code than the one that was searched. */

import type { Todo, UnnoticedLine } from '../../core/model.ts';
import { lineAfter } from '../../core/proof/line-numbers.ts';
import { unnoticedIn } from '../../core/proof/proof.ts';
import { filesBetween, hunksOf } from './files.ts';
import type { CodeSource } from './source.ts';

export interface Mark extends UnnoticedLine {
  todo: string;
  /** The line is not in this version, so `file` and `line` are as they were searched. */
  isGone?: boolean;
}

/** A Todo's lines, as they are numbered in `to`. */
export async function marksIn(source: CodeSource, todo: Todo, to: string): Promise<Mark[]> {
  const marks = unnoticedIn(todo).map((each): Mark => ({ ...each, todo: todo.id }));
  if (marks.length === 0) return [];
  const searched = todo.broken_lines?.commit ?? todo.code?.tree ?? '';
  // Only the machine that took the turn keeps the Todo's own tree. As the work lands, it sees to it that the
  // numbers hold for the commit that landed too.
  const from = (await source.resolve(searched)) ?? (await source.resolve(todo.code?.merged ?? searched));
  if (!from) return marks.map((mark) => ({ ...mark, isGone: true }));
  const changed = (await filesBetween(source, { from, to })).filter(({ path, oldPath = path }) =>
    marks.some(({ file }) => file === oldPath),
  );
  const hunks = await hunksOf(source, { from, to }, changed, 0);
  return marks.map((mark) => {
    const file = changed.find(({ path, oldPath = path }) => oldPath === mark.file);
    if (!file) return mark;
    const line = file.isBinary ? undefined : lineAfter(hunks.get(file.path) ?? [], mark.line);
    return line ? { ...mark, file: file.path, line } : { ...mark, isGone: true };
  });
}
