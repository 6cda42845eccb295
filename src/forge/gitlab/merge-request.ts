/**
 * Opens a merge request by push options, which needs no token. GitLab reads them only from a push that moves a branch,
 * and the work has been pushed already. So the request gets a branch of its own, which holds only what was handed over.
 */

import type { OpenedPull, PullRequest } from '../../app/session/forge.ts';
import type { Session } from '../../app/session/session.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { unreachable } from '../../git/fetch.ts';
import type { Git } from '../../git/git.ts';
import { commitTree, treeOf } from '../../git/merge.ts';
import { push, wordsAbout } from '../../git/push.ts';
import type { Repo } from '../../git/repo.ts';
import { isOn } from '../../git/settings.ts';
import { codeUrl, parseRemote } from '../port/remotes.ts';
import { descriptionOption, titleOption } from './push-options.ts';

/** The key in the clone's git config, for a server whose name does not say that it is a GitLab. */
const GITLAB_SETTING = 'loopx.gitlab';

export function isOnGitLab(session: Session): boolean {
  const said = session.repo.config.get(GITLAB_SETTING);
  return said === undefined ? /(^|[.-])gitlab([.-]|$)/.test(parseRemote(codeUrl(session))?.host ?? '') : isOn(said);
}

const sourceBranchOf = (branch: string) => `loopx/review/${branch.replace(/^loopx\//, '')}`;

const notOpened = (why: string) =>
  new LoopxError('merge_request_failed', why, { exit: EXIT.unreachable, next: ['git ls-remote origin'] });

const WITHDRAWAL = 'Withdraw the call to merge';

/** The work at the tip of a request's branch, without a withdrawal on top of it. */
async function workAt(git: Git, tip: string): Promise<string> {
  const [subject, tree, parent] = (
    await git.text(['rev-list', '-1', '--no-commit-header', '--format=%s%n%T%n%P', tip])
  ).split('\n');
  return subject === WITHDRAWAL && parent && tree === (await treeOf(git, parent)) ? parent : tip;
}

/** Where to move the request's branch, if anywhere. New words need a new commit, so a withdrawal gets an empty one. */
async function nextTip(repo: Repo, remote: CodeRemote, pull: PullRequest, from: string | undefined) {
  const offered = from && (await workAt(repo.git, from));
  if (pull.isWithdrawn) {
    if (!from || from !== offered || (await remote.mergedAs(from))) return undefined;
    return commitTree(repo, { tree: await treeOf(repo.git, from), parents: [from], message: `${WITHDRAWAL}\n` });
  }
  const tip = await remote.fetch(pull.branch);
  const to = tip && (pull.commit ?? tip);
  if (!to || to === from) return undefined;
  if (!offered || (await repo.git.contains(to, offered))) return to;
  const source = sourceBranchOf(pull.branch);
  throw notOpened(`${source} has commits that ${pull.branch} lacks, so its merge request was left as it is.`);
}

/** Only the push that makes the branch asks for a new request. */
export async function openMergeRequest(session: Session, pull: PullRequest): Promise<OpenedPull> {
  const { repo } = session;
  const remote = await CodeRemote.read(repo);
  const source = sourceBranchOf(pull.branch);
  const from = await remote.fetch(source);
  const to = await nextTip(repo, remote, pull, from);
  if (!to) return {};
  // A request that was merged has ended, so further work needs another.
  const isNew = !from || !!(await remote.mergedAs(from));
  const creating = ['create', `target=${pull.base}`, `title=${titleOption(pull.title)}`];
  // Unless it is told, GitLab sends a fork's request to the project that it was forked from.
  const project = parseRemote(codeUrl(session))?.path.replace(/^\/+/, '');
  const options = [
    ...(project ? [`target_project=${project}`] : []),
    ...(isNew ? creating : []),
    `description=${descriptionOption(pull.body)}`,
  ];
  const ref = `refs/heads/${source}`;
  const flags = options.map((option) => `--push-option=merge_request.${option}`);
  const pushed = await push(repo, remote.name, [{ ref, to, from: from ?? null }], flags);
  const isRefused = pushed.rejected.size > 0 || pushed.denied || pushed.stderr.includes('push options');
  if (!pushed.ok) throw isRefused ? notOpened(wordsAbout(pushed, ref)) : unreachable(remote.name, pushed);
  const url = /https?:\/\/\S+\/merge_requests\/\d+/.exec(pushed.stderr)?.[0];
  if (url) return { url };
  const said = pushed.stderr.match(/(?<=^remote: +)(?!Resolving|Counting)\S.*/gm)?.join(' ');
  throw notOpened(`GitLab took ${source}, and named no merge request${said ? `: ${said.slice(0, 500)}` : '.'}`);
}
