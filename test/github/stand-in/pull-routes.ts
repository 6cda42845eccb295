import type { MergeMethod } from './git.ts';
import { type Call, found, Refusal, route, type Schema } from './route.ts';
import { checkedBody, pull, threadOf, threadUrl, user } from './shapes.ts';

route('get', '/repos/{owner}/{repo}/pulls', 'pull_requests=read', (call) => {
  const { forge, params, query, page } = call;
  const matching = forge.threads.filter(({ number, pull: isPull, author }) => {
    if (!isPull) return false;
    const { base, branch, fork } = forge.pull(number);
    const head = `${fork ? author : params.owner}:${branch}`;
    const state = forge.thread(number).closed ? 'closed' : 'open';
    const wanted = ['all', state].includes(query.get('state') ?? 'open');
    return wanted && base === (query.get('base') ?? base) && head === (query.get('head') ?? head);
  });
  return page(matching.sort((a, b) => b.touched - a.touched)).map((thread) => pull(call, thread));
});

route('post', '/repos/{owner}/{repo}/pulls', 'pull_requests=write', (call) => {
  const { forge, login, body } = call;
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
  return pull(call, forge.thread(number));
});

route('get', '/repos/{owner}/{repo}/pulls/{pull_number}', 'pull_requests=read', (call) => {
  const { forge } = call;
  const thread = threadOf(call);
  const state = found(thread.pull);
  const shown = pull(call, thread);
  const base = thread.closed ? undefined : forge.repository?.tip(state.base);
  const clean = thread.closed ? null : !base || forge.repository?.mergedTree(base, state.head) !== undefined;
  const isComputed = state.computedFor === `${base} ${state.head}`;
  state.computedFor = `${base} ${state.head}`;
  const mergeable = state.mergeable === undefined ? (isComputed ? clean : null) : state.mergeable;
  const review_comments = state.reviews.flatMap(({ remarks }) => remarks).length;
  return { ...shown, mergeable, review_comments, comments: forge.commentsOn(thread.number).length };
});

route('patch', '/repos/{owner}/{repo}/pulls/{pull_number}', 'pull_requests=write', (call) => {
  const thread = threadOf(call);
  if (call.body.body !== undefined) thread.body = checkedBody(call.body.body);
  return pull(call, thread);
});

route('get', '/repos/{owner}/{repo}/pulls/{pull_number}/reviews', 'pull_requests=read', (call) =>
  call.page(found(threadOf(call).pull).reviews).map(({ id, author, state, commit, body, at }) => ({
    id,
    node_id: `${call.forge.name} review ${id}`,
    state,
    body,
    user: user(author),
    commit_id: commit,
    submitted_at: at,
    html_url: `${threadUrl(call.forge, threadOf(call))}#pullrequestreview-${id}`,
  })),
);

route('get', '/repos/{owner}/{repo}/pulls/{pull_number}/comments', 'pull_requests=read', (call) =>
  call.page(
    found(threadOf(call).pull).reviews.flatMap(({ id, author, at, remarks }) =>
      remarks.map(({ path, line, text }, index) => ({
        id: id * 1000 + index,
        node_id: `${call.forge.name} review ${id}`,
        pull_request_review_id: id,
        user: user(author),
        created_at: at,
        html_url: `${threadUrl(call.forge, threadOf(call))}#discussion_r${id * 1000 + index}`,
        path,
        line,
        body: text,
      })),
    ),
  ),
);

type Result = Schema<'pull-request-merge-async-result'>;

/** Merges or queues, if the head is the one that was asked for and the rules allow it. */
function merge(call: Call, sha: string | undefined, method: MergeMethod = 'merge'): Result {
  const { forge } = call;
  const { number } = threadOf(call);
  const { head, mergeCommit } = forge.pull(number);
  if (mergeCommit) return { status: 'merged', details: { message: 'Merged', sha: mergeCommit } };
  const message = sha && sha !== head ? 'Head branch was modified.' : forge.mergeRefusal;
  if (message) return { status: 'failed', details: { message } };
  if (!forge.hasMergeQueue)
    return forge.mergeMethods.includes(method)
      ? { status: 'merged', details: { message: 'Merged', sha: forge.merge(number, method) } }
      : { status: 'failed', details: { message: `The method ${method} is not allowed on this repository.` } };
  if (!forge.pull(number).queued) forge.enqueue(number, call.login);
  return { status: 'enqueued', details: { message: 'Enqueued' } };
}

route('put', '/repos/{owner}/{repo}/pulls/{pull_number}/merge-async', 'contents=write', (call): Result => {
  const { closed, pull: state } = threadOf(call);
  if (state?.mergeCommit || state?.queued) return merge(call, undefined);
  if (closed || found(state).draft) throw new Refusal(400, 'The pull request cannot be merged.');
  const { sha = found(state).head, merge_method } = call.body;
  if (merge_method && call.forge.hasMergeQueue) throw new Refusal(422, 'A merge queue takes no merge_method.');
  // Nothing happens until the result is asked for, so the head can move in between.
  return { status: 'pending', details: { message: 'Accepted', uuid: `${sha}-${merge_method ?? 'merge'}` } };
});

route('get', '/repos/{owner}/{repo}/pulls/{pull_number}/merge-async/{uuid}', 'contents=read', (call) =>
  merge(call, ...(found(call.params.uuid).split('-') as [string, MergeMethod])),
);

route('put', '/repos/{owner}/{repo}/pulls/{pull_number}/merge', 'contents=write', (call) => {
  if (call.forge.hasMergeQueue) throw new Refusal(405, 'Changes must be made through the merge queue');
  const { status, details } = merge(call, call.body.sha, call.body.merge_method);
  if (status === 'failed') throw new Refusal(405, details?.message ?? '');
  return { merged: true };
});
