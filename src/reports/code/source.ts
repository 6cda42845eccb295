import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Session } from '../../app/session/session.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import type { Git, GitOptions } from '../../git/git.ts';
import { digest } from '../../system/digest.ts';

const FETCH_PATIENCE_MS = 2000;

/** Reads code from the user's clone and from the private one of its runs, as if they were one. */
export class CodeSource {
  readonly git: Git;
  private readonly fetches = new Map<string, Promise<void>>();

  constructor(
    private readonly session: Session,
    private readonly privateClone: string,
  ) {
    this.git = session.repo.git;
  }

  get options(): GitOptions {
    const objects = join(this.privateClone, 'objects');
    const borrowed = existsSync(objects) && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
    return { env: { GIT_NO_LAZY_FETCH: '1', ...borrowed } };
  }

  async maybe(...args: string[]): Promise<string | undefined> {
    return (await this.git.maybe(args, this.options)) || undefined;
  }

  /** The id of a commit or a tree, if this machine has it. */
  resolve(revision: string) {
    return this.maybe('rev-parse', '-q', '--verify', '--end-of-options', `${revision}^{object}`);
  }

  /** The tips that either clone has seen of a branch. */
  async tipsOf(branch: string, remote = 'origin'): Promise<string[]> {
    const fetchedByRun = [`--git-dir=${this.privateClone}`, 'rev-parse', '-q', '--verify'];
    const tips = await Promise.all([
      this.resolve(`refs/remotes/${remote}/${branch}`),
      this.resolve(`refs/heads/${branch}`),
      this.maybe(...fetchedByRun, `refs/loopx/code/${digest(branch)}`),
    ]);
    return tips.flatMap((tip) => tip ?? []);
  }

  /**
   * Whether a commit is here. One that is not is fetched once, under no ref, with the first of these branches that has
   * it. A slow fetch goes on after this has answered.
   */
  async obtain(commit: string, branches: (string | undefined)[]): Promise<boolean> {
    if (await this.resolve(commit)) return true;
    const { repo, options } = this.session;
    if (options.offline || !CodeRemote.nameIn(repo)) return false;
    const fetch = async () => {
      const remote = await CodeRemote.read(repo, branches[0]);
      for (const branch of [...branches, remote.defaultBranch])
        if (!(await repo.git.has(commit))) await remote.fetch(branch);
    };
    // The page names the command that fetches it by hand, which shows the cause.
    const fetching = this.fetches.get(commit) ?? fetch().catch(() => undefined);
    this.fetches.set(commit, fetching);
    await Promise.race([fetching, delay(FETCH_PATIENCE_MS, undefined, { ref: false })]);
    return !!(await this.resolve(commit));
  }
}
