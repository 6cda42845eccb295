import type { Session } from '../../app/session/session.ts';
import { kindOf } from '../../core/error-codes.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { followsPulls } from '../../core/pull/link.ts';
import type { Adapter } from '../port/adapter.ts';

/**
 * Reads the Goals' pull requests into the state, which settles `pr_open`, `ci_passed`, `pr_merged` and merges.
 * It posts nothing. Returns warnings; it throws only if `strict`.
 */
export async function readPulls(session: Session, adapter: Adapter, { strict = false } = {}): Promise<string[]> {
  if (!adapter.hostsCode) return [];
  const { any, linked } = await session.peek((tx) => {
    const goals = [...tx.state.goals.values()].filter((g) => g.goal.status !== 'closed' && followsPulls(tx, g));
    return {
      any: goals.length > 0,
      linked: goals.some((g) =>
        [...g.pulls.values()].some(({ state, todos }) => todos.length && state !== 'merged' && state !== 'closed'),
      ),
    };
  });
  if (!any) return [];
  try {
    const [{ SyncState }, { lookAtPulls }, repository] = await Promise.all([
      import('./state.ts'),
      import('./read.ts'),
      adapter.code(),
    ]);
    const run = new SyncState(session, adapter.name);
    await run.refresh();
    const news = await lookAtPulls(run, repository, await repository.pulls());
    await run.apply('read', (tx) => {
      news.record(tx);
      return {};
    });
    const [problem] = run.problems;
    if (problem)
      throw new LoopxError(problem.code, problem.message, { exit: EXIT.unreachable, next: ['loopx doctor'] });
    return [...run.warnings];
  } catch (error) {
    if ((strict && linked) || !(error instanceof LoopxError) || kindOf(error).fault !== 'forge') throw error;
    return [`Pull requests were not read. ${error.message}`];
  }
}
