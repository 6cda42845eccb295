import type { Session } from '../../../app/session/session.ts';
import { missingJobs } from '../../../core/agent-jobs/dispatch.ts';
import type { Draft } from '../../../core/draft.ts';
import { LoopxError } from '../../../core/errors.ts';
import { codeRepository } from '../connect.ts';
import { capacityOf } from './job.ts';

/**
 * After a write that has made work ready, as a plan or a landing does. An agent job starts further jobs itself, which
 * saves a run of the sync workflow. Any other writer asks for that run. Returns whether to ask, and warnings.
 */
export async function announceWork(session: Session, tx: Draft): Promise<{ wantsSync: boolean; warnings: string[] }> {
  const isDue = missingJobs(tx, capacityOf(session)).length > 0;
  if (!isDue || !session.options.env.LOOPX_JOBS) return { wantsSync: isDue, warnings: [] };
  const writer = session.with({ op_id: undefined, actor: { kind: 'ci', id: 'github' }, signal: undefined });
  try {
    const { startJobs } = await import('./dispatch.ts');
    await startJobs(
      { session, write: (plan) => writer.write('github dispatch', null, plan) },
      await codeRepository(session),
    );
    return { wantsSync: false, warnings: [] };
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    return { wantsSync: false, warnings: [`No further job could be started. ${error.message}`] };
  }
}
