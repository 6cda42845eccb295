/** The requests that read CI. */
import type { components } from '@octokit/openapi-types';
import type { CiJob, Remark } from '../../port/model.ts';
import { PAGE } from './client.ts';
import type { Requests } from './requests.ts';

/** One run of a workflow of Actions. It exists before its jobs do. */
export interface WorkflowRun {
  id: number;
  name: string;
  path: string;
  event: string;
  branch: string;
  commit: string;
  suite?: number;
  result: string;
  url: string;
  at: string;
}

/** How much of a job's log is read at most, and how much of its end is kept. */
const LOG = { readBytes: 50_000_000, keptCharacters: 1_000_000 };

const resultOf = (raw: { status: string | null; conclusion: string | null }) =>
  (raw.status === 'completed' && raw.conclusion) || 'pending';

export const checkRuns = (github: Requests, ref: string): Promise<CiJob[]> =>
  github.list('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ref }, (page) =>
    page.check_runs.map((raw) => ({
      name: raw.name,
      result: resultOf(raw),
      url: raw.html_url ?? raw.details_url ?? undefined,
      summary: raw.output.title ?? undefined,
      at: raw.started_at ?? undefined,
      run: {
        id: Number(raw.id),
        suite: raw.check_suite?.id,
        hasLog: raw.app?.slug === 'github-actions',
        annotations: raw.output.annotations_count,
        startedAt: raw.started_at ?? undefined,
        completedAt: raw.completed_at ?? undefined,
      },
    })),
  );

/** The latest status of each context. The combined `state` is no use: it is `pending` when there are none. */
export const statuses = (github: Requests, ref: string): Promise<CiJob[]> =>
  github.list('GET /repos/{owner}/{repo}/commits/{ref}/status', { ref }, (page) =>
    page.statuses.map(({ context, state, target_url, description, created_at }) => ({
      name: context,
      result: state,
      url: target_url ?? undefined,
      summary: description ?? undefined,
      at: created_at,
    })),
  );

const toRun = (raw: components['schemas']['workflow-run']): WorkflowRun => ({
  id: Number(raw.id),
  name: raw.name || raw.path,
  path: raw.path,
  event: raw.event,
  branch: raw.head_branch ?? '',
  commit: raw.head_sha,
  suite: Number(raw.check_suite_id),
  result: resultOf(raw),
  url: raw.html_url,
  at: raw.created_at,
});

export const workflowRuns = (github: Requests, head_sha: string): Promise<WorkflowRun[]> =>
  github.list('GET /repos/{owner}/{repo}/actions/runs', { head_sha }, (page) => page.workflow_runs.map(toRun));

/** The newest runs of the merge queue. */
export async function mergeGroupRuns(github: Requests): Promise<WorkflowRun[]> {
  const query = { event: 'merge_group', per_page: PAGE };
  return (await github.request('GET /repos/{owner}/{repo}/actions/runs', query)).workflow_runs.map(toRun);
}

/** A run's jobs, for a token that cannot read them as check runs. */
export const jobsOf = (github: Requests, { id: run_id, suite }: WorkflowRun): Promise<CiJob[]> =>
  github.list('GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs', { run_id }, (page) =>
    page.jobs.map((raw) => ({
      name: raw.name,
      result: resultOf(raw),
      url: raw.html_url ?? undefined,
      at: raw.started_at,
      run: { id: Number(raw.id), suite, hasLog: true, annotations: 0 },
    })),
  );

/** A check run's annotations, failures first: a runner's deprecation warnings often come before them. */
export async function annotations(github: Requests, check_run_id: number): Promise<Remark[]> {
  const route = 'GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations';
  const all = await github.request(route, { check_run_id, per_page: PAGE });
  const failures = all.filter((raw) => raw.annotation_level === 'failure');
  return (failures.length > 0 ? failures : all).map((raw) => ({
    path: raw.path,
    line: raw.start_line,
    text: raw.message ?? raw.title ?? '',
  }));
}

/** The end of the log of a job of Actions. */
export async function jobLog({ octokit, at }: Requests, job_id: number): Promise<string> {
  const { data } = await octokit.request('GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs', {
    ...at,
    job_id,
    request: { parseSuccessResponseBody: false },
  });
  const decoder = new TextDecoder();
  let [log, bytes] = ['', 0];
  for await (const chunk of data as AsyncIterable<Uint8Array>) {
    log = (log + decoder.decode(chunk, { stream: true })).slice(-LOG.keptCharacters);
    bytes += chunk.length;
    if (bytes > LOG.readBytes) break;
  }
  return log;
}
