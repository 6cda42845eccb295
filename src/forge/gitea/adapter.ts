import type { Session } from '../../app/session/session.ts';
import type { Adapter } from '../port/adapter.ts';
import { codeUrl, isSeparate, parseRemote, stateUrl } from '../port/remotes.ts';
import { connect } from './connect.ts';
import { addressOn, chosenServer } from './server.ts';

/** Gitea, and Forgejo, which has the same API. It has no `workflows`: `loopx run` or a timer makes the syncs. */
export function giteaAdapter(session: Session): Adapter {
  const server = chosenServer(session);
  const code = addressOn(server, codeUrl(session));
  const state = () => {
    if (!isSeparate(session)) return code;
    const isOnOneHost = parseRemote(stateUrl(session))?.host === parseRemote(codeUrl(session))?.host;
    return isOnOneHost ? addressOn(server, stateUrl(session)) : undefined;
  };
  return {
    name: 'gitea',
    hostsCode: !!code,
    get hostsState() {
      return !!state();
    },
    code: () => connect(session, code),
    state: () => connect(session, state()),
    howToOpenPull: (branch, base) => {
      const { owner, repo } = (base ? state() : code) ?? {};
      return `Open one at ${server}/${owner}/${repo}/compare/${encodeURI(base ? `${base}...${branch}` : branch)}`;
    },
  };
}
