import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../app/session/session.ts';
import { EXIT, invalid, LoopxError, refused } from '../core/errors.ts';
import { SETTINGS_PATH } from '../core/layout.ts';
import { redacted } from '../core/secrets.ts';
import { clip, oneLine, plural } from '../core/text.ts';
import { readRefs } from '../git/repo.ts';
import { BRANCH, STATE_REF } from '../store/authority.ts';
import { headOf, moveBranch } from '../store/branches.ts';
import { fetchPast } from '../store/deepen.ts';
import { holdsState } from '../store/edits.ts';
import { chooseRemote, hasHeldState, trackingRef } from '../store/location.ts';
import { SEEN_REF, SET_ASIDE } from '../store/remote.ts';
import { cachedSnapshot } from '../store/snapshot.ts';
import { commitWithReceipt } from '../store/transition.ts';

/** The state branch no longer holds what this clone saw on it. */
export interface Rewrite {
  mine: string;
  /** Unset when the branch is gone. */
  theirs?: string;
  /** How many commits only this clone has. */
  lost: number;
  /** The subjects of the commits that only the branch has, newest first. */
  added: string[];
}

const short = (oid: string) => oid.slice(0, 10);
const stateTrackingRef = ({ store }: Session) => trackingRef(store.authority.remote ?? '');

const commitAt = ({ repo }: Session, name: string) =>
  repo.git.maybe(['rev-parse', '-q', '--verify', '--end-of-options', `${name}^{commit}`]);

/** The newest state that this clone has. A local branch leaves no record but the cache when it is deleted. */
async function lastSeen(session: Session): Promise<string | undefined> {
  const { repo, store } = session;
  if (!store.authority.remote) {
    const cached = cachedSnapshot(join(repo.home, 'cache'))?.revision;
    return cached && commitAt(session, cached);
  }
  const [seen, fetched] = [await store.authority.known(), await commitAt(session, stateTrackingRef(session))];
  return seen && fetched && (await repo.git.contains(fetched, seen)) ? fetched : seen;
}

export async function findRewrite(session: Session, from?: string): Promise<Rewrite | undefined> {
  const { git } = session.repo;
  const mine = from === undefined ? await lastSeen(session) : await commitAt(session, from);
  if (from !== undefined && !(mine && holdsState(git, mine)))
    throw invalid('unknown_revision', `${clip(from, 80)} is no commit of a state in this clone.`, 'git reflog --all');
  const theirs = await headOf(session.store, STATE_REF);
  if (theirs) await fetchPast(session.store, theirs);
  if (!mine || (theirs && (await git.contains(theirs, mine)))) return undefined;
  const lost = await git.text(['rev-list', '--count', '--first-parent', mine, ...(theirs ? [`^${theirs}`] : []), '--']);
  const added = theirs ? await git.text(['log', '--first-parent', '--format=%h %s', theirs, `^${mine}`, '--']) : '';
  return { mine, theirs, lost: Number(lost), added: added ? added.split('\n').map((line) => oneLine(line, 120)) : [] };
}

export function describeRewrite({ mine, theirs, lost, added }: Rewrite): string {
  const what = theirs ? `was rewritten to ${short(theirs)}` : 'was deleted';
  const since = added.length ? `, and has ${plural(added.length, 'other commit')}` : '';
  return `${BRANCH} ${what}. It lacks ${plural(lost, 'commit')} that this clone holds, up to ${short(mine)}${since}.`;
}

/** Refuses to call it a restore when the remote may never have had the state, as when a clone's remote was changed. */
export async function requireSameRemote({ repo, store }: Session, { theirs, mine }: Rewrite) {
  const { remote } = store.authority;
  if (!remote || (await hasHeldState(repo, remote))) return;
  if (theirs && (await repo.git.maybe(['merge-base', mine, theirs]))) return;
  const name = redacted(remote);
  throw new LoopxError(
    'state_location_unclear',
    `This clone holds a state, and nothing shows that ${name} has ever had it. If it lives elsewhere, name that remote. Naming ${name} publishes the whole history there, to everyone who can read it.`,
    { exit: EXIT.refused, next: ['loopx init --remote NAME-OR-URL', chooseRemote(remote)] },
  );
}

const setAside = ({ repo }: Session, oid: string) => repo.git.text(['update-ref', SET_ASIDE + short(oid), oid]);

/**
 * Puts this clone's state back. Where the branch has state commits of its own, they become a second parent: the
 * result then descends from what every clone has seen, and needs no force.
 */
export async function restore(session: Session, { mine, theirs, added }: Rewrite): Promise<string> {
  const { store, repo } = session;
  let head = mine;
  if (theirs && added.length && holdsState(repo.git, theirs)) {
    const op = session.operation('restore', { mine, theirs });
    head = await commitWithReceipt(store, op, {
      parents: [mine, theirs],
      files: new Map(),
      history: await store.history(mine),
      events: [
        { kind: 'state_restored', commit: mine },
        { kind: 'commits_set_aside', count: added.length },
      ],
      context: op.context(),
    });
  }
  if (theirs && added.length) await setAside(session, theirs);
  await moveBranch(store, STATE_REF, theirs, head);
  if (store.authority.remote) await repo.git.text(['update-ref', SEEN_REF, head]);
  const aside = theirs && added.length ? ` To see what was set aside: git log ${short(mine)}..${short(theirs)}` : '';
  return `Restored ${BRANCH} to the state at ${short(mine)}.${aside}`;
}

/** Makes this clone follow the branch as it is now. Nothing is pushed. */
export async function acceptRewrite(session: Session, { mine, theirs }: Rewrite): Promise<string> {
  const { store, repo } = session;
  if (theirs && !holdsState(repo.git, theirs))
    throw refused(
      'not_a_state',
      `${short(theirs)} has no ${SETTINGS_PATH}, so it is no state.`,
      'loopx doctor --restore',
    );
  await setAside(session, mine);
  // Git's own note of the branch counts as seen too, so it must not keep the old history alive.
  const notes = store.authority.remote ? [SEEN_REF, ...(await readRefs(repo, [stateTrackingRef(session)])).keys()] : [];
  for (const ref of notes.filter(Boolean))
    await repo.git.text(['update-ref', ...(theirs ? [ref, theirs] : ['-d', ref])]);
  rmSync(join(repo.home, 'cache'), { force: true });
  const now = theirs ? `follows ${BRANCH} at ${short(theirs)}` : 'has forgotten the deleted branch';
  return `This clone ${now}. The old state stays at ${SET_ASIDE}${short(mine)}.`;
}
