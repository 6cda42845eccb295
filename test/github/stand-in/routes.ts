import { BOT, type Comment, type Forge, type Thread } from './forge.ts';
import { type Call, found, Refusal, route, type Schema } from './route.ts';

const web = (forge: Forge) => `https://github.example/${forge.name}`;
const user = (login: string) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });
const threadUrl = (forge: Forge, { pull, number }: Thread) => `${web(forge)}/${pull ? 'pull' : 'issues'}/${number}`;
const threadOf = ({ forge, params }: Call) =>
  found(forge.threads[Number(params.issue_number ?? params.pull_number) - 1]);
const commentOf = ({ forge, params }: Call) => found(forge.comments.find(({ id }) => id === Number(params.comment_id)));

function checkedBody(body: string | null | undefined): string {
  if ((body ?? '').length > 65_536) throw new Refusal(422, 'Body is too long (maximum is 65536 characters)');
  return body ?? '';
}

const comment = (forge: Forge, { id, thread, author, body, created, updated }: Comment): Schema<'issue-comment'> => ({
  id,
  body,
  user: user(author),
  created_at: created,
  updated_at: updated,
  issue_url: `https://api.github.example/repos/${forge.name}/issues/${thread}`,
  html_url: `${threadUrl(forge, forge.thread(thread))}#issuecomment-${id}`,
});

const common = (forge: Forge, thread: Thread) => ({
  number: thread.number,
  title: thread.title,
  body: thread.body || null,
  user: user(thread.author),
  state: thread.closed ? ('closed' as const) : ('open' as const),
  closed_at: thread.closed ?? null,
  locked: thread.locked,
  labels: thread.labels.map((name) => ({ name })),
  html_url: threadUrl(forge, thread),
});

const issue = (forge: Forge, thread: Thread): Schema<'issue'> => ({
  ...common(forge, thread),
  comments: forge.commentsOn(thread.number).length,
  ...(thread.pull && { pull_request: { html_url: threadUrl(forge, thread) } }),
});

function pull(forge: Forge, thread: Thread) {
  const { branch, head, base, fork, draft, mergeCommit } = forge.pull(thread.number);
  return {
    ...common(forge, thread),
    draft,
    merged_at: (mergeCommit && thread.closed) || null,
    merge_commit_sha: mergeCommit ?? 'f'.repeat(40),
    head: { ref: branch, sha: head, repo: { full_name: fork ? `${thread.author}/fork` : forge.name } },
    base: { ref: base, repo: { full_name: forge.name, default_branch: forge.defaultBranch } },
  };
}

route('get', '/user', 'metadata=read', ({ login }) => {
  if (login.endsWith('[bot]')) throw new Refusal(403, 'Resource not accessible by integration');
  return user(login);
});

route('get', '/repos/{owner}/{repo}', 'metadata=read', ({ forge, login }) => ({
  default_branch: forge.defaultBranch,
  has_issues: forge.hasIssues,
  permissions: { push: login !== BOT && ['admin', 'maintain', 'write'].includes(forge.roles[login] ?? '') },
}));

route('get', '/repos/{owner}/{repo}/collaborators/{username}/permission', 'metadata=read', ({ forge, params }) => {
  const role = found(forge.roles[params.username?.toLowerCase() ?? '']);
  return {
    role_name: role,
    permission: role === 'admin' ? role : ['triage', 'read'].includes(role) ? 'read' : 'write',
  };
});

route('get', '/repos/{owner}/{repo}/issues', 'issues=read', ({ forge, query, page }) => {
  const open = forge.threads.filter(({ closed, author }) => !closed && author === (query.get('creator') ?? author));
  return page(open.toReversed()).map((thread) => issue(forge, thread));
});

route('post', '/repos/{owner}/{repo}/issues', 'issues=write', ({ forge, login, body }) => {
  if (!forge.hasIssues) throw new Refusal(410, 'Issues has been disabled in this repository.');
  if (String(body.title).length > 256) throw new Refusal(422, 'title is too long (maximum is 256 characters)');
  const number = forge.openIssue({ title: String(body.title), body: checkedBody(body.body), author: login });
  return issue(forge, forge.thread(number));
});

route('get', '/repos/{owner}/{repo}/issues/comments', 'issues=read', ({ forge, query, page }) => {
  const newestFirst = query.has('sort') && query.get('direction') === 'desc';
  return page(newestFirst ? forge.comments.toReversed() : forge.comments).map((each) => comment(forge, each));
});

route('patch', '/repos/{owner}/{repo}/issues/comments/{comment_id}', 'issues=write', (call) => {
  call.forge.editComment(commentOf(call), checkedBody(call.body.body));
  return comment(call.forge, commentOf(call));
});

route('delete', '/repos/{owner}/{repo}/issues/comments/{comment_id}', 'issues=write', (call) => {
  call.forge.deleteComment(commentOf(call));
  return undefined;
});

route('get', '/repos/{owner}/{repo}/issues/{issue_number}', 'issues=read', (call) => issue(call.forge, threadOf(call)));

route('patch', '/repos/{owner}/{repo}/issues/{issue_number}', 'issues=write', (call) => {
  const thread = threadOf(call);
  if (call.body.body !== undefined) thread.body = checkedBody(call.body.body);
  if (call.body.state === 'closed') call.forge.close(thread.number);
  return issue(call.forge, thread);
});

route('get', '/repos/{owner}/{repo}/issues/{issue_number}/comments', 'issues=read', (call) =>
  call.page(call.forge.commentsOn(threadOf(call).number)).map((each) => comment(call.forge, each)),
);

route('post', '/repos/{owner}/{repo}/issues/{issue_number}/comments', 'issues=write', (call) => {
  if (threadOf(call).locked) throw new Refusal(403, 'Unable to create comment because issue is locked.');
  return comment(call.forge, call.forge.comment(threadOf(call).number, call.login, checkedBody(call.body.body)));
});

route('get', '/repos/{owner}/{repo}/pulls', 'pull_requests=read', ({ forge, params, query, page }) => {
  const matching = forge.threads.filter(({ number, pull: isPull, author }) => {
    if (!isPull) return false;
    const { base, branch, fork } = forge.pull(number);
    const head = `${fork ? author : params.owner}:${branch}`;
    const state = forge.thread(number).closed ? 'closed' : 'open';
    const wanted = ['all', state].includes(query.get('state') ?? 'open');
    return wanted && base === (query.get('base') ?? base) && head === (query.get('head') ?? head);
  });
  return page(matching.sort((a, b) => b.touched - a.touched)).map((thread) => pull(forge, thread));
});

route('post', '/repos/{owner}/{repo}/pulls', 'pull_requests=write', ({ forge, login, body }) => {
  if (forge.threads.some((thread) => !thread.closed && thread.pull?.branch === body.head)) {
    throw new Refusal(422, `A pull request already exists for ${body.head}.`);
  }
  const number = forge.openPull({
    branch: body.head,
    base: body.base,
    title: body.title,
    body: body.body,
    author: login,
  });
  return pull(forge, forge.thread(number));
});

route('get', '/repos/{owner}/{repo}/pulls/{pull_number}', 'pull_requests=read', (call) => {
  const { forge } = call;
  const thread = threadOf(call);
  const state = found(thread.pull);
  const shown = pull(forge, thread);
  const base = thread.closed ? undefined : forge.repository?.tip(state.base);
  const clean = thread.closed ? null : !base || forge.repository?.mergedTree(base, state.head) !== undefined;
  const mergeable = state.mergeable === undefined ? clean : state.mergeable;
  return { ...shown, mergeable, comments: forge.commentsOn(thread.number).length };
});

route('get', '/repos/{owner}/{repo}/pulls/{pull_number}/reviews', 'pull_requests=read', (call) =>
  call.page(found(threadOf(call).pull).reviews).map(({ id, author, state, commit, body }) => ({
    id,
    state,
    body,
    user: user(author),
    commit_id: commit,
    html_url: `${threadUrl(call.forge, threadOf(call))}#pullrequestreview-${id}`,
  })),
);

route('get', '/repos/{owner}/{repo}/pulls/{pull_number}/comments', 'pull_requests=read', (call) =>
  call.page(
    found(threadOf(call).pull).reviews.flatMap(({ id, remarks }) =>
      remarks.map(({ path, line, text }) => ({ pull_request_review_id: id, path, line, body: text })),
    ),
  ),
);

route('get', '/repos/{owner}/{repo}/commits/{ref}/check-runs', 'checks=read', ({ forge, params, page }) => {
  const runs = forge.runs.filter(({ sha }) => sha === params.ref);
  const check_runs = page(runs).map(({ id, name, result, at, remarks }): Schema<'check-run'> => {
    const running = result === 'in_progress';
    return {
      id,
      name,
      status: running ? 'in_progress' : 'completed',
      conclusion: running ? null : (result as 'success'),
      started_at: at,
      completed_at: running ? null : at,
      html_url: `${web(forge)}/runs/${id}`,
      output: { title: null, annotations_count: remarks.length },
    };
  });
  return { total_count: runs.length, check_runs };
});

route('get', '/repos/{owner}/{repo}/check-runs/{check_run_id}/annotations', 'checks=read', ({ forge, params, page }) =>
  page(found(forge.runs.find(({ id }) => id === Number(params.check_run_id))).remarks).map((remark) => ({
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
  const statuses = page(latest).map(({ context, state, description }) => ({
    context,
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

route('get', '/repos/{owner}/{repo}/compare/{basehead}', 'contents=read', ({ forge, params }) => {
  const [base = '', head = ''] = found(params.basehead).split('...');
  const git = found(forge.repository);
  return { status: git.contains(head, base) ? 'ahead' : git.contains(base, head) ? 'behind' : 'diverged' } as const;
});

route('get', '/repos/{owner}/{repo}/actions/workflows/{workflow_id}', 'actions=read', ({ forge, params }) => ({
  state: found(forge.workflows[params.workflow_id ?? '']) as 'active',
}));

route('post', '/repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches', 'actions=write', (call) => {
  const workflow = call.params.workflow_id ?? '';
  if (found(call.forge.workflows[workflow]) !== 'active') throw new Refusal(422, 'Cannot trigger a disabled workflow');
  call.forge.dispatches.push({ workflow, ref: call.body.ref });
  return undefined;
});

route('patch', '/repos/{owner}/{repo}/pulls/{pull_number}', 'pull_requests=write', (call) => {
  const thread = threadOf(call);
  if (call.body.body !== undefined) thread.body = checkedBody(call.body.body);
  return pull(call.forge, thread);
});
