import { invalid } from '../core/errors.ts';
import { QUIET_FETCH, unreachable } from './fetch.ts';
import { defaultRemote, type Repo } from './repo.ts';

/** The branches and tags of the remote that holds the code, as it reports them now. */
export class CodeRemote {
  private constructor(
    private readonly repo: Repo,
    readonly name: string,
    readonly refs: Map<string, string>,
    readonly defaultBranch: string | undefined,
  ) {}

  static nameIn(repo: Repo, branch?: string): string | undefined {
    const tracked =
      repo.config.get(`branch.${branch}.pushremote`) ??
      repo.config.get('remote.pushdefault') ??
      repo.config.get(`branch.${branch}.remote`);
    return tracked && repo.remotes.includes(tracked) ? tracked : defaultRemote(repo);
  }

  static async read(repo: Repo, branch?: string): Promise<CodeRemote> {
    const name = CodeRemote.nameIn(repo, branch);
    if (!name)
      throw invalid(
        'no_code_remote',
        'This needs a remote that holds the code, and this clone has no "origin".',
        'git remote add origin URL',
      );
    const result = await repo.git.run(['ls-remote', '--symref', name, 'HEAD', 'refs/heads/*', 'refs/tags/*'], {
      network: true,
    });
    if (!result.ok) throw unreachable(name, result);
    const listing = result.stdout.toString();
    const refs = new Map([...listing.matchAll(/^(\w+)\t(\S+)$/gm)].map(([, oid = '', ref = '']) => [ref, oid]));
    const named = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1];
    return new CodeRemote(repo, name, refs, named ?? ['main', 'master'].find((each) => refs.has(`refs/heads/${each}`)));
  }

  tip(branch: string | undefined) {
    return branch === undefined ? undefined : this.refs.get(`refs/heads/${branch}`);
  }

  /** Brings a branch's commits into the clone, under no ref. */
  async fetch(branch: string | undefined): Promise<string | undefined> {
    const tip = this.tip(branch);
    if (!tip || (await this.repo.git.has(tip))) return tip;
    const result = await this.repo.git.run([...QUIET_FETCH, '--', this.name, `refs/heads/${branch}`], {
      network: true,
    });
    if (!result.ok) throw unreachable(this.name, result);
    return tip;
  }

  async holds(branch: string | undefined, commit: string): Promise<boolean> {
    const tip = this.tip(branch) === commit ? commit : await this.fetch(branch);
    return !!tip && this.repo.git.contains(tip, commit);
  }

  /** The commit with which a branch has taken some work: that of the work itself, or its squash or rebase. */
  async mergedAs(commit: string, branch = this.defaultBranch): Promise<string | undefined> {
    const { git } = this.repo;
    const tip = await this.fetch(branch);
    // The remote has the commit only while some branch holds it.
    if (!(await git.has(commit))) await git.run([...QUIET_FETCH, '--', this.name, commit], { network: true });
    return tip && (await git.has(commit)) ? (await import('./merge.ts')).mergedAs(git, commit, tip) : undefined;
  }

  /** A branch that holds a commit: the likely one, else one that is at it, else the default branch. */
  async branchWith(commit: string, likely: string | undefined): Promise<string | undefined> {
    const upstream = this.repo.config.get(`branch.${likely}.merge`)?.replace('refs/heads/', '');
    const at = [...this.refs]
      .find(([ref, oid]) => oid === commit && ref.startsWith('refs/heads/'))?.[0]
      .replace('refs/heads/', '');
    for (const branch of [likely, at, upstream, this.defaultBranch])
      if (await this.holds(branch, commit)) return branch;
    return undefined;
  }
}
