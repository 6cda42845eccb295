/** GitHub as the use cases see it. No method loads octokit unless it has a request to make. */

import type { Forge } from '../app/session/forge.ts';
import type { Session } from '../app/session/session.ts';
import { LoopxError } from '../core/errors.ts';
import { announce } from './announce.ts';
import { codeLocation, codeRepository } from './connect.ts';
import { findOrOpenPull, openProposalPull } from './pulls/open-pull.ts';
import { readPulls } from './sync/pulls-only.ts';

async function sync(session: Session): Promise<string[]> {
  if (!codeLocation(session) || !(await session.peek((tx) => tx.state.settings.github))) return readPulls(session);
  try {
    return (await (await import('./sync/sync.ts')).syncGitHub(session)).warnings ?? [];
  } catch (error) {
    if (!(error instanceof LoopxError) || !error.code.startsWith('github_')) throw error;
    return [error.message];
  }
}

export const gitHubForge = (session: Session): Forge => ({
  hostsCode: !!codeLocation(session),
  announce: (tx) => announce(session, tx),
  readPulls: (options) => readPulls(session, options),
  sync: () => sync(session),
  openPull: async (pull) => findOrOpenPull(await codeRepository(session), pull),
  openProposalPull: (proposal) => openProposalPull(session, proposal),
  setUp: async (input) => (await import('./setup/setup.ts')).setupGitHub(session, input),
});
