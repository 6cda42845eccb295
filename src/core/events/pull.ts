import { listed } from '../text.ts';

type OnPull<Facts = unknown> = { pr: string } & Facts;

export const PULL_EVENTS = {
  pull_watched: (e: OnPull) => `Watch PR #${e.pr}`,
  pull_linked: (e: OnPull<{ todo: string }>) => `Link ${e.todo} to PR #${e.pr}`,
  pull_read: (e: OnPull<{ state: string; commit: string }>) =>
    `Read PR #${e.pr}: ${e.state} at ${e.commit.slice(0, 7)}`,
  ci_read: (e: OnPull<{ commit: string; status: string; failed: string[] }>) =>
    `CI ${e.status === 'pending' ? 'is pending' : e.status} on PR #${e.pr} at ${e.commit.slice(0, 7)}${e.failed.length ? `: ${listed(e.failed, 3)}` : ''}`,
  pull_merged_elsewhere: (e: OnPull<{ base: string }>) =>
    `PR #${e.pr} was merged into ${e.base}, which does not finish its work`,
  draft_read: (e: OnPull<{ draft: boolean }>) => `PR #${e.pr} is ${e.draft ? 'a draft' : 'no longer a draft'}`,
  reviews_read: (e: OnPull) => `Read the reviews of PR #${e.pr}`,
  repair_updated: (e: { todo: string; title: string }) => `Update ${e.todo}: ${e.title}`,
  github_set_up: (e: { notify: string[] }) => `Set up GitHub${e.notify.length ? `, telling ${listed(e.notify)}` : ''}`,
  gitea_set_up: (e: { notify: string[] }) => `Set up Gitea${e.notify.length ? `, telling ${listed(e.notify)}` : ''}`,
  poster_listed: (e: { login: string }) => `List ${e.login} as a poster of comments`,
};
