import type { Session } from '../../app/session/session.ts';
import type { Offered } from './stages.ts';

/**
 * Lends `use` a session in a clean tree at the offered work. Its logs lie with the job's. Throws `setup_failed` or
 * `build_failed`.
 */
export async function inCleanSession<T>(
  { job, placed, captured }: Offered,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const { served, signal } = job;
  const { options } = placed.tree;
  const isBorrowing = options.borrowsDependencies && !options.config.setup;
  const { top } = served.run.clone.user;
  if (isBorrowing && top) await served.addedDependencies.note(placed.tree, captured.changes, top);
  return served.inCleanTree(captured.commit ?? placed.parents[0], { signal, largeFiles: placed.largeFiles }, (tree) =>
    use(served.sessionIn(tree, placed.tree.checkout()).with({ signal })),
  );
}
