import type { Session } from '../../../app/session/session.ts';
import type { BaseTips } from '../../../core/agent-jobs/capacity.ts';
import { type EndedJob, liveDispatches, planDispatch } from '../../../core/agent-jobs/dispatch.ts';
import type { Draft } from '../../../core/draft.ts';
import { LoopxError } from '../../../core/errors.ts';
import { randomId } from '../../../core/ids.ts';
import { plural } from '../../../core/text.ts';
import type { SyncState } from '../../sync/state.ts';
import type { GitHub } from '../api/api.ts';
import { AGENT_WORKFLOW_FILE } from '../setup/files.ts';
import { capacityOf } from './job.ts';
import { endedJobs } from './runs.ts';

type Plan = (tx: Draft) => { jobs: number[] };

interface Writer {
  session: Session;
  write(plan: Plan): Promise<{ jobs: number[] }>;
  dry?: boolean;
  baseTips?: BaseTips;
}

const newDispatchId = () => randomId('d', Math.random, 10);

/** A dispatch that failed in any other way may have been taken, so it counts as live until no run shows up for it. */
const isRefusal = (error: unknown): error is LoopxError =>
  error instanceof LoopxError && (error.code === 'github_forbidden' || [404, 422].includes(Number(error.facts.status)));

/** Records a dispatch if one is due, and sends it. Returns what was done, in words. */
export async function startJobs({ session, write, dry, baseTips }: Writer, github: GitHub, ended?: EndedJob[]) {
  const [capacity, dispatch] = [{ ...capacityOf(session), baseTips }, newDispatchId()];
  const { jobs } = await write((tx) => planDispatch(tx, capacity, dispatch, ended));
  if (jobs.length === 0) return [];
  const started = [`Start ${plural(jobs.length, 'agent job')}`];
  if (dry) return started;
  try {
    await github.request('POST /repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches', {
      workflow_id: AGENT_WORKFLOW_FILE,
      ref: await github.defaultBranch(),
      inputs: { dispatch, jobs: JSON.stringify(jobs) },
    });
    return started;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const why = `GitHub does not start ${AGENT_WORKFLOW_FILE}. ${error.message}.`;
    const refused = jobs.map((job) => ({ dispatch, job, why, isRefused: true }));
    await write((tx) => planDispatch(tx, capacity, dispatch, refused));
    return [];
  }
}

/** The last step of a sync. It makes no request unless a job is live or work is ready. */
export async function dispatchAgents(run: SyncState, github: GitHub, baseTips: BaseTips): Promise<string[]> {
  const { session, tx, dry } = run;
  const ended = await endedJobs(github, liveDispatches(tx), tx.now);
  return startJobs({ session, dry, baseTips, write: (plan) => run.apply('dispatch', plan) }, github, ended);
}
