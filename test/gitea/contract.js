// How people act on a Gitea, for the contract that every adapter keeps.
import { setTimeout as sleep } from 'node:timers/promises';
import { GiteaRepository } from '../../src/forge/gitea/api/repository.ts';

export async function contractSite(gitea) {
  const as = await gitea.repository('contract', { auto_init: true });
  const repository = new GiteaRepository(
    { server: gitea.url, owner: 'maintainer', repo: 'contract' },
    gitea.tokens.bot,
  );
  return {
    repository,
    logins: { admin: 'maintainer', writer: 'a.writer', stranger: 'stranger' },
    openIssue: async (login = 'maintainer') => (await as(login, 'POST', 'issues', { title: 'An issue' })).number,
    label: (number, name, login) => as(login, 'POST', `issues/${number}/labels`, { labels: [name] }),
    editIssue: (number, body) => as('stranger', 'PATCH', `issues/${number}`, { body }),
    comment: async (number, login, body) => (await as(login, 'POST', `issues/${number}/comments`, { body })).id,
    editComment: (id, body) => as('a.writer', 'PATCH', `issues/comments/${id}`, { body }),
    async branch(new_branch) {
      const { commit } = await as('maintainer', 'POST', 'contents/work.txt', { content: btoa('work\n'), new_branch });
      return { base: commit.parents[0].sha, head: commit.sha };
    },
    review: (number, login, _state, body, { path, line, text }) =>
      as(login, 'POST', `pulls/${number}/reviews`, {
        ...{ event: 'REQUEST_CHANGES', body },
        comments: [{ path, new_position: line, body: text }],
      }),
    status: (commit, context, state) => as('maintainer', 'POST', `statuses/${commit}`, { context, state }),
    later: () => sleep(2100),
  };
}
