import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export type MergeMethod = 'merge' | 'squash' | 'rebase';

/** The stand-in's side of a real bare repository: what GitHub does to git when someone presses a button. */
export class BareRepository {
  private readonly merges = new Map<string, string | undefined>();
  private readonly ancestry = new Map<string, boolean>();
  private readonly options;

  constructor(readonly path: string) {
    const who = { NAME: 'GitHub', EMAIL: 'noreply@example.com' };
    const identity = Object.entries(who).flatMap(([key, value]) => [
      [`GIT_AUTHOR_${key}`, value],
      [`GIT_COMMITTER_${key}`, value],
    ]);
    const env = { PATH: process.env.PATH, HOME: path, GIT_CONFIG_NOSYSTEM: '1', GIT_DIR: path };
    this.options = { encoding: 'utf8', env: { ...env, ...Object.fromEntries(identity) } } as const;
  }

  git(...args: string[]): string {
    return execFileSync('git', args, this.options).trim();
  }

  /** Most requests need a tip, so a loose ref is read without starting git. */
  tip(branch: string): string | undefined {
    const file = join(this.path, 'refs', 'heads', branch);
    if (existsSync(file)) return readFileSync(file, 'utf8').trim();
    return this.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`) || undefined;
  }

  contains(commit: string, ancestor: string): boolean {
    const ask = () => spawnSync('git', ['merge-base', '--is-ancestor', ancestor, commit], this.options).status === 0;
    this.ancestry.set(commit + ancestor, this.ancestry.get(commit + ancestor) ?? ask());
    return this.ancestry.get(commit + ancestor) as boolean;
  }

  /** The tree of a text merge, or nothing on a conflict. */
  mergedTree(base: string, head: string): string | undefined {
    if (!this.merges.has(base + head)) {
      const result = spawnSync('git', ['merge-tree', '--write-tree', base, head], this.options);
      this.merges.set(base + head, result.status === 0 ? result.stdout.trim() : undefined);
    }
    return this.merges.get(base + head);
  }

  merge(branch: string, head: string, method: MergeMethod, message: string): string {
    const base = this.git('rev-parse', `refs/heads/${branch}`);
    if (method === 'rebase') return this.rebase(branch, base, head);
    const tree = this.mergedTree(base, head);
    if (!tree) throw new Error(`the pull request conflicts with ${branch}`);
    const commit = this.git(
      'commit-tree',
      tree,
      '-p',
      base,
      ...(method === 'merge' ? ['-p', head] : []),
      '-m',
      message,
    );
    this.git('update-ref', `refs/heads/${branch}`, commit, base);
    return commit;
  }

  /** Makes a new commit for each one of the pull request, even where the branch could just be moved. */
  private rebase(branch: string, base: string, head: string): string {
    let tip = base;
    for (const commit of this.git('rev-list', '--reverse', '--no-merges', `${base}..${head}`).split('\n')) {
      const tree = this.mergedTree(base, commit);
      if (!tree) throw new Error(`the pull request conflicts with ${branch}`);
      tip = this.git('commit-tree', tree, '-p', tip, '-m', this.git('log', '-1', '--format=%B', commit));
    }
    this.git('update-ref', `refs/heads/${branch}`, tip, base);
    return tip;
  }

  /** The text of a file on a branch. */
  file(branch: string, path: string): string | undefined {
    const result = spawnSync('git', ['cat-file', 'blob', `refs/heads/${branch}:${path}`], this.options);
    return result.status === 0 ? result.stdout : undefined;
  }

  /** Refuses pushes to the branch, as a protection rule does. The merge button still moves it. */
  protect(branch: string): void {
    const script = `#!/bin/sh\n[ "$1" != "refs/heads/${branch}" ] || { echo "GH006: Protected branch update failed" >&2; exit 1; }\n`;
    mkdirSync(join(this.path, 'hooks'), { recursive: true });
    writeFileSync(join(this.path, 'hooks', 'update'), script, { mode: 0o755 });
  }
}
