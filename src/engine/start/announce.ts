import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { channelsOf } from '../../app/notice/channels.ts';
import type { Session } from '../../app/session/session.ts';
import { oldRunnerWarning } from '../../app/state/old-runner.ts';
import { workBranchName } from '../../core/landing/standing.ts';
import { ROLES } from '../../core/limits/roles.ts';
import { redacted } from '../../core/secrets.ts';
import { listed, oneLine } from '../../core/text.ts';
import { BRANCH } from '../../store/authority.ts';
import { preparationsOf } from '../../workspace/installs/setup.ts';
import { ownAgentOf } from '../agent/role-agent.ts';
import type { LandingGoal } from '../landing/landing-goal.ts';
import { usableChannels } from '../supervisor/desktop.ts';
import { describeAgent } from './agents.ts';

async function channelSentence(served: LandingGoal): Promise<string> {
  const { session, run } = served;
  const channels = [
    ...(run.phone ? ['phone'] : []),
    ...(await usableChannels(session).catch(() => channelsOf(session))),
  ];
  if (channels.length) return `A question will reach you by ${listed(channels)}.`;
  if (await run.desktop) return 'A question will reach you as a desktop notification, and here.';
  const { hostsCode, name } = await session.forge();
  const setUp = hostsCode ? `"loopx ${name} setup --notify LOGIN", or ` : '';
  return `A question will show only here and in "loopx status". To be told elsewhere, see ${setUp}"notify" in the config, or --ntfy for a phone.`;
}

/** Git ignores these files, so a new clone does not have them. */
function missingCopies({ repo: { top } }: Session, paths: string[] = []): string[] {
  const missing = paths.filter((path) => !top || !existsSync(resolve(top, path)));
  if (missing.length === 0) return [];
  return [`This clone lacks ${oneLine(listed(missing), 300)}, which "copy" names, so agents and checks go without.`];
}

/** Says, before any model is called, what will run, what will be pushed, and how a question will reach the user. */
export async function announce(served: LandingGoal, user: Session) {
  const { run, id, branches, pinned, agents } = served;
  const { config } = pinned;
  const { codeRemote } = run.clone;
  const stateRemote = user.store.authority.remote;
  const commands = [
    ...agents.map((spec, index) => `${index ? 'then' : 'agent'}: ${describeAgent(spec)}`),
    ...ROLES.flatMap((role) => {
      const spec = ownAgentOf(served, role);
      return spec ? `${role}: ${describeAgent(spec)}` : [];
    }),
    ...preparationsOf(config).map(({ name, run }) => `${name}: ${run}`),
    ...Object.entries(config.checks ?? {}).map(([name, check]) => `check ${name}: ${check.run}`),
    ...Object.entries(config.notify ?? {}).map(([name, notifier]) => `notifier ${name}: ${notifier.run}`),
  ];
  const code = `${branches.into} and ${workBranchName(id, '*')}`;
  const where = (remote: string | undefined) => (remote ? `pushed to ${remote}` : 'written in this repository');
  const pushes =
    codeRemote === stateRemote
      ? `${BRANCH}, ${code} will be ${where(codeRemote)}.`
      : `${code} will be ${where(codeRemote)}, and ${BRANCH} will be ${where(stateRemote)}.`;
  const lines = [
    `Goal "${id}" runs these commands, as pinned at ${pinned.commit?.slice(0, 10)}:`,
    ...commands.map((line) => `  ${oneLine(line, 300)}`),
    pushes,
    ...missingCopies(user, config.copy),
    `Each turn's log is in ${served.logFolder}`,
    await channelSentence(served),
    ...[oldRunnerWarning(user) ?? []].flat(),
  ];
  run.emit({ kind: 'notice', text: redacted(lines.join('\n')) });
}
