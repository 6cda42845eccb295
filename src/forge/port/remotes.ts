/** Where a clone's code and state are, as its remotes' URLs say. */

import type { Session } from '../../app/session/session.ts';
import { urlOf } from '../../git/address.ts';
import { defaultRemote } from '../../git/repo.ts';

const urlIfAny = ({ repo }: Session, remote: string | undefined) => remote && urlOf(repo, remote);

export const codeUrl = (session: Session) => urlIfAny(session, defaultRemote(session.repo));

export const stateUrl = (session: Session) => urlIfAny(session, session.store.authority.remote);

/** Whether state lives in a second repository. */
export const isSeparate = (session: Session) => !!stateUrl(session) && stateUrl(session) !== codeUrl(session);

/** Splits `https://host/o/r.git`, `ssh://git@host:22/o/r` and `git@host:o/r`. A local path has no host. */
export function parseRemote(url = ''): { host: string; path: string; name: string } | undefined {
  const match = /^(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/@]+@)?([^/:\\]{2,}):(?!\/\/))(.+)$/i.exec(url);
  const host = match?.[1] ?? match?.[2];
  const path = match?.[3]?.replace(/(\.git)?\/*$/, '');
  return host && path ? { host: host.toLowerCase(), path, name: path.split('/').slice(-2).join('/') } : undefined;
}

/** The two parts of `OWNER/REPO`. */
export function splitName(name = ''): { owner: string; repo: string } | undefined {
  const [, owner, repo] = /^([\w.-]+)\/([\w.-]+)$/.exec(name) ?? [];
  return owner && repo ? { owner, repo } : undefined;
}
