/** Asks GitHub which of the dispatched jobs have ended without saying so: cancelled, lost, or failed before loopx ran. */

import type { EndedJob } from '../../../core/agent-jobs/dispatch.ts';
import type { Dispatch } from '../../../core/model.ts';
import { msBetween } from '../../../core/time.ts';
import { unlessNotFound } from '../../port/failures.ts';
import type { GitHub } from '../api/api.ts';
import { PAGE } from '../api/client.ts';
import { AGENT_WORKFLOW_FILE } from '../setup/files.ts';
import { jobName, runTitle } from './job.ts';

/** The list of runs lags, and a dispatch is recorded a moment before it is sent. */
const SHOWS_WITHIN_MS = 300_000;
/** How far the clock of the machine that dispatched may be ahead of GitHub's. */
const CLOCK_SLACK_MS = 3_600_000;

async function runsOf(github: GitHub, dispatches: Dispatch[]) {
  const query = { workflow_id: AGENT_WORKFLOW_FILE, per_page: PAGE };
  const runs = [];
  for (let page = 1; ; page++) {
    const listed =
      (
        await unlessNotFound(
          github.request('GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs', { ...query, page }),
        )
      )?.workflow_runs ?? [];
    runs.push(...listed);
    const titles = runs.map(({ display_title }) => display_title);
    const oldest = listed[PAGE - 1]?.created_at;
    const mayFollow = ({ id, at }: Dispatch) =>
      oldest && !titles.includes(runTitle(id)) && msBetween(oldest, at) < CLOCK_SLACK_MS;
    if (!dispatches.some(mayFollow)) return runs;
  }
}

export async function endedJobs(github: GitHub, dispatches: Dispatch[], now: string): Promise<EndedJob[]> {
  const runs = dispatches.length ? await runsOf(github, dispatches) : [];
  const ended: EndedJob[] = [];
  for (const { id: dispatch, at, jobs } of dispatches) {
    const run = runs.find(({ display_title }) => display_title === runTitle(dispatch));
    if (!run) {
      const why = 'GitHub shows no run for the last dispatch.';
      if (msBetween(at, now) > SHOWS_WITHIN_MS) ended.push(...jobs.map((job) => ({ dispatch, job, why })));
      continue;
    }
    const query = { run_id: Number(run.id), per_page: PAGE };
    const shown = (await github.request('GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs', query)).jobs;
    for (const job of jobs) {
      const seen = shown.find(({ name }) => name === jobName(job));
      if (run.status !== 'completed' && seen?.status !== 'completed') continue;
      const step = seen?.steps?.find(({ conclusion }) => conclusion === 'failure')?.name;
      const how = `${seen?.conclusion ?? run.conclusion}${step ? `, at the step "${step}"` : ''}`;
      ended.push({ dispatch, job, why: `The last job ended with ${how}: ${run.html_url}` });
    }
  }
  return ended;
}
