import type { Session } from '../../../app/session/session.ts';
import { LoopxError } from '../../../core/errors.ts';
import { sameLogin } from '../../../core/gate/authority.ts';
import type { GitHubSettings } from '../../../core/model.ts';
import { listed } from '../../../core/text.ts';
import { isSeparate } from '../../port/remotes.ts';
import { check, type SetupCheck } from '../../setup/check.ts';
import type { GitHub } from '../api/api.ts';
import { ifAllowed } from '../api/requests.ts';
import { codeLocation, codeRepository, stateLocation, stateRepository } from '../connect.ts';
import { mayOpenPullsCheck, policyChecks, pushOnlyCiCheck, secretChecks } from './doctor-actions.ts';
import { rulesetChecks } from './doctor-rules.ts';
import { readInstalled, workflowChecks } from './doctor-workflows.ts';

/** Tries the reads that a sync makes. Whether a token may write shows only when it does. */
async function tokenCheck(
  github: GitHub,
  login: string | undefined,
  canPush: boolean | undefined,
  ref: string,
): Promise<SetupCheck> {
  if (login && !canPush)
    return check(
      'token',
      'fail',
      `${login} cannot write to ${github.name}, and so cannot start the workflow.`,
      'gh auth login',
    );
  const one = { per_page: 1 };
  const reads = {
    issues: await ifAllowed(github.request('GET /repos/{owner}/{repo}/issues', one)),
    'pull requests': await ifAllowed(github.request('GET /repos/{owner}/{repo}/pulls', one)),
    actions: await ifAllowed(github.request('GET /repos/{owner}/{repo}/actions/runs', one)),
    'commit statuses': await ifAllowed(
      github.request('GET /repos/{owner}/{repo}/commits/{ref}/status', { ref, ...one }),
    ),
  };
  const whose = `The token of ${login ?? 'an app'}`;
  const lacking = Object.entries(reads).flatMap(([name, answer]) => (answer ? [] : name));
  if (lacking.length)
    return check(
      'token',
      'fail',
      `${whose} may not read ${listed(lacking)}. Grant it that, or use another.`,
      'gh auth login',
    );
  if (await ifAllowed(github.request('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ref, ...one })))
    return check('token', 'ok', `${whose} reaches ${github.name}.`);
  const message = `${whose} cannot read checks, as no fine-grained token can. A sync on this machine sees CI from Actions and commit statuses, but not from other Apps.`;
  return check('token', 'warn', message, 'gh auth login');
}

async function peopleChecks(
  github: GitHub,
  { notify }: GitHubSettings,
  login: string | undefined,
): Promise<SetupCheck[]> {
  const maintainers: string[] = [];
  for (const name of notify) if (['admin', 'maintain'].includes(await github.role(name))) maintainers.push(name);
  const told = maintainers.length
    ? check('notify', 'ok', `Questions mention ${listed(maintainers)}.`)
    : check(
        'notify',
        'warn',
        'Nobody named with --notify has the maintain or admin role, which a Gate asks for by default.',
        'loopx github setup --notify LOGIN',
      );
  if (
    !login ||
    !(notify.some((name) => sameLogin(name, login)) || ['admin', 'maintain'].includes(await github.role(login)))
  )
    return [told];
  const shared = `This machine's token is ${login}'s, who may answer Gates. An agent that runs here can comment as ${login}; give agents an account of their own.`;
  return [told, check('login', 'warn', shared, 'gh auth login')];
}

async function* checksOn(session: Session, settings: GitHubSettings): AsyncGenerator<SetupCheck> {
  const { config } = session;
  const { jobs, app } = config.github ?? {};
  const github = await codeRepository(session);
  const login = await github.user();
  const { defaultBranch, canPush, hasIssues } = await github.repository();
  yield await tokenCheck(github, login, canPush, defaultBranch);
  if (!hasIssues)
    yield check(
      'issues',
      'warn',
      'Issues are off, so a question with no pull request cannot be posted.',
      'gh repo edit --enable-issues',
    );
  const { label } = config.github ?? {};
  if (label && label.trim() !== settings.label)
    yield check(
      'label',
      'warn',
      `The config's label "${label}" starts no work until set-up has run.`,
      'loopx github setup',
    );
  const installed = await readInstalled(session, defaultBranch);
  yield* await workflowChecks(session, github, installed, settings.label);
  yield* await peopleChecks(github, settings, login);
  const state = stateLocation(session) && (await stateRepository(session));
  yield* await rulesetChecks({ code: github, state, defaultBranch, app, hasAgents: !!jobs });
  yield* await policyChecks(github, installed.workflows);
  if (jobs) yield* await mayOpenPullsCheck(github, config);
  yield* pushOnlyCiCheck(session.repo.top, config);
  yield* await secretChecks(github, config, isSeparate(session));
}

/** Doctor's checks of the token, the workflows, the repository's rules and who is told. There are none where GitHub is not in use. */
export async function githubChecks(session: Session): Promise<SetupCheck[]> {
  const settings = await session.peek((tx) => tx.state.settings.github);
  if (!settings) {
    const message = 'GitHub is not set up, so no question is posted there and no CI result comes back.';
    return codeLocation(session) ? [check('setup', 'warn', message, 'loopx github setup --notify LOGIN')] : [];
  }
  const checks: SetupCheck[] = [];
  try {
    for await (const each of checksOn(session, settings)) checks.push(each);
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    const cure = error.next.filter((command) => command !== 'loopx doctor');
    checks.push(
      check(
        checks.length ? 'permissions' : 'token',
        'fail',
        error.message,
        ...(cure.length ? cure : ['gh auth status']),
      ),
    );
  }
  return checks;
}
