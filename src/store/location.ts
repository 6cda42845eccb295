/** What a clone notes in git's config about where it has found the state, and the refusals that rest on that. */
import { EXIT, LoopxError } from '../core/errors.ts';
import { derivedId } from '../core/ids.ts';
import { redacted } from '../core/secrets.ts';
import { shellWord } from '../core/text.ts';
import { addressOf, fetchUrlOf, pushesWhereItFetches, pushUrlsOf } from '../git/address.ts';
import { type Repo, readRefs } from '../git/repo.ts';
import { BRANCH, STATE_REF } from './authority.ts';

/** A digest of the address where the state was last found. The URL itself may hold a password. */
export const SEEN_AT = 'loopx.seenat';
/** The `state.url` of the config file, kept for when another commit is checked out. */
export const STATE_URL = 'loopx.stateurl';

export const trackingRef = (remote: string) => `refs/remotes/${remote}/${BRANCH}`;

const addressDigest = (repo: Repo, remote: string) => derivedId('address', addressOf(repo, remote));

export const wasSeenAt = (repo: Repo, remote: string) => repo.config.get(SEEN_AT) === addressDigest(repo, remote);

/** Notes that a remote holds the state. If git's config cannot be written, the next command tries again. */
export async function noteLocation(repo: Repo, remote: string) {
  const { config, git, remotes } = repo;
  const note = async (key: string, value: string) => {
    if (config.get(key) !== value && (await git.run(['config', '--', key, value])).ok) config.set(key, value);
  };
  if (!remotes.includes(remote) && config.get('loopx.remote') !== remote) await note(STATE_URL, remote);
  await note(SEEN_AT, addressDigest(repo, remote));
}

/** Whether anything in this clone shows that a remote has ever held the state. */
export async function hasHeldState(repo: Repo, remote: string): Promise<boolean> {
  if (repo.config.has(SEEN_AT)) return wasSeenAt(repo, remote);
  // A bare clone has no tracking refs, and got its copy of the branch from the remote.
  const copy = repo.top ? trackingRef(remote) : STATE_REF;
  return (await readRefs(repo, [copy])).size > 0;
}

export const chooseRemote = (remote: string) => `loopx init --remote ${shellWord(redacted(remote))}`;

/** `reason` is a sentence that says which sources disagree. */
export const locationUnclear = (reason: string, remotes: string[]) =>
  new LoopxError(
    'state_location_unclear',
    `${redacted(reason)} Say which one holds the state. If you choose one that has never had it, the whole history is published there.`,
    { exit: EXIT.refused, next: remotes.map(chooseRemote) },
  );

/** Refuses to write through a remote that pushes to another repository than it fetches from. */
export function requireOneRepository(repo: Repo, remote: string) {
  if (pushesWhereItFetches(repo, remote)) return;
  const [read, [written = '']] = [fetchUrlOf(repo, remote), pushUrlsOf(repo, remote)];
  const reason = `The remote ${remote} fetches from ${read} and pushes to ${written}, so nothing was written.`;
  throw locationUnclear(reason, [read, written]);
}

/** A local state branch beside a remote that holds all of it. Nothing uses it, and a forced push of it would rewind the state. */
export async function staleBranch(repo: Repo, head: string): Promise<string | undefined> {
  const found = repo.top && (await readRefs(repo, [STATE_REF], '%(objectname) %(worktreepath)')).get(STATE_REF);
  const [commit, checkedOutIn] = found ? found.split(' ') : [];
  return commit && !checkedOutIn && (await repo.git.contains(head, commit)) ? commit : undefined;
}
