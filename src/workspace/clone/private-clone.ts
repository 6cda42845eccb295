/**
 * The bare clone in which a run does all its work, in the user's cache folder. Its work trees share neither the stash
 * nor the config of the user's own clone. Nothing in it is the only copy of finished work.
 */

import { existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Launcher } from '../../exec/launcher.ts';
import { Git } from '../../git/git.ts';
import { isPartial, isShallow, type Repo } from '../../git/repo.ts';
import { type GitSetting, withGitSettings } from '../../git/settings.ts';
import { STATE_REF } from '../../store/authority.ts';
import type { Author } from '../../store/commit.ts';
import type { Env } from '../../system/env.ts';
import { renameWhenFree } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { clonePathIn, privateFolder } from './folders.ts';
import { borrowedSettings, privateRemotes } from './remotes.ts';

export interface PrivateClone {
  repo: Repo;
  /** Holds the clone, and a folder for each Goal. */
  folder: string;
  /** The user's own clone. */
  user: Repo;
  /** Starts whatever runs in its work trees. */
  launcher: Launcher;
  author: Author;
  /** What git must be told there, since the clone's config file holds neither remotes nor the user's settings. */
  gitSettings: GitSetting[];
  /** The user's name for the remote of the code. Unset when the user's own repository stands in for one. */
  codeRemote?: string;
  /** State and code are on one remote, so one push can move both. */
  sharesRemote: boolean;
}

const BARE: GitSetting = ['safe.bareRepository', 'all'];

/** Links the user's objects where they are complete, which is quick for any size, and otherwise starts empty. */
async function createClone(repo: Repo, git: Git, path: string, hasRemote: boolean) {
  const draft = `${path}.new`;
  rmSync(draft, { recursive: true, force: true });
  if (hasRemote && (isPartial(repo) || isShallow(repo))) {
    const format = repo.config.get('extensions.objectformat') ?? 'sha1';
    await git.text(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, draft]);
  } else {
    await git.text(['clone', '--quiet', '--bare', '--template=', '--origin=origin', '--', repo.commonDir, draft]);
    await git.text([`--git-dir=${draft}`, 'config', '--remove-section', 'remote.origin']);
    // A state branch that came along could pass for one that this clone has seen on the remote.
    await git.text([`--git-dir=${draft}`, 'update-ref', '-d', STATE_REF]);
  }
  renameWhenFree(draft, path);
}

/** Makes the private clone unless it exists. Gives what it takes to open it, and a git in it that knows no remote. */
export async function preparePrivateClone(user: Repo, env: Env, stateRemote: string | undefined) {
  const { settings, codeRemote, sharesRemote } = privateRemotes(user, stateRemote);
  mkdirSync(privateFolder(user, env), { recursive: true, mode: 0o700 });
  const folder = realpathSync.native(privateFolder(user, env));
  const path = clonePathIn(folder);
  const outside = new Git(folder, withGitSettings(env, [BARE]), { silenceMs: 0 });
  await withLock(
    join(folder, 'locks', 'clone'),
    async () => existsSync(path) || createClone(user, outside, path, !!codeRemote),
  );
  const git = outside.at(path);
  const gitSettings = [BARE, ...(await borrowedSettings(user.git, git)), ...settings];
  return { git, folder, gitSettings, codeRemote, sharesRemote };
}
