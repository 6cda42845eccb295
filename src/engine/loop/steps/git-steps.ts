import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { missingFrom } from '../../../app/todo/work.ts';
import { LoopxError } from '../../../core/errors.ts';
import { inert } from '../../../core/landing/messages.ts';
import { clip, listed, oneLine } from '../../../core/text.ts';
import { durationMs } from '../../../core/time.ts';
import { type Porcelain, porcelain } from '../../../exec/porcelain.ts';
import { CodeRemote } from '../../../git/code-remote.ts';
import { hasLineStarting } from '../../../system/file-search.ts';
import type { Runner } from '../runner.ts';
import type { TurnContext } from './context.ts';
import { requireCommittable, requirePushable } from './outgoing.ts';
import { wasIgnored } from './turn-changes.ts';

const stashName = (branch: string) => `loopx: unfinished work on ${branch}`;

/** The built-in `before_turn` and `publish`. This is porcelain on the user's code, so their hooks and settings apply. */
export class GitSteps {
  private readonly git: Porcelain;
  private readonly top: string;

  constructor(
    private readonly run: Runner,
    private readonly context: TurnContext,
    step: 'before_turn' | 'publish',
    signal: AbortSignal,
  ) {
    this.top = run.session.repo.top as string;
    const timeoutMs = durationMs(run.config[step]?.timeout ?? '10m');
    const { launcher, identity, repo } = run.session;
    this.git = porcelain(launcher, {
      role: 'step',
      cwd: this.top,
      gitSettings: identity.missingAuthor(repo),
      what: `The built-in ${step}`,
      signal,
      timeoutMs,
    });
  }

  private get merging() {
    return existsSync(join(this.run.session.repo.gitDir, 'MERGE_HEAD'));
  }

  /** Stashes what earlier turns left on another Todo's branch. A person's changes have been refused by now. */
  private async setWorkAside() {
    const { current, files, detached } = await this.git.status(['--untracked-files=all']);
    if (!detached && current === this.context.branch) return;
    const persons = files.map(({ path }) => path).filter(wasIgnored(this.run.session));
    if (files.length === persons.length && !this.merging) return;
    await this.git.raw(['add', '-A', '--', ':/', ...persons.map((path) => `:(exclude,literal)${path}`)]);
    await this.git.stash(['push', '-m', stashName(current ?? 'HEAD')]);
    this.run.notice(`The agent's unfinished work on ${current} is in the stash, until that branch is worked on again.`);
  }

  /** A shallow clone lacks the commits from which branches have parted, without which git cannot merge them. */
  private async fetchHistory(remote: string, { isNeeded }: { isNeeded: boolean }) {
    const deepens = isNeeded && existsSync(join(this.run.session.repo.commonDir, 'shallow'));
    if (deepens) this.run.notice('This clone is shallow. Its history is fetched, so that earlier work can be merged.');
    await this.git.raw(['fetch', '--verbose', ...(deepens ? ['--unshallow'] : []), remote]);
  }

  /** A conflict in a Todo's work is left in the files, for the agent to resolve. A replan can do without the commit. */
  private async merge(commit: string | undefined) {
    if (!commit || this.merging || (await this.run.session.repo.git.contains('HEAD', commit))) return;
    await this.git.raw(['merge', '--no-edit', '--ff', '--autostash', commit]).catch(async (error) => {
      if (!this.merging) throw error;
      if (!this.context.todo) await this.git.raw(['merge', '--abort']);
      if (this.context.turn.kind === 'audit') throw error;
    });
  }

  /** Goes to the Todo's branch, with its earlier work and that of its dependencies. A replan or an audit gets all finished work. */
  async prepare() {
    const { repo } = this.run.session;
    const { branch, todo, prerequisites } = this.context;
    await this.setWorkAside();
    const remote = await CodeRemote.read(repo, branch);
    await this.fetchHistory(remote.name, { isNeeded: prerequisites.length > 0 || !!remote.tip(branch) });
    const base = await remote.fetch(remote.defaultBranch);
    const pushed = await remote.fetch(branch);
    const start = pushed ?? base ?? 'HEAD';
    const exists = branch && (await repo.git.maybe(['rev-parse', '-q', '--verify', `refs/heads/${branch}`]));
    // Another work tree may still have the branch checked out. Its agent has lost the Todo, so that is ignored.
    const place = !branch ? ['--detach', start] : exists ? [branch] : ['--no-track', '-c', branch, start];
    const current = await repo.git.maybe(['symbolic-ref', '-q', '--short', 'HEAD']);
    if (!branch || current !== branch)
      await this.git.raw(['switch', '--ignore-other-worktrees', '--no-overwrite-ignore', ...place]);
    await this.merge(pushed);
    if (todo?.repair?.kind === 'conflict') await this.merge(base);
    for (const needed of await missingFrom(repo, 'HEAD', prerequisites)) {
      await remote.fetch(needed.branch);
      await this.merge(needed.commits[0]);
    }
    return this.merging ? 'A merge is in conflict: resolve the files that git status lists.' : undefined;
  }

  /** Brings back what was set aside when the agent last left this branch. */
  async restore() {
    const { repo } = this.run.session;
    const stashes = (await repo.git.text(['stash', 'list', '--format=%gs'])).split('\n');
    const index = stashes.findIndex((subject) => subject.endsWith(`: ${stashName(this.context.branch ?? '')}`));
    // Git keeps an entry that no longer applies cleanly, and marks its conflicts in the files.
    if (index >= 0 && !this.merging) await this.git.stash(['pop', `stash@{${index}}`]).catch(() => undefined);
  }

  /** Commits everything. With `merge`, only if that concludes a merge. */
  async commit(summary: string, { merge = false } = {}) {
    if (merge && !this.merging) return;
    const { current, files, conflicted } = await this.git.status(['--untracked-files=all']);
    if (current !== this.context.branch)
      throw new LoopxError(
        'code_missing',
        `The work belongs on ${this.context.branch}, and the agent left ${current}.`,
      );
    const marked: string[] = [];
    for (const path of conflicted) if (await hasLineStarting(join(this.top, path), '<<<<<<< ')) marked.push(path);
    if (marked.length) throw new LoopxError('merge_conflict', `${listed(marked)} still holds conflict markers.`);
    if (files.length === 0 && !this.merging) return;
    await requireCommittable(this.run);
    const message = `${inert(oneLine(this.context.todo?.title ?? '', 72))}\n\n${inert(clip(summary, 4000))}\n`;
    await this.git.add('-A');
    await this.git.raw([
      'commit',
      '--cleanup=whitespace',
      '--file',
      this.run.session.local.writeText('commit-message', message),
    ]);
  }

  /** Git's word on a push is not final, so the remote is asked. Returns the branch that the work has yet to be merged into. */
  async push(): Promise<string | undefined> {
    const { repo } = this.run.session;
    const branch = this.context.branch as string;
    await requirePushable(this.run, (await CodeRemote.read(repo, branch)).refs.values());
    const words = [
      'push',
      '--porcelain',
      // Whatever the settings say, a person's tags and the commits of submodules stay here.
      '--no-follow-tags',
      '--recurse-submodules=no',
      '-u',
      CodeRemote.nameIn(repo, branch) ?? 'origin',
      `HEAD:refs/heads/${branch}`,
    ];
    const failure = await this.git.raw(words).then(
      () => undefined,
      (error: unknown) => error,
    );
    const [remote, head] = await Promise.all([CodeRemote.read(repo, branch), repo.git.text(['rev-parse', 'HEAD'])]);
    if (failure && !(await remote.holds(branch, head))) throw failure;
    return (await remote.holds(remote.defaultBranch, head)) ? undefined : remote.defaultBranch;
  }
}
