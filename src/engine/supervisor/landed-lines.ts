/**
 * Work is searched as it was offered, and may land on top of other work in the same files. Only this machine has the
 * offered tree, so here the lines get the numbers of the commit that landed, which everybody can read.
 */

import { parsePatch } from 'diff';
import type { Session } from '../../app/session/session.ts';
import { same, type UnnoticedLine, unique } from '../../core/model.ts';
import { lineAfter } from '../../core/proof/line-numbers.ts';
import { findTodo, updateTodo } from '../../core/todo/find.ts';
import type { Git } from '../../git/git.ts';

const DIFF = ['--literal-pathspecs', 'diff-tree', '-r', '-p', '-U0', '--no-ext-diff', '--no-textconv'];

async function renumbered(git: Git, from: string, to: string, lines: UnnoticedLine[]): Promise<UnnoticedLine[]> {
  let moved = lines;
  for (const path of unique(lines.map(({ file }) => file))) {
    const [patch] = parsePatch((await git.maybe([...DIFF, from, to, '--', path])) ?? '');
    const numberOf = (line: number) => lineAfter(patch?.hunks ?? [], line) ?? line;
    moved = moved.map((each) => (each.file === path ? { ...each, line: numberOf(each.line) } : each));
  }
  return moved;
}

/** For those of these Todos that have landed, or for all. */
export async function renumberLandedLines(session: Session, ids?: string[]) {
  const todos = await session.peek((tx) => {
    const g = session.goal(tx);
    return ids ? ids.flatMap((id) => tx.finished(g, id) ?? []) : tx.allFinished(g);
  });
  for (const { id, code, broken_lines: searched } of todos) {
    const { tree, commit, merged } = code ?? {};
    if (!searched?.unnoticed || searched.commit || !tree || !merged || merged === commit) continue;
    const unnoticed = await renumbered(session.repo.git, tree, merged, searched.unnoticed);
    if (same(unnoticed, searched.unnoticed)) continue;
    await session.change('run search', { todo: id }, (tx, g) => {
      const todo = findTodo(tx, g, id);
      if (!same(todo.broken_lines, searched)) return {};
      updateTodo(tx, g, Object.assign(todo, { broken_lines: { ...searched, commit: merged, unnoticed } }));
      tx.emit(g, 'lines_searched', { todo: id, unnoticed: unnoticed.length });
      return {};
    });
  }
}
