/** How the stand-in's records look over HTTP. */
import type { Comment, Forge, Thread } from './forge.ts';
import { type Call, found, Refusal, type Schema } from './route.ts';

export const web = (forge: Forge) => `https://github.example/${forge.name}`;
export const user = (login: string) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });
export const threadUrl = (forge: Forge, { pull, number }: Thread) =>
  `${web(forge)}/${pull ? 'pull' : 'issues'}/${number}`;
export const api = (forge: Forge) => `https://api.github.example/repos/${forge.name}`;

export function threadOf({ forge, params }: Call): Thread {
  const thread = found(forge.threads[Number(params.issue_number ?? params.pull_number) - 1]);
  const { gone } = thread;
  if (gone === 'deleted') throw new Refusal(410, 'This issue was deleted');
  if (gone) throw new Refusal(301, 'Moved Permanently', { location: `/repos/${gone.to.name}/issues/${gone.number}` });
  return thread;
}

export const commentOf = ({ forge, params }: Call) =>
  found(forge.comments.find(({ id }) => id === Number(params.comment_id)));

export function checkedBody(body: string | null | undefined): string {
  if ((body ?? '').length > 65_536) throw new Refusal(422, 'Body is too long (maximum is 65536 characters)');
  return body ?? '';
}

export const comment = (
  forge: Forge,
  { id, thread, author, body, created, updated }: Comment,
): Schema<'issue-comment'> => ({
  id,
  body,
  user: user(author),
  created_at: created,
  updated_at: updated,
  issue_url: `${api(forge)}/issues/${thread}`,
  html_url: `${threadUrl(forge, forge.thread(thread))}#issuecomment-${id}`,
});

export const common = (forge: Forge, thread: Thread) => ({
  number: thread.number,
  node_id: `${forge.name} issue ${thread.number}`,
  updated_at: thread.updated,
  title: thread.title,
  body: thread.body || null,
  user: user(thread.author),
  state: thread.closed ? ('closed' as const) : ('open' as const),
  closed_at: thread.closed ?? null,
  locked: thread.locked,
  labels: thread.labels.map((name) => ({ name })),
  html_url: threadUrl(forge, thread),
});

export const subIssuesOf = (forge: Forge, { number }: Thread) =>
  forge.threads.filter(({ parent, gone }) => parent === number && !gone);

export function issue(forge: Forge, thread: Thread): Schema<'issue'> {
  const subIssues = subIssuesOf(forge, thread);
  return {
    ...common(forge, thread),
    repository_url: api(forge),
    comments: forge.commentsOn(thread.number).length,
    parent_issue_url: thread.parent ? `${api(forge)}/issues/${thread.parent}` : null,
    sub_issues_summary: { total: subIssues.length, completed: subIssues.filter(({ closed }) => closed).length },
    issue_dependencies_summary: { blocked_by: thread.blockedBy.filter((each) => !forge.thread(each).closed).length },
    ...(thread.pull && { pull_request: { html_url: threadUrl(forge, thread) } }),
  };
}

export function pull({ forge, version }: Call, thread: Thread) {
  const { branch, head, base, fork, draft, stack, mergeCommit } = forge.pull(thread.number);
  return {
    ...common(forge, thread),
    draft,
    stack,
    merged_at: (mergeCommit && thread.closed) || null,
    ...(version === '2022-11-28' && { merge_commit_sha: mergeCommit ?? 'f'.repeat(40) }),
    head: { ref: branch, sha: head, repo: { full_name: fork ? `${thread.author}/fork` : forge.name } },
    base: { ref: base, repo: { full_name: forge.name, default_branch: forge.defaultBranch } },
  };
}
