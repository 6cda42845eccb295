/** Where a clone's state lives. The answer never depends on which commit is checked out. */
import { invalid, LoopxError } from '../../core/errors.ts';
import { type Config, unique } from '../../core/model.ts';
import { addressOf } from '../../git/address.ts';
import type { RefUpdate } from '../../git/ref-update.ts';
import { defaultRemote, type Repo, readRefs } from '../../git/repo.ts';
import { isOn } from '../../git/settings.ts';
import { type Authority, BRANCH, LocalAuthority, STATE_REF } from '../../store/authority.ts';
import { locationUnclear, SEEN_AT, STATE_URL, trackingRef, wasSeenAt } from '../../store/location.ts';
import { RemoteAuthority } from '../../store/remote.ts';
import { CONFIG_PATH } from '../config/loaded.ts';

export interface StateLocation {
  /** A remote's name or URL. Unset when the state is in this clone. */
  remote?: string;
  /** The remote is only the default one: nobody has chosen it, and the state has not been found there yet. */
  assumed?: boolean;
  /** Why the sources disagree. It is thrown only when the state is needed, so that `init` can settle it. */
  problem?: LoopxError;
}

const UPSTREAM = 'upstream';

const isSame = (repo: Repo, a: string, b: string) => addressOf(repo, a) === addressOf(repo, b);
const othersThan = (repo: Repo, remote: string) => repo.remotes.filter((other) => !isSame(repo, other, remote));

/** The `state.url` in the first of these commits that has a config file. */
async function committedUrl({ git }: Repo, commits: string[]): Promise<string | undefined> {
  const text = git.blobs(commits.map((commit) => `${commit}:${CONFIG_PATH}`)).find((each) => each !== undefined);
  if (!text || !/state/i.test(text)) return undefined;
  try {
    return (await import('../config/parse.ts')).parseConfig(text).config.state?.url;
  } catch (error) {
    if (error instanceof LoopxError) return undefined;
    throw error;
  }
}

/** The remotes whose state branch the user's own fetches have brought. */
async function withTrackingRef(repo: Repo, remotes: string[]): Promise<string[]> {
  const refs = remotes.length > 0 ? await readRefs(repo, remotes.map(trackingRef)) : new Map();
  return remotes.filter((remote) => refs.has(trackingRef(remote)));
}

const alsoHolds = (holder: string, remote: string) =>
  locationUnclear(`The remote ${holder} has a ${BRANCH} branch, and this clone would use ${remote}.`, [holder, remote]);

const configNames = (url: string, other: string, source: string) =>
  locationUnclear(`${CONFIG_PATH} names ${url} as the state repository, but ${source} ${other}.`, [other, url]);

/** A clone that has found its state before stays with it. */
async function foundBefore(repo: Repo, remote: string, url: string | undefined): Promise<StateLocation> {
  if (url && !isSame(repo, url, remote))
    return { remote, problem: configNames(url, remote, 'this clone has been using') };
  if (!repo.remotes.includes(remote)) return { remote: url ?? remote };
  const [upstream] = await withTrackingRef(
    repo,
    othersThan(repo, remote).filter((name) => name === UPSTREAM),
  );
  return { remote, problem: upstream ? alsoHolds(upstream, remote) : undefined };
}

/** A clone that has not found its state yet goes by the config file, the default branch's too, and else by its remotes. */
async function firstLook(repo: Repo, checkedOut: string | undefined): Promise<StateLocation> {
  const remote = defaultRemote(repo);
  const defaultBranch = remote ? ['HEAD', 'main', 'master'].map((name) => `refs/remotes/${remote}/${name}`) : [];
  const committed = await committedUrl(repo, [...defaultBranch, 'HEAD']);
  if (checkedOut && committed && !isSame(repo, checkedOut, committed))
    return { remote: committed, problem: configNames(checkedOut, committed, 'the default branch names') };
  const url = checkedOut ?? committed;
  if (url) {
    const [holder] = committed ? [] : await withTrackingRef(repo, othersThan(repo, url));
    return holder ? { remote: holder, problem: configNames(url, holder, 'a state is on') } : { remote: url };
  }
  if (remote) {
    const [holder] = await withTrackingRef(repo, othersThan(repo, remote));
    return { remote, assumed: true, problem: holder ? alsoHolds(holder, remote) : undefined };
  }
  if (repo.remotes.length === 0) return {};
  const choices = repo.remotes.map((name) => `loopx init --remote ${name}`);
  const message = 'This clone has several remotes and no "origin". Say which one holds the state.';
  return { problem: invalid('remote_ambiguous', message, ...choices) };
}

/** The choice that `loopx init` recorded overrides everything else. */
export async function findStateLocation(repo: Repo, config: Config): Promise<StateLocation> {
  const [chosen, url] = [repo.config.get('loopx.remote'), config.state?.url];
  if (chosen) return { remote: chosen };
  if (isOn(repo.config.get('loopx.local'))) return {};
  const names = repo.config.has(SEEN_AT) ? unique([defaultRemote(repo) ?? [], repo.remotes].flat()) : [];
  const before = repo.config.get(STATE_URL) ?? names.find((name) => wasSeenAt(repo, name));
  return before ? foundBefore(repo, before, url) : firstLook(repo, url);
}

/** An assumed remote. Before it is written to or reported as empty, the other places are asked over the network. */
class AssumedAuthority extends RemoteAuthority {
  private askedUpstream = false;

  private async requireNoStateOn(remotes: string[]) {
    for (const remote of remotes)
      if (await this.repo.git.maybe(['ls-remote', '--', remote, STATE_REF], { network: true }))
        throw alsoHolds(remote, this.remote);
  }

  private async requireNoStateUpstream() {
    if (this.askedUpstream) return;
    await this.requireNoStateOn(othersThan(this.repo, this.remote).filter((name) => name === UPSTREAM));
    this.askedUpstream = true;
  }

  /** A clone of one branch lacks the default branch, whose config file may name a state repository. */
  private async requireNoUrlOnDefaultBranch() {
    const code = await (await import('../../git/code-remote.ts')).CodeRemote.read(this.repo);
    const tip = await code.fetch(code.defaultBranch);
    const url = tip && (await committedUrl(this.repo, [tip]));
    if (url && !isSame(this.repo, url, this.remote))
      throw locationUnclear(
        `The default branch names ${url} as the state repository, and this clone would use ${this.remote}.`,
        [url, this.remote],
      );
  }

  override async fresh() {
    await this.requireNoStateUpstream();
    const head = await super.fresh();
    if (head) return head;
    await this.requireNoStateOn(othersThan(this.repo, this.remote).filter((name) => name !== UPSTREAM));
    await this.requireNoUrlOnDefaultBranch();
    return undefined;
  }

  override async move(from: string | undefined, to: string, refs?: RefUpdate[]) {
    await this.requireNoStateUpstream();
    return super.move(from, to, refs);
  }
}

export function authorityAt(repo: Repo, { remote, assumed, problem }: StateLocation): Authority {
  if (problem) throw problem;
  if (!remote) return new LocalAuthority(repo);
  return assumed ? new AssumedAuthority(repo, remote) : new RemoteAuthority(repo, remote);
}
