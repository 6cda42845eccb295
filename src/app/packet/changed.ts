import type { Draft } from '../../core/draft.ts';
import type { GoalState, Todo } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import type { WorkTreeState } from '../../git/worktree.ts';
import type { Session } from '../session/session.ts';
import { changedSoFar } from '../todo/changes.ts';

/** The commits that hold the work of other Todos. They are needed only where this one has pushed some. */
export const othersCommits = (tx: Draft, g: GoalState, todo: Todo | undefined) =>
  todo?.code?.pushed ? tx.allTodos(g).flatMap(({ id, code }) => (id !== todo.id && code?.commit) || []) : [];

/** The files that a Todo's earlier turns changed. For work made elsewhere, they are read from its pushed commits. */
export async function filesChanged(
  session: Session,
  goalId: string,
  todo: Todo,
  seen: WorkTreeState,
  others: string[],
) {
  const here = await changedSoFar(session, goalId, todo, seen);
  const { code, created_at, changed_files } = todo;
  if (here.length || !code?.pushed || !code.commit || !created_at) return here;
  if (changed_files?.length) return changed_files.map(({ path }) => path);
  const { git } = session.repo;
  const not = seen.commit && !(await git.contains(seen.commit, code.commit)) ? [...others, seen.commit] : others;
  const input = `${[code.commit, ...not.map((commit) => `^${commit}`)].join('\n')}\n`;
  const commits = await git.text(['rev-list', '--ignore-missing', `--since=${created_at}`, '--stdin'], { input });
  const names = ['diff-tree', '--stdin', '-r', '-z', '--name-only', '--no-commit-id'];
  return commits ? unique((await git.text(names, { input: `${commits}\n` })).split('\0').filter(Boolean)).sort() : [];
}
