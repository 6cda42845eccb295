import type { Session } from '../../app/session/session.ts';
import { LoopxError } from '../../core/errors.ts';
import { sameLogin } from '../../core/gate/authority.ts';
import type { GiteaSettings } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { codeUrl } from '../port/remotes.ts';
import type { SetupCheck } from '../setup/check.ts';
import type { GiteaRepository } from './api/repository.ts';
import { connect } from './connect.ts';
import { addressOn, chosenServer } from './server.ts';

const check = (name: string, status: SetupCheck['status'], message: string, ...next: string[]): SetupCheck => ({
  name: `gitea ${name}`,
  status,
  message,
  next,
});

const NOTIFY = 'loopx gitea setup --notify LOGIN';

async function peopleCheck(gitea: GiteaRepository, notify: string[]): Promise<SetupCheck> {
  const login = await gitea.user();
  const admins: string[] = [];
  for (const name of notify.length ? notify : [gitea.owner])
    if ((await gitea.access(name)) === 'admin') admins.push(name);
  const others = admins.filter((name) => !sameLogin(name, login));
  if (others.length) return check('notify', 'ok', `Questions mention ${listed(others)}.`);
  const message = admins.length
    ? `The token is ${login}'s own, and Gitea tells nobody of their own comment, so no question will count as delivered. Give loopx the token of an account of its own.`
    : `Nobody named with --notify is an administrator of ${gitea.name}, which a Gate asks for by default.`;
  return check('notify', 'warn', message, NOTIFY);
}

/** Throws for what would stop every sync, and gives the rest as checks. */
export async function examine(gitea: GiteaRepository, { notify, label }: Pick<GiteaSettings, 'notify' | 'label'>) {
  const login = await gitea.user();
  const { permissions, has_pull_requests, internal_tracker } = await gitea.settings();
  if (!permissions?.admin) throw await gitea.needsAdmin();
  if (!has_pull_requests) throw gitea.pullsAreOff();
  if (!internal_tracker && label) throw gitea.trackerIsOff();
  // This shows a token that lacks the scope for issues. Whether it may write shows only when it does.
  await gitea.issuesOpenedBy([login]);
  return [
    check('token', 'ok', `The token of ${login} reaches ${gitea.name} on ${gitea.server}.`),
    ...(internal_tracker ? [] : [check('issues', 'warn', gitea.trackerIsOff().message)]),
    await peopleCheck(gitea, notify),
  ];
}

/** Doctor's checks of the token, the repository and who is told. There are none where Gitea is not set up. */
export async function giteaChecks(session: Session): Promise<SetupCheck[]> {
  const settings = await session.peek((tx) => tx.state.settings.gitea);
  if (!settings) return [];
  try {
    return await examine(await connect(session, addressOn(chosenServer(session), codeUrl(session))), settings);
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    const cure = error.next.filter((command) => command !== 'loopx doctor');
    return [check('server', 'fail', error.message, ...(cure.length ? cure : ['loopx gitea setup']))];
  }
}
