/** What set-up tells the user about the things that only they can do or decide. */

import { agentNeeds } from '../../../app/config/agent-needs.ts';
import type { Session } from '../../../app/session/session.ts';
import { LoopxError } from '../../../core/errors.ts';
import type { Config, GitHubSettings } from '../../../core/model.ts';
import { listed } from '../../../core/text.ts';
import { unlessNotFound } from '../../port/failures.ts';
import { isSeparate } from '../../port/remotes.ts';
import type { GitHub } from '../api/api.ts';
import { codeRepository } from '../connect.ts';
import { SHORT_LIVED_RUNNER } from './agent-workflow.ts';
import { mayOpenPullsCheck, pushOnlyCiCheck, secretChecks } from './doctor-actions.ts';
import { APP_ID_VARIABLE, APP_KEY_SECRET, STATE_TOKEN } from './files.ts';
import { permissionsOf } from './jobs.ts';

interface Advice {
  warnings: string[];
  notes: string[];
  next: string[];
}

const OWN_TOKEN =
  "What the workflow's own token does starts no other workflow. CI that runs on pull requests waits until you approve its runs, and a merge by loopx starts no CI or deployment on the default branch. To have them start by themselves, use --app.";

function offlineAdvice(session: Session, { notify }: GitHubSettings, config: Config): Advice {
  const { jobs, app, runs_on } = config.github ?? {};
  const advice: Advice = { warnings: [], notes: [], next: [] };
  if (notify.length === 0)
    advice.warnings.push("Nobody is named with --notify, so questions can mention only the repository's owner.");
  if (isSeparate(session))
    advice.warnings.push(
      `State is in a separate repository. Add a secret ${STATE_TOKEN}: a token with write access to its contents, pull requests and commit statuses.`,
    );
  advice.warnings.push(...pushOnlyCiCheck(session.repo.top, config).map(({ message }) => message));
  if (app) {
    const needs = permissionsOf({ hasAgents: !!jobs }).map(([name, level]) => `${name} (${level})`);
    advice.notes.push(
      `Install the App ${app} on this repository, with ${needs.join(', ')}. The workflows read its client id from the variable ${APP_ID_VARIABLE}, and its private key from the secret ${APP_KEY_SECRET}.`,
    );
  } else if (jobs || config.merge) advice.notes.push(OWN_TOKEN);
  if (jobs && runs_on?.includes(SHORT_LIVED_RUNNER))
    advice.notes.push(
      `Only syncs run on ${SHORT_LIVED_RUNNER}, which ends a job after 15 minutes. Agents run on ubuntu-latest.`,
    );
  const { unmetered } = agentNeeds(config);
  if (jobs && config.budget_usd && unmetered.length)
    advice.warnings.push(
      `No cost is reported by ${listed(unmetered)}, so each Goal will ask before it goes on without its budget.`,
    );
  return advice;
}

async function createLabel(github: GitHub, name: string) {
  if (await unlessNotFound(github.request('GET /repos/{owner}/{repo}/labels/{name}', { name }))) return;
  await github.request('POST /repos/{owner}/{repo}/labels', { name, description: 'Agents work on this issue' });
}

/** GitHub is asked only for a label or for agent jobs, and set-up stands if it does not answer. */
export async function adviceFor(session: Session, settings: GitHubSettings, config: Config): Promise<Advice> {
  const advice = offlineAdvice(session, settings, config);
  const jobs = config.github?.jobs;
  if (!jobs && !settings.label) return advice;
  try {
    const github = await codeRepository(session);
    if (settings.label) await createLabel(github, settings.label);
    const checks = jobs
      ? [...(await mayOpenPullsCheck(github, config)), ...(await secretChecks(github, config, false))]
      : [];
    for (const { message, next } of checks.filter(({ status }) => status !== 'ok')) {
      advice.warnings.push(message);
      advice.next.push(...next);
    }
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    const keys = agentNeeds(config).keys.flatMap(({ variables }) => variables[0] ?? []);
    const unchecked = [
      settings.label && 'the label exists',
      jobs && "Actions may open pull requests and has the model's key",
    ];
    advice.warnings.push(
      `Set-up could not see to it that ${unchecked.filter(Boolean).join(', and that ')}. ${error.message}`,
    );
    if (jobs) advice.next.push(...keys.map((name) => `gh secret set ${name}`));
  }
  return advice;
}
