/** The workflow in which agents work. Only a sync or another agent job starts it. */

import { RUNNER_PATH } from '../../../core/layout.ts';
import { jobName, runTitle } from '../agent-jobs/job.ts';
import { WORKFLOW_HEADER } from './files.ts';
import {
  appTokenStep,
  CHECKOUT_STEP,
  expression,
  indented,
  type JobOptions,
  permissionLines,
  runsOnLine,
  secret,
  syncJob,
  tokenVariables,
} from './jobs.ts';
import { type OwnParts, partLines } from './own-parts.ts';

const SETUP_NODE = 'actions/setup-node@a0853c24544627f65ddf259abe73b1d18a591444 # v5.0.0';

/** What the user's parts hold at first. Some agents need a newer Node than the runner has. */
const FIRST_PARTS: OwnParts = {
  settings: [],
  steps: [`- uses: ${SETUP_NODE}`, '  with:', '    node-version: 24', '    package-manager-cache: false'],
};

/** GitHub ends a job on this runner after 15 minutes, so it serves only syncs. */
export const SHORT_LIVED_RUNNER = 'ubuntu-slim';

/**
 * How long agents work before the job hands over. GitHub ends a job after 6 hours, and an App's token after one. What
 * is left is for the steps before, and for saving the work.
 */
const workMinutes = ({ app }: JobOptions) => (app ? 50 : 330);

export interface AgentWorkflowOptions extends JobOptions {
  /** The commit that holds loopx, unless `uses` names an action. */
  program?: string;
  /** Each agent's program, and the command that installs it. */
  installs: { program: string; install: string }[];
  /** The secrets that become variables. */
  secrets: string[];
  own?: OwnParts;
}

const USER_NAMESPACES = 'kernel.apparmor_restrict_unprivileged_userns';

/** A runner of the user's own is left as it is. If the sandbox cannot start there, a question gives the cure. */
const SANDBOX_STEP = [
  '- id: loopx-sandbox',
  '  name: Let the sandbox start, which keeps tokens from the agent',
  "  if: runner.environment == 'github-hosted' && runner.os == 'Linux' && env.LOOPX_SANDBOX != 'off'",
  '  shell: bash',
  '  run: |',
  '    sudo apt-get update -qq',
  '    sudo apt-get install -qqy bubblewrap socat',
  `    sudo sysctl --ignore --write ${USER_NAMESPACES}=0`,
];

function installStep({ installs }: AgentWorkflowOptions): string[] {
  if (installs.length === 0) return [];
  return [
    '- id: loopx-install',
    '  name: Install the agent, unless a step of yours has',
    '  shell: bash',
    '  run: | # zizmor: ignore[adhoc-packages]',
    ...installs.map(({ program, install }) => `    command -v ${program} || ${install}`),
  ];
}

function workStep(options: AgentWorkflowOptions): string[] {
  const { uses, program, secrets } = options;
  const runner = uses ? '"$LOOPX_RUNNER"' : RUNNER_PATH;
  const variables = [
    uses ? `LOOPX_RUNNER: ${expression('steps.loopx-build.outputs.runner')}` : `LOOPX_PROGRAM: "${program}"`,
    `LOOPX_DISPATCH: ${expression('inputs.dispatch')}`,
    `LOOPX_JOB: ${expression('matrix.job')}`,
    ...tokenVariables(options),
    ...secrets.map((name) => `${name}: ${secret(name)}`),
  ];
  return [
    '- id: loopx-run',
    '  name: Work, and hand over',
    '  shell: bash',
    '  # With exec, a cancellation reaches loopx, which then saves unfinished work.',
    `  run: exec node ${runner} run --all --until-idle --max-time ${workMinutes(options)}m`,
    '  env:',
    ...indented(variables, 4),
  ];
}

export function agentWorkflow(options: AgentWorkflowOptions): string {
  const { uses, runsOn, own = FIRST_PARTS } = options;
  const steps = [
    ...CHECKOUT_STEP,
    ...(uses ? ['- id: loopx-build', `  uses: ${uses}`, '  with:', '    sync: "false"'] : []),
    ...partLines('steps', own),
    ...SANDBOX_STEP,
    ...installStep(options),
    ...appTokenStep(options),
    ...workStep(options),
  ];
  const job = [
    `name: ${jobName(expression('matrix.job'))}`,
    'strategy:',
    '  fail-fast: false',
    '  matrix:',
    `    job: ${expression('fromJSON(inputs.jobs)')}`,
    runsOnLine(runsOn?.includes(SHORT_LIVED_RUNNER) ? undefined : runsOn),
    `timeout-minutes: ${workMinutes(options) + 30}`,
    'concurrency:',
    `  group: loopx-agent-${expression('matrix.job')}`,
    '  cancel-in-progress: false',
    ...permissionLines(options),
    ...partLines('settings', own),
    'steps:',
    ...indented(steps),
  ];
  return `${WORKFLOW_HEADER} Running that again keeps what you put in the two marked places.
name: loopx agents
run-name: ${runTitle(expression('inputs.dispatch'))}

# loopx starts this when work is ready, and each job ends once only waits remain.
on:
  workflow_dispatch:
    inputs:
      jobs:
        description: The numbers of the jobs to start
        default: "[1]"
      dispatch:
        description: Leave this as it is
        default: by hand

permissions: {}

jobs:
  agent:
${indented(job, 4).join('\n')}

  # A job that failed, was cancelled or was lost has not handed over, so this does.
${syncJob(options, ['needs: agent', "if: always() && needs.agent.result != 'success'"])}
`;
}
