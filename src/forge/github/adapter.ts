import type { Session } from '../../app/session/session.ts';
import { shellWord } from '../../core/text.ts';
import type { Adapter } from '../port/adapter.ts';
import { capacityOf } from './agent-jobs/job.ts';
import { announce, noteOpenedPull, wakeWorkflow } from './announce.ts';
import { codeLocation, codeRepository, stateLocation, stateRepository } from './connect.ts';

function reviewedPull({ GITHUB_EVENT_NAME = '', GITHUB_REF = '' }: Session['options']['env']): number | undefined {
  const number = GITHUB_EVENT_NAME.startsWith('pull_request_review') && /^refs\/pull\/(\d+)\//.exec(GITHUB_REF)?.[1];
  return number ? Number(number) : undefined;
}

export const gitHubAdapter = (session: Session): Adapter => ({
  name: 'github',
  hostsCode: !!codeLocation(session),
  get hostsState() {
    return !!stateLocation(session);
  },
  code: () => codeRepository(session),
  state: () => stateRepository(session),
  howToOpenPull: (branch, base) =>
    `Open one with: gh pr create ${base ? `--base ${shellWord(base)} ` : ''}--head ${shellWord(branch)}`,
  workflows: {
    wake: () => wakeWorkflow(session),
    announce: (tx) => announce(session, tx),
    noteOpenedPull: (number) => noteOpenedPull(session, number),
    get hasAgents() {
      return capacityOf(session).jobs > 0;
    },
    reviewedPull: reviewedPull(session.options.env),
    startAgents: async (run, baseTips) =>
      (await import('./agent-jobs/dispatch.ts')).dispatchAgents(run, await codeRepository(session), baseTips),
    unstartedCi: async (commit) =>
      (await import('./unstarted-ci.ts')).unstartedCi(session, await codeRepository(session), commit),
  },
});
