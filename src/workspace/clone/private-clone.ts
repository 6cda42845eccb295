/**
 * The bare clone in which a run does all its work, in the user's cache folder. Its work trees borrow its objects.
 * Nothing in it is the only copy of finished work, so one that is damaged is made anew.
 */

import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Launcher } from '../../exec/launcher.ts';
import { QUIET_FETCH } from '../../git/fetch.ts';
import { Git } from '../../git/git.ts';
import { isPartial, isShallow, type Repo } from '../../git/repo.ts';
import { type GitSetting, withGitSettings } from '../../git/settings.ts';
import { STATE_REF } from '../../store/authority.ts';
import type { Author } from '../../store/commit.ts';
import type { Env } from '../../system/env.ts';
import { renameWhenFree } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { USER_REMOTES } from '../repository/refs.ts';
import type { UserGit } from '../user-git/user-git.ts';
import { clonePathIn, privateFolder } from './folders.ts';
import { generationOf, markGeneration, salvageHeldWork, setAside, soundRefs } from './health.ts';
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
  userGit: UserGit;
  /** The user's name for the remote of the code. Unset when the user's own repository stands in for one. */
  codeRemote?: string;
  /** State and code are on one remote, so one push can move both. */
  sharesRemote: boolean;
  /** Differs once the clone has been made anew, and has lost the commits that were fetched into it. */
  generation: string;
  /** The branches and tags with which the repository of a tree starts, as the text of `packed-refs`. */
  refs: string;
}

const BARE: GitSetting = ['safe.bareRepository', 'all'];

/**
 * Copies the user's history where that is complete, and otherwise starts empty. Linking their objects would be quicker,
 * but would let agents read their stashes and whatever they have discarded.
 */
async function createClone(repo: Repo, git: Git, path: string, hasRemote: boolean) {
  const draft = `${path}.new`;
  rmSync(draft, { recursive: true, force: true });
  if (hasRemote && (isPartial(repo) || isShallow(repo))) {
    const format = repo.config.get('extensions.objectformat') ?? 'sha1';
    await git.text(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, draft]);
  } else {
    await git.text([
      'clone',
      '--quiet',
      '--bare',
      '--no-local',
      '--template=',
      '--origin=origin',
      '--',
      repo.commonDir,
      draft,
    ]);
    await git.text([`--git-dir=${draft}`, 'config', '--remove-section', 'remote.origin']);
    // A state branch that came along could pass for one that this clone has seen on the remote.
    await git.text([`--git-dir=${draft}`, 'update-ref', '-d', STATE_REF]);
  }
  markGeneration(draft);
  renameWhenFree(draft, path);
}

/** The clone keeps its refs in files, like the git directories that share it. */
const gitIn = (folder: string, env: Env) =>
  new Git(folder, withGitSettings({ ...env, GIT_DEFAULT_REF_FORMAT: 'files' }, [BARE]), { silenceMs: 0 });

/** Gives the clone the user's branches, tags and names such as `origin/main` as they are now, for agents and checks. */
async function copyRefs(user: Repo, git: Git) {
  if (isPartial(user) || isShallow(user)) return;
  await git.run([
    ...QUIET_FETCH,
    '--',
    user.commonDir,
    '+refs/heads/*:refs/heads/*',
    '+refs/tags/*:refs/tags/*',
    `+refs/remotes/*:${USER_REMOTES}*`,
    '^refs/heads/loopx/*',
    ...user.remotes.map((remote) => `^refs/remotes/${remote}/loopx/*`),
  ]);
}

/**
 * Makes the clone in `folder` if it is missing or damaged, and gives what then holds of it. `isInDoubt` has all its
 * objects looked at, which takes long.
 */
export function makeSound(user: Repo, env: Env, folder: string, how: { hasRemote: boolean; isInDoubt?: boolean }) {
  const path = clonePathIn(folder);
  const outside = gitIn(folder, env);
  const git = outside.at(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return withLock(join(folder, 'locks', 'clone'), async () => {
    if (generationOf(path)) await copyRefs(user, git);
    let refs = generationOf(path) && (await soundRefs(git, how.isInDoubt));
    if (refs === undefined) {
      const damaged = setAside(path);
      await createClone(user, outside, path, how.hasRemote);
      await copyRefs(user, git);
      if (damaged) await salvageHeldWork(git, folder, damaged);
      refs = await soundRefs(git);
    }
    return { generation: generationOf(path) ?? '', refs: refs ?? '' };
  });
}

/** Makes the private clone unless it exists. Gives what it takes to open it, and a git in it that knows no remote. */
export async function preparePrivateClone(user: Repo, userEnv: Env, stateRemote: string | undefined) {
  const { settings, codeRemote, sharesRemote } = privateRemotes(user, stateRemote);
  mkdirSync(privateFolder(user, userEnv), { recursive: true, mode: 0o700 });
  const folder = realpathSync.native(privateFolder(user, userEnv));
  // No git that runs below this folder, an agent's included, takes a repository further up for its own.
  const ceilings = [folder, userEnv.GIT_CEILING_DIRECTORIES].filter(Boolean).join(delimiter);
  const env = { ...userEnv, GIT_CEILING_DIRECTORIES: ceilings };
  const found = await makeSound(user, env, folder, { hasRemote: !!codeRemote });
  const git = gitIn(folder, env).at(clonePathIn(folder));
  const gitSettings = [BARE, ...(await borrowedSettings(user.git, git)), ...settings];
  return { git, env, folder, gitSettings, codeRemote, sharesRemote, ...found };
}
