import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../app/session/session.ts';
import { LoopxError } from '../../core/errors.ts';
import { sameLogin } from '../../core/gate/authority.ts';
import type { GitHubSettings } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import type { GitHub } from '../api/api.ts';
import { codeLocation, codeRepository } from '../connect.ts';
import { ciWorkflows } from './setup.ts';
import { WORKFLOW_FILE, WORKFLOW_PATH, workflowPattern } from './workflow.ts';

export interface Check {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  message: string;
  next: string[];
}

const check = (name: string, status: Check['status'], message: string, ...next: string[]): Check => ({
  name: `github ${name}`,
  status,
  message,
  next,
});

async function workflowCheck({ repo: { top } }: Session, github: GitHub, defaultBranch: string): Promise<Check> {
  const state = await github.workflowState(WORKFLOW_FILE);
  const file = top && join(top, WORKFLOW_PATH);
  const here = file && existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  if (!state || state === 'deleted') {
    const cure = here
      ? ['git add .github && git commit -m "Add the loopx workflow" && git push']
      : ['loopx github setup'];
    return check(
      'workflow',
      'fail',
      `${WORKFLOW_PATH} is not on ${defaultBranch}, and does nothing until it is merged there.`,
      ...cure,
    );
  }
  if (state !== 'active')
    return check('workflow', 'fail', `The workflow is off (${state}).`, `gh workflow enable ${WORKFLOW_FILE}`);
  const missed = top && here ? ciWorkflows(top).filter((name) => !here.includes(workflowPattern(name))) : [];
  if (missed.length)
    return check('workflow', 'warn', `The end of ${listed(missed)} does not wake the workflow.`, 'loopx github setup');
  return check('workflow', 'ok', `${WORKFLOW_FILE} is active.`);
}

async function peopleChecks(github: GitHub, { notify }: GitHubSettings, login: string | undefined): Promise<Check[]> {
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

/** Doctor's checks of the token, the workflow and who is told. There are none where GitHub is not in use. */
export async function githubChecks(session: Session): Promise<Check[]> {
  const settings = await session.peek((tx) => tx.state.settings.github);
  if (!settings) {
    const message = 'GitHub is not set up, so no question is posted there and no CI result comes back.';
    return codeLocation(session) ? [check('setup', 'warn', message, 'loopx github setup --notify LOGIN')] : [];
  }
  const checks: Check[] = [];
  try {
    const github = await codeRepository(session);
    const login = await github.user();
    const { defaultBranch, canPush, hasIssues } = await github.repository();
    checks.push(
      login && !canPush
        ? check(
            'token',
            'fail',
            `${login} cannot write to ${github.name}, and so cannot start the workflow.`,
            'gh auth login',
          )
        : check('token', 'ok', `The token of ${login ?? 'an app'} reaches ${github.name}.`),
    );
    if (!hasIssues)
      checks.push(
        check(
          'issues',
          'warn',
          'Issues are off, so a question with no pull request cannot be posted.',
          'gh repo edit --enable-issues',
        ),
      );
    checks.push(await workflowCheck(session, github, defaultBranch), ...(await peopleChecks(github, settings, login)));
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
