/** Edits that no open Todo answers for: those of a dropped Todo, and of a runner's plan or audit turn. */

import { pathsOutside } from '../../core/scope.ts';
import { versionsBefore } from '../../git/changes.ts';
import type { Session } from '../session/session.ts';
import { beginWork, moveEdits, pauseWork, removeRecord, workRecords } from './work-record.ts';

/** The name of the work record for a turn that has no Todo. No Todo can have this id. */
const NO_TODO = '_none';

/** Runs an agent that has no Todo, and remembers what it changes. */
export async function notingEdits<T>({ repo }: Session, goalId: string, agent: string, work: () => Promise<T>) {
  await beginWork(repo, goalId, { todo: NO_TODO, agent });
  return work().finally(() => pauseWork(repo, goalId, NO_TODO));
}

/** Counts such edits for a Todo whose work has just begun, as far as the work tree still has them as they were left. */
export async function takeOverLeftEdits(session: Session, goalId: string, todo: string) {
  const { repo } = session;
  const records = workRecords(repo, goalId);
  const own = records.find((record) => record.todo === todo);
  const paused = records.filter((record) => record !== own && !record.agent);
  if (!own || paused.length === 0) return;
  const left = await session.peek((tx) => {
    const g = session.goal(tx, goalId);
    return paused.flatMap((record) => {
      if (record.todo === NO_TODO) return record;
      const old = g.todos.has(record.todo) ? undefined : tx.finished(g, record.todo);
      return old?.status === 'dropped' ? { ...record, unjudged: pathsOutside(old.write_scope, record.unjudged) } : [];
    });
  });
  for (const record of left) {
    const changedSince = await versionsBefore(repo.git, record.base.tree, own.base.tree);
    const isGone = new Set(changedSince.map(({ path }) => path));
    moveEdits(repo, goalId, record, todo, (path) => !isGone.has(path));
  }
  if (left.some((record) => record.todo === NO_TODO)) removeRecord(repo, goalId, NO_TODO);
}
