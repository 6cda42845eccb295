import { folderOf, pushTargetOf } from './address.ts';
import { ownWords } from './fetch.ts';
import { type GitResult, gitMessage } from './git.ts';
import { clearRefLock, gitDirIn } from './ref-lock.ts';
import { isPartial, type Repo } from './repo.ts';
import { asFlags, DURABLE, isOn } from './settings.ts';

/** One branch to create, move or delete. */
export interface RefUpdate {
  /** The full name, such as `refs/heads/main`. */
  ref: string;
  /** The commit to put there. Unset, the ref is deleted. */
  to?: string;
  /** The commit that it must be at, or `null` if it must not exist yet. Unset, it is overwritten wherever it is. */
  from?: string | null;
}

export interface Pushed extends GitResult {
  /** Git's verdict on each ref that was turned down, such as `[remote rejected] (hook declined)`. */
  rejected: Map<string, string>;
  /** The remote may have acted on the push, whatever git reports. */
  sent: boolean;
  /** The server turned the request away without acting on it. */
  denied: boolean;
  /** Nothing was pushed, because the remote cannot move several refs as one. */
  lacksAtomic: boolean;
}

const DENIED =
  /(?:HTTP|returned error:) 4(?!08|99)\d\d|Authentication failed|could not read (?:Username|Password)|Permission.* denied/;

/** These keep the user's settings from adding anything to a push. */
const PLAIN = ['--porcelain', '--progress', '--no-verify', '--no-follow-tags', '--recurse-submodules=no'];

/** A remote in a folder syncs what it receives to disk, and never moves a branch that is checked out there. */
const RECEIVE_ON_DISK = `git ${asFlags([...DURABLE, 'receive.denyCurrentBranch=refuse']).join(' ')} receive-pack`;

/** Runs one `git push` of exactly these refs. `overrides` are settings, as KEY=VALUE. It draws no conclusion from a failure. */
export async function push(
  repo: Repo,
  remote: string,
  updates: RefUpdate[],
  extra: string[] = [],
  overrides: string[] = [],
): Promise<Pushed> {
  const { config, git } = repo;
  const leases = updates.flatMap(({ ref, from }) =>
    from === undefined ? [] : `--force-with-lease=${ref}:${from ?? ''}`,
  );
  // A remote that takes no signed pushes would fail a push that insists on one.
  const signs = isOn(config.get('push.gpgsign')) || config.get('push.gpgsign') === 'if-asked';
  const flags = [...PLAIN, signs ? '--signed=if-asked' : '--no-signed', ...leases, ...extra];
  if (folderOf(repo, remote) && !config.has(`remote.${remote}.receivepack`))
    flags.push(`--receive-pack=${RECEIVE_ON_DISK}`);
  if (isPartial(repo)) flags.push('--no-thin');
  const mirror = `remote.${remote}.mirror`;
  const settings = asFlags([...overrides, ...(config.has(mirror) ? [`${mirror}=false`] : [])]);
  const refspecs = updates.map(({ ref, to, from }) => `${to && from === undefined ? '+' : ''}${to ?? ''}:${ref}`);
  const run = (...more: string[]) =>
    git.run([...settings, ...more, 'push', ...flags, '--', pushTargetOf(repo, remote), ...refspecs], { network: true });
  let result = await run();
  if (result.stderr.includes('does not support push options')) result = await run('-c', 'push.pushOption=');
  const verdicts = result.stdout.toString().matchAll(/^!\t\S*:(\S+)\t(\[(?:remote )?rejected\].*)/gm);
  return {
    ...result,
    rejected: new Map([...verdicts].map(([, ref = '', verdict = '']) => [ref, verdict])),
    sent: result.ok || /^(?:Enumerating objects|Total \d)/m.test(result.stderr),
    denied: DENIED.test(result.stderr),
    lacksAtomic: /does not support (?:--)?atomic/.test(result.stderr),
  };
}

/**
 * Clears the stale locks that a push ran into, and returns whether it ran into any. A server's locks are ours to remove
 * only if the remote is a folder on this machine.
 */
export function clearLocksOf(repo: Repo, remote: string, { stderr }: Pushed): Promise<boolean> {
  const folder = folderOf(repo, remote);
  const cleared = folder
    ? clearRefLock(stderr, repo.commonDir, gitDirIn(folder))
    : clearRefLock(ownWords(stderr), repo.commonDir);
  return cleared.catch(() => false);
}

/** What git and the remote said about one ref of a push that failed. */
export const wordsAbout = (pushed: Pushed, ref: string) =>
  `${pushed.rejected.get(ref) ?? ''} ${gitMessage(pushed.stderr)}`.trim();

/** The refs that were turned down for their own sake, and not only because an atomic push failed as a whole. */
export const refusedRefs = ({ rejected }: Pushed) =>
  [...rejected].flatMap(([ref, verdict]) => (/\(atomic (?:push|transaction) fail/.test(verdict) ? [] : ref));

/** Another writer held a ref's lock or had just moved it, so the same push may work in a moment. */
export const wasBusy = (said: string) =>
  /cannot lock ref|failed to (?:update ref|lock|delete)|stale info|incorrect old value|reference already exists/.test(
    said,
  );
