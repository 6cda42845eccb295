/** The files that set-up would write. */

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { agentNeeds } from '../../../app/config/agent-needs.ts';
import { refused } from '../../../core/errors.ts';
import { RUNNER_PATH, WORKFLOW_PATH } from '../../../core/layout.ts';
import { type Config, unique } from '../../../core/model.ts';
import { agentWorkflow } from './agent-workflow.ts';
import { hasStamp, keepingEdits } from './edits.ts';
import { AGENT_WORKFLOW_PATH, SCHEDULE_WORKFLOW_PATH, WORKFLOW_FOLDER, WORKFLOW_HEADER } from './files.ts';
import { ownPartsOf, requireNothingLost } from './own-parts.ts';
import { ciWorkflows, textAt } from './read-workflows.ts';
import { scheduleWorkflow, workflow } from './workflow.ts';

/** The build folder of the running loopx. */
export const distFolder = () => join(dirname(createRequire(import.meta.url).resolve('git-loopx/package.json')), 'dist');

export interface Choices {
  config: Config;
  defaultBranch?: string;
  label?: string;
  uses?: string;
  separateState: boolean;
  /** The commit that holds loopx for agent jobs. */
  program?: string;
}

/** GitHub has no secret whose name starts with GITHUB_, and ours are passed on their own terms. */
const canBeSecret = (name: string) => /^(?!GITHUB_|LOOPX_)[A-Z_]\w*$/i.test(name);

function ownText(top: string, path: string): string | undefined {
  const text = textAt(top, path);
  if (text === undefined || text.includes(WORKFLOW_HEADER)) return text;
  throw refused(
    'file_exists',
    `${path} exists, and set-up did not write it.`,
    `git mv ${path} ${WORKFLOW_FOLDER}/OTHER.yml`,
  );
}

/** Text by path. */
export function plannedFiles(top: string, { config, ...choices }: Choices): Map<string, string> {
  const { jobs, runs_on, app } = config.github ?? {};
  const options = { ...choices, runsOn: runs_on, app: !!app, hasAgents: !!jobs };
  const names = unique(ciWorkflows(top).map(({ name }) => name));
  const files = new Map([
    [WORKFLOW_PATH, workflow({ ...options, ciWorkflows: names })],
    [SCHEDULE_WORKFLOW_PATH, scheduleWorkflow(options)],
  ]);
  if (jobs) {
    const { installs, variables } = agentNeeds(config);
    const old = ownText(top, AGENT_WORKFLOW_PATH);
    const own = old === undefined ? undefined : ownPartsOf(old);
    const text = agentWorkflow({ ...options, installs, secrets: variables.filter(canBeSecret), own });
    if (old !== undefined && !hasStamp(old)) requireNothingLost(old, text);
    files.set(AGENT_WORKFLOW_PATH, text);
  }
  for (const [path, text] of files) files.set(path, keepingEdits(path, ownText(top, path), text));
  if (!choices.uses) files.set(RUNNER_PATH, readFileSync(join(distFolder(), 'github-runner.cjs'), 'utf8'));
  return files;
}
