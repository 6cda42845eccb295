/**
 * The bare clone in which `loopx run` does all its work, in the user's cache folder. Its work trees share neither the
 * stash nor the config of the user's own clone. Nothing in it is the only copy of finished work.
 */

import { existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { PRESETS } from '../../agents/catalog.ts';
import type { Session } from '../../app/session/session.ts';
import { awayFromCheckout } from '../../exec/environment.ts';
import { QUIET_FETCH } from '../../git/fetch.ts';
import { Git } from '../../git/git.ts';
import { isPartial, isShallow } from '../../git/repo.ts';
import { withGitSettings } from '../../git/settings.ts';
import { STATE_REF } from '../../store/authority.ts';
import { SEEN_REF, SET_ASIDE } from '../../store/remote.ts';
import { digest } from '../../system/digest.ts';
import type { Env } from '../../system/env.ts';
import { renameWhenFree } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { isWithin } from '../../system/paths.ts';
import { borrowedSettings, privateRemotes } from './remotes.ts';

export interface PrivateClone {
  /** A session in the clone, which acts as loopx itself. */
  session: Session;
  /** Holds the clone, and a folder for each Goal. */
  folder: string;
  /** The user's work tree and environment. */
  userTop?: string;
  userEnv: Env;
  /** The user's name for the remote of the code. Unset when the user's own repository stands in for one. */
  codeRemote?: string;
  /** State and code are on one remote, so one push can move both. */
  sharesRemote: boolean;
}

export const CLONE_NAME = 'clone.git';

export const goalFolder = (folder: string, goalId: string) => join(folder, 'goals', goalId);

export function privateFolder({ repo: { top, commonDir }, options: { env } }: Session): string {
  const cache = env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(env.HOME || homedir(), '.cache');
  const isInWorkTree = top !== undefined && isWithin(top, cache);
  const name = `${basename(top ?? commonDir).replace(/[^\w.-]/g, '_')}-${digest(commonDir).slice(0, 8)}`;
  return join(isInWorkTree ? tmpdir() : cache, 'git-loopx', 'runs', name);
}

export const privateClonePath = (session: Session) => join(privateFolder(session), CLONE_NAME);

/** Links the user's objects where they are complete, which is quick for any size, and otherwise starts empty. */
async function createClone({ repo }: Session, git: Git, path: string, hasRemote: boolean) {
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

/**
 * Makes sure that a force-push which only the private clone has noticed is not missed. Its last seen head is copied to
 * the user's clone, where `loopx doctor` can restore or accept it. The private clone forgets that head only once a
 * person has set it aside.
 */
async function handOverSeenState({ repo, store }: Session, own: Git) {
  const seen = await own.maybe(['rev-parse', '-q', '--verify', SEEN_REF]);
  if (!seen) return;
  const { git } = repo;
  const { authority } = store;
  const isIn = async (head: string | undefined) => !!head && git.contains(head, seen);
  if ((await isIn(await authority.known())) || (await isIn(await store.locked(() => authority.fresh())))) return;
  if (authority.remote && !(await git.maybe(['for-each-ref', `--contains=${seen}`, SET_ASIDE]))) {
    await store.locked(() => git.text([...QUIET_FETCH, '--', own.cwd, `+${SEEN_REF}:${SEEN_REF}`]));
    // This throws `history_rewritten`, unless the state has been restored in this very moment.
    await store.head();
  } else await own.run(['update-ref', '-d', SEEN_REF, seen]);
}

export async function openPrivateClone(user: Session): Promise<PrivateClone> {
  const { settings, codeRemote, sharesRemote } = privateRemotes(user);
  mkdirSync(privateFolder(user), { recursive: true, mode: 0o700 });
  const folder = realpathSync.native(privateFolder(user));
  const path = join(folder, CLONE_NAME);
  const userEnv = awayFromCheckout(user.options.env);
  const env = withGitSettings(userEnv, [['safe.bareRepository', 'all']]);
  const git = new Git(folder, env, { silenceMs: 0 });
  await withLock(
    join(folder, 'locks', 'clone'),
    async () => existsSync(path) || createClone(user, git, path, !!codeRemote),
  );
  await handOverSeenState(user, git.at(path));
  const borrowed = await borrowedSettings(user.repo.git, git.at(path));
  const session = await user.reopen({
    cwd: path,
    env: withGitSettings(env, [...borrowed, ...user.identity.missingAuthor(user.repo), ...settings]),
    actor: { kind: 'ci', id: 'loopx run' },
    launchPolicy: { env: userEnv, withhold: { modelKeys: PRESETS.flatMap(({ keyVariables }) => keyVariables) } },
    notifierFolder: user.repo.top,
    interactive: false,
    ...{ goal_id: undefined, agent_id: undefined, op_id: undefined, command: undefined },
  });
  // The store is opened now, so that every session that is derived from this one shares it.
  void session.store;
  return { session, folder, userTop: user.repo.top, userEnv: user.options.env, codeRemote, sharesRemote };
}
