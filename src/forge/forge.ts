/** The clone's forge as the use cases see it. No method loads a client unless it has a request to make. */

import type { CodePull, Forge, PullRequest } from '../app/session/forge.ts';
import type { Session } from '../app/session/session.ts';
import { kindOf } from '../core/error-codes.ts';
import { LoopxError } from '../core/errors.ts';
import { adapterFor } from './adapters.ts';
import { isOnGitLab, openMergeRequest } from './gitlab/merge-request.ts';
import type { Adapter } from './port/adapter.ts';
import { findOrOpenPull, openProposalPull } from './pulls/open-pull.ts';
import { readPulls } from './sync/pulls-only.ts';
import { isStatePublic, mustHideState } from './visibility.ts';

/** Nothing, unless the forge is set up and hosts this clone's code. */
const settingsOf = async (session: Session, { name, hostsCode }: Adapter) =>
  hostsCode ? session.peek((tx) => tx.state.settings[name]) : undefined;

async function sync(session: Session, adapter: Adapter): Promise<string[]> {
  try {
    if (!(await (await import('./sync/pacing.ts')).takeChanceToSync(session, adapter))) return [];
    if (!(await settingsOf(session, adapter))) return await readPulls(session, adapter);
    return (await (await import('./sync/sync.ts')).syncForge(session, adapter, { byRunner: true })).warnings ?? [];
  } catch (error) {
    if (!(error instanceof LoopxError) || kindOf(error).fault !== 'forge') throw error;
    return [error.message];
  }
}

const wake = async (session: Session, adapter: Adapter) =>
  ((await settingsOf(session, adapter)) && (await adapter.workflows?.wake())) || [];

const asShown = async (session: Session, adapter: Adapter, pull: CodePull): Promise<PullRequest> =>
  (await mustHideState(session, adapter)) ? { ...pull, ...pull.discreet } : pull;

async function openPull(session: Session, adapter: Adapter, pull: CodePull) {
  try {
    const { isNew, ...opened } = await findOrOpenPull(await adapter.code(), await asShown(session, adapter, pull));
    if (isNew && opened.number) adapter.workflows?.noteOpenedPull(opened.number);
    return opened;
  } catch (error) {
    // The hand-over now waits for a merge by hand, and somebody must hear of that.
    if (pull.update) await wake(session, adapter);
    throw error;
  }
}

export function forgeFor(session: Session): Forge {
  const adapter = adapterFor(session);
  const { name, hostsCode, workflows } = adapter;
  const byPushOptions = !hostsCode && isOnGitLab(session);
  return {
    name,
    hostsCode,
    opensPulls: hostsCode || byPushOptions,
    isStatePublic: () => isStatePublic(adapter),
    announce: async (tx) => (tx.state.settings[name] && (await workflows?.announce(tx))) || [],
    leavesIssuesToRunners: async () => !workflows && !!(await settingsOf(session, adapter))?.label,
    readPulls: (options) => readPulls(session, adapter, options),
    sync: () => sync(session, adapter),
    openPull: async (pull) =>
      byPushOptions
        ? openMergeRequest(session, await asShown(session, adapter, pull))
        : openPull(session, adapter, pull),
    howToOpenPull: (branch) => (byPushOptions ? `Open one on GitLab from ${branch}.` : adapter.howToOpenPull(branch)),
    async openProposalPull(proposal) {
      const opened = await openProposalPull(session, adapter, proposal);
      // A pull request against the state branch starts no workflow, since that branch holds none.
      const [warning] = opened.url ? await wake(session, adapter) : [];
      return { warning, ...opened };
    },
    setUp: async (input) => (await import('./github/setup/setup.ts')).setupGitHub(session, input),
  };
}
