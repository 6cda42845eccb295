/** GitHub as the use cases see it. No method loads octokit unless it has a request to make. */

import type { Forge, PullRequest } from '../app/session/forge.ts';
import type { Session } from '../app/session/session.ts';
import { kindOf } from '../core/error-codes.ts';
import { LoopxError } from '../core/errors.ts';
import { readyToLand } from '../core/landing/standing.ts';
import type { GoalState } from '../core/model.ts';
import { openTurn } from '../core/turn/open.ts';
import { type Notice, noticesOf, postOn } from '../core/wait/notices.ts';
import { announce, wakeWorkflow } from './github/announce.ts';
import { codeLocation, codeRepository, stateRepository } from './github/connect.ts';
import { findOrOpenPull, openProposalPull } from './pulls/open-pull.ts';
import { readPulls } from './sync/pulls-only.ts';

const isSetUp = (session: Session) => session.peek((tx) => !!tx.state.settings.github);

/** When a runner in this process last began a sync, by the folder of its clone. */
const lastSync = new Map<string, number>();
const BUSY_PAUSE_MS = 60_000;

/** While agents work, the state changes all the time. Then only a question that has not been posted cannot wait. */
async function canWait(session: Session): Promise<boolean> {
  if (Date.now() - (lastSync.get(session.repo.commonDir) ?? 0) >= BUSY_PAUSE_MS) return false;
  return session.peek((tx) => {
    const goals = [...tx.state.goals.values()].filter(({ goal }) => goal.status === 'active');
    const isBusy = (g: GoalState) =>
      [...g.agents.values()].some((agent) => openTurn(agent, tx.now)) || readyToLand(g, tx.now).length > 0;
    const isUntried = ({ delivery }: Notice) => !delivery.error && !postOn(delivery, 'github');
    return goals.some(isBusy) && !goals.some((g) => noticesOf(g, tx.now).some(isUntried));
  });
}

async function sync(session: Session): Promise<string[]> {
  if (await canWait(session)) return [];
  lastSync.set(session.repo.commonDir, Date.now());
  if (!codeLocation(session) || !(await isSetUp(session))) return readPulls(session);
  try {
    return (await (await import('./sync/sync.ts')).syncGitHub(session, { byRunner: true })).warnings ?? [];
  } catch (error) {
    if (!(error instanceof LoopxError) || kindOf(error).fault !== 'forge') throw error;
    return [error.message];
  }
}

async function openPull(session: Session, pull: PullRequest) {
  try {
    return await findOrOpenPull(await codeRepository(session), pull);
  } catch (error) {
    // The hand-over now waits for a merge by hand, and somebody must hear of that.
    if (pull.update && (await isSetUp(session))) await wakeWorkflow(session);
    throw error;
  }
}

const isStatePublic = (session: Session) =>
  stateRepository(session)
    .then(async (hosted) => !(await hosted.repository()).isPrivate)
    .catch((error: unknown) => (error instanceof LoopxError ? false : Promise.reject(error)));

export const gitHubForge = (session: Session): Forge => ({
  hostsCode: !!codeLocation(session),
  isStatePublic: () => isStatePublic(session),
  announce: (tx) => announce(session, tx),
  readPulls: (options) => readPulls(session, options),
  sync: () => sync(session),
  openPull: (pull) => openPull(session, pull),
  async openProposalPull(proposal) {
    const opened = await openProposalPull(session, proposal);
    // A pull request against the state branch starts no workflow, since that branch holds none.
    const [warning] = opened.url && (await isSetUp(session)) ? await wakeWorkflow(session) : [];
    return { warning, ...opened };
  },
  setUp: async (input) => (await import('./github/setup/setup.ts')).setupGitHub(session, input),
});
