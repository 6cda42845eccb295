import type { Forge } from './forge.ts';
import { Refusal, route } from './route.ts';
import { checkedBody, comment, commentOf, issue, subIssuesOf, threadOf, user } from './shapes.ts';

const listedComments = (forge: Forge) =>
  forge.comments.filter(({ id, thread }) => id <= (forge.lagging?.serial ?? id) && !forge.thread(thread).gone);

route('get', '/repos/{owner}/{repo}/issues', 'issues=read', ({ forge, query, page }) => {
  const wanted = query.get('labels')?.toLowerCase().split(',') ?? [];
  const open = (forge.lagging?.threads ?? forge.threads)
    .filter(({ closed, gone, author }) => !closed && !gone && author === (query.get('creator') ?? author))
    .filter(({ labels }) => wanted.every((name) => labels.some((label) => label.toLowerCase() === name)));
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
  return page(newestFirst ? listedComments(forge).toReversed() : listedComments(forge)).map((each) =>
    comment(forge, each),
  );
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
  if (call.body.state === 'closed') call.forge.close(thread.number, call.login);
  return issue(call.forge, thread);
});

route('get', '/repos/{owner}/{repo}/issues/{issue_number}/comments', 'issues=read', (call) =>
  call
    .page(listedComments(call.forge).filter(({ thread }) => thread === threadOf(call).number))
    .map((each) => comment(call.forge, each)),
);

route('post', '/repos/{owner}/{repo}/issues/{issue_number}/comments', 'issues=write', (call) => {
  if (threadOf(call).locked) throw new Refusal(403, 'Unable to create comment because issue is locked.');
  return comment(call.forge, call.forge.comment(threadOf(call).number, call.login, checkedBody(call.body.body)));
});

route('get', '/repos/{owner}/{repo}/issues/comments/{comment_id}', 'issues=read', (call) =>
  comment(call.forge, commentOf(call)),
);

route('post', '/repos/{owner}/{repo}/issues/{issue_number}/labels', 'issues=write', (call) => {
  const thread = threadOf(call);
  for (const label of (call.body as { labels: string[] }).labels) call.forge.label(thread.number, label, call.login);
  return thread.labels.map((name) => ({ name }));
});

route('delete', '/repos/{owner}/{repo}/issues/{issue_number}/labels/{name}', 'issues=write', (call) => {
  const thread = threadOf(call);
  call.forge.unlabel(thread.number, call.params.name ?? '', call.login);
  return thread.labels.map((name) => ({ name }));
});

route('get', '/repos/{owner}/{repo}/issues/{issue_number}/events', 'issues=read', (call) =>
  call.page(threadOf(call).events).map(({ id, event, actor, at, label, commit, subIssue }) => ({
    id,
    event,
    actor: user(actor),
    created_at: at,
    commit_id: commit ?? null,
    ...(label && { label: { name: label } }),
    ...(subIssue && { sub_issue: { number: subIssue, repository: { full_name: call.forge.name } } }),
  })),
);

route('get', '/repos/{owner}/{repo}/issues/{issue_number}/sub_issues', 'issues=read', (call) =>
  call.page(subIssuesOf(call.forge, threadOf(call))).map((thread) => issue(call.forge, thread)),
);

route('get', '/repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by', 'issues=read', (call) =>
  call.page(threadOf(call).blockedBy).map((number) => issue(call.forge, call.forge.thread(number))),
);
