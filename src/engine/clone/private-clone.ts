/** Opens the private clone for a run, with a session in it. */

import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { PRESETS } from '../../agents/catalog.ts';
import { pathHiderFor } from '../../app/session/screening.ts';
import type { Session } from '../../app/session/session.ts';
import { CheckQueue } from '../../exec/check-queue.ts';
import { awayFromCheckout } from '../../exec/environment.ts';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import { fetchUrlOf } from '../../git/address.ts';
import { QUIET_FETCH } from '../../git/fetch.ts';
import type { Git } from '../../git/git.ts';
import { withGitSettings } from '../../git/settings.ts';
import { SEEN_REF, SET_ASIDE } from '../../store/remote.ts';
import type { Env } from '../../system/env.ts';
import { checkQueueFolder, goalFolder } from '../../workspace/clone/folders.ts';
import { generationOf, suggestsDamage } from '../../workspace/clone/health.ts';
import { makeSound, type PrivateClone, preparePrivateClone } from '../../workspace/clone/private-clone.ts';
import { withEditableInstalls } from '../../workspace/installs/editable.ts';
import { TreeManager } from '../../workspace/tree-manager.ts';
import { adoptUserGit } from '../../workspace/user-git/user-git.ts';
import { KnownSecrets } from '../outgoing/known-secrets.ts';

export interface RunClone extends PrivateClone {
  /** A session in the clone, which acts as loopx itself. */
  session: Session;
  /** Unset where it is off. */
  sandbox?: Sandbox;
  userEnv: Env;
  secrets: KnownSecrets;
  /** The folder in which the run was started, from the top of the project. It is empty for the top itself. */
  subfolder: string;
  trees: TreeManager;
  checkQueue: CheckQueue;
  /** Follows a rewritten state once a person has accepted it in their own clone. */
  followRewrite(): Promise<void>;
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

/** Where work trees and trial trees lie. The Goal's folder of a named agent has a dot in its name. */
const treeFolders = (folder: string) => [
  ...['*', '*.*'].flatMap((goal) =>
    ['job-*', 'check-*', 'new-clone', 'conditions'].map((name) => join(goalFolder(folder, goal), name)),
  ),
  join(realpathSync(tmpdir()), 'loopx-tree-*', 'tree'),
];

export const subfolderOf = ({ repo: { top }, options }: Session) =>
  top ? relative(top, realpathSync.native(options.cwd)).replaceAll(sep, '/') : '';

export async function openPrivateClone(user: Session, sandbox?: Sandbox): Promise<RunClone> {
  const { remote } = user.store.authority;
  const away = await withEditableInstalls(awayFromCheckout(user.options.env), user.repo);
  const { git, env, ...prepared } = await preparePrivateClone(user.repo, away, remote);
  await handOverSeenState(user, git);
  const userGit = await adoptUserGit(user.repo, user.options.env, git.cwd);
  const secrets = new KnownSecrets(user.repo.top);
  const gitSettings = [...prepared.gitSettings, ...userGit.settings, ...user.identity.missingAuthor(user.repo)];
  const reopened = await user.reopen({
    cwd: git.cwd,
    env: withGitSettings(env, gitSettings),
    actor: { kind: 'ci', id: 'loopx run' },
    interactive: false,
    ...{ goal_id: undefined, agent_id: undefined, op_id: undefined, command: undefined },
  });
  const project = prepared.codeRemote ? fetchUrlOf(user.repo, prepared.codeRemote) : user.repo.commonDir;
  const checkQueue = new CheckQueue(checkQueueFolder(prepared.folder, project));
  const withhold = { modelKeys: PRESETS.flatMap(({ keyVariables }) => keyVariables) };
  const session = reopened.withLaunching({
    policy: { env, sandbox, secrets, checkQueue, withhold },
    notifierFolder: user.repo.top,
    hidePaths: pathHiderFor(env, [user.repo.top, ...treeFolders(prepared.folder)]),
  });
  // The store is opened now, so that every session that is derived from this one shares it.
  void session.store;
  const { repo, launcher, identity } = session;
  return {
    ...prepared,
    repo,
    user: user.repo,
    launcher,
    author: identity.author(repo),
    gitSettings,
    userGit,
    secrets,
    session,
    sandbox,
    userEnv: user.options.env,
    followRewrite: () => handOverSeenState(user, git),
    subfolder: subfolderOf(user),
    trees: new TreeManager(),
    checkQueue,
  };
}

/**
 * Makes the private clone anew in the same place if it is gone, or if it is damaged and `said`, the words of a failure,
 * point to that. Returns whether it is another one now, which another run may have made.
 */
export async function mendPrivateClone(clone: RunClone, said = ''): Promise<boolean> {
  const { repo, user, folder, launcher, generation } = clone;
  const isInDoubt = suggestsDamage(said);
  if (generationOf(repo.commonDir) === generation && !isInDoubt) return false;
  const made = await makeSound(user, launcher.policy.env, folder, { hasRemote: !!clone.codeRemote, isInDoubt });
  // No tree may use the new clone before it has the user's excludes.
  await adoptUserGit(user, clone.userEnv, repo.commonDir);
  Object.assign(clone, made);
  return clone.generation !== generation;
}
