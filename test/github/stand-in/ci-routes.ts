import type { Forge, Remark } from './forge.ts';
import { found, Refusal, route, type Schema } from './route.ts';
import { web } from './shapes.ts';

function progress(result: string) {
  const isOpen = ['queued', 'in_progress'].includes(result);
  return { status: (isOpen ? result : 'completed') as 'completed', conclusion: isOpen ? null : (result as 'success') };
}

const EXIT_CODE: Remark = { path: '.github', line: 1, text: 'Process completed with exit code 1.' };

/** Those of other apps, and the jobs of Actions. */
const checkRuns = (forge: Forge) => [
  ...forge.runs.map((run) => ({ ...run, suite: 1, app: 'other-ci' })),
  ...forge.workflowRuns.flatMap(({ id: suite, sha, at, jobs }) =>
    jobs.map((job) => ({
      ...job,
      sha,
      at,
      suite,
      app: 'github-actions',
      remarks: job.result === 'failure' ? [EXIT_CODE] : [],
    })),
  ),
];

route('get', '/repos/{owner}/{repo}/commits/{ref}/check-runs', 'checks=read', ({ forge, params, page }) => {
  const runs = checkRuns(forge).filter(({ sha }) => sha === params.ref);
  const check_runs = page(runs).map(
    ({ id, name, result, at, remarks, suite, app }): Schema<'check-run'> => ({
      id,
      name,
      ...progress(result),
      started_at: at,
      completed_at: progress(result).conclusion && at,
      check_suite: { id: suite },
      app: { slug: app },
      html_url: `${web(forge)}/runs/${id}`,
      output: { title: null, annotations_count: remarks.length },
    }),
  );
  return { total_count: runs.length, check_runs };
});

route('get', '/repos/{owner}/{repo}/actions/runs', 'actions=read', ({ forge, query, page }) => {
  const runs = forge.workflowRuns.filter(
    ({ sha, event }) => sha === (query.get('head_sha') ?? sha) && event === (query.get('event') ?? event),
  );
  const workflow_runs = page(runs.toReversed()).map(({ id, sha, name, path, event, branch, result, at }) => ({
    id,
    name,
    path,
    event,
    ...progress(result),
    head_sha: sha,
    head_branch: branch ?? null,
    check_suite_id: id,
    created_at: at,
    html_url: `${web(forge)}/actions/runs/${id}`,
  }));
  return { total_count: runs.length, workflow_runs };
});

route('get', '/repos/{owner}/{repo}/actions/runs/{run_id}/jobs', 'actions=read', ({ forge, params, page }) => {
  const { jobs, at } = found(forge.workflowRuns.find(({ id }) => id === Number(params.run_id)));
  const shown = page(jobs).map(({ id, name, result }) => ({
    id,
    name,
    ...progress(result),
    started_at: at,
    html_url: `${web(forge)}/runs/${id}`,
  }));
  return { total_count: jobs.length, jobs: shown };
});

route('get', '/repos/{owner}/{repo}/actions/jobs/{job_id}/logs', 'actions=read', ({ params }) => {
  throw new Refusal(302, 'Found', { location: `/logs/${params.job_id}` });
});

route('get', '/repos/{owner}/{repo}/check-runs/{check_run_id}/annotations', 'checks=read', ({ forge, params, page }) =>
  page(found(checkRuns(forge).find(({ id }) => id === Number(params.check_run_id))).remarks).map((remark) => ({
    path: remark.path,
    start_line: remark.line,
    message: remark.text,
    annotation_level: remark.level ?? 'failure',
  })),
);

route('get', '/repos/{owner}/{repo}/commits/{ref}/status', 'statuses=read', ({ forge, params, page }) => {
  const latest = [
    ...new Map(forge.statuses.filter(({ sha }) => sha === params.ref).map((s) => [s.context, s])).values(),
  ];
  const statuses = page(latest).map(({ context, state, description, at }) => ({
    context,
    created_at: at,
    state,
    description: description ?? null,
    target_url: `https://ci.example/${encodeURIComponent(context)}`,
  }));
  return { total_count: latest.length, statuses };
});

route('post', '/repos/{owner}/{repo}/statuses/{sha}', 'statuses=write', ({ forge, params, body }) => {
  if ((body.description ?? '').length > 140)
    throw new Refusal(422, 'description is too long (maximum is 140 characters)');
  forge.status(found(params.sha), body.context ?? 'default', body.state, body.description ?? undefined);
  return { state: body.state };
});
