/** The parts that the three workflows share, as lines of YAML. */

import { RUNNER_PATH } from '../../../core/layout.ts';
import { SYNC_JOB } from '../../pulls/verdict.ts';
import { APP_ID_VARIABLE, APP_KEY_SECRET, STATE_TOKEN } from './files.ts';

/** Pinned by commit, since the jobs hold a token that can write. */
const CHECKOUT = 'actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2';
const APP_TOKEN = 'actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1';

const USUAL_RUNNER = 'ubuntu-latest';

export interface JobOptions {
  /** `OWNER/REPO@REF` of the action. Without it the jobs run the file at RUNNER_PATH. */
  uses?: string;
  /** State is in a second repository, which the job's own token cannot reach. */
  separateState?: boolean;
  runsOn?: string[];
  /** The jobs act as a GitHub App. */
  app?: boolean;
  /** There is an agent workflow to start. */
  hasAgents?: boolean;
}

export const indented = (lines: string[], by = 2) => lines.map((line) => line && ' '.repeat(by) + line);

export const expression = (source: string) => `\${{ ${source} }}`;

/** A job with an environment would add a deployment at every run. */
export const secret = (name: string) => `${expression(`secrets.${name}`)} # zizmor: ignore[secrets-outside-env]`;

export const runsOnLine = (labels = [USUAL_RUNNER]) =>
  `runs-on: ${labels.length === 1 && /^[a-z]+-[\w.-]+$/.test(`${labels}`) ? labels : JSON.stringify(labels)}`;

export function permissionsOf({ separateState, hasAgents }: JobOptions): [name: string, level: string, why: string][] {
  return [
    ['contents', 'write', 'push the state and the work, and merge'],
    ['issues', 'write', 'read requests, and ask'],
    ['pull-requests', 'write', 'open, ask, reply and show status'],
    ['checks', 'read', 'read CI results'],
    ['statuses', separateState ? 'read' : 'write', `read CI results${separateState ? '' : ', and mark proposals'}`],
    ['actions', hasAgents ? 'write' : 'read', `read CI results${hasAgents ? ', and start agent jobs' : ''}`],
  ];
}

export const permissionLines = (options: JobOptions) => [
  'permissions:',
  ...indented(
    options.app
      ? ['contents: read # the App does the rest']
      : permissionsOf(options).map(([name, level, why]) => `${name}: ${level} # ${why}`),
  ),
];

export const CHECKOUT_STEP = [
  '- id: loopx-checkout',
  `  uses: ${CHECKOUT}`,
  '  with:',
  `    ref: ${expression('github.event.repository.default_branch')}`,
  '    persist-credentials: false',
];

export function appTokenStep(options: JobOptions): string[] {
  if (!options.app) return [];
  return [
    '- id: loopx-app',
    `  uses: ${APP_TOKEN}`,
    '  with:',
    `    client-id: ${expression(`vars.${APP_ID_VARIABLE}`)}`,
    `    private-key: ${secret(APP_KEY_SECRET)}`,
    ...permissionsOf(options).map(([name, level]) => `    permission-${name}: ${level}`),
  ];
}

const token = ({ app }: JobOptions) => expression(app ? 'steps.loopx-app.outputs.token' : 'github.token');

export const tokenVariables = (options: JobOptions) => [
  `GITHUB_TOKEN: ${token(options)}`,
  ...(options.separateState ? [`${STATE_TOKEN}: ${secret(STATE_TOKEN)}`] : []),
];

function syncStep(options: JobOptions): string[] {
  if (!options.uses) return [`- run: node ${RUNNER_PATH}`, '  env:', ...indented(tokenVariables(options), 4)];
  const inputs = [
    ...(options.app ? [`token: ${token(options)}`] : []),
    ...(options.separateState ? [`state-token: ${secret(STATE_TOKEN)}`] : []),
  ];
  return [`- uses: ${options.uses}`, ...(inputs.length ? ['  with:', ...indented(inputs, 4)] : [])];
}

/** The job that runs one sync. `when` holds its `if` and `needs`. */
export const syncJob = (options: JobOptions, when: string[] = []) =>
  indented([
    'sync:',
    ...indented([
      `name: ${SYNC_JOB}`,
      ...when,
      runsOnLine(options.runsOn),
      'timeout-minutes: 10',
      'concurrency:',
      `  group: ${SYNC_JOB}`,
      '  cancel-in-progress: false',
      ...permissionLines(options),
      'steps:',
      ...indented([...CHECKOUT_STEP, ...appTokenStep(options), ...syncStep(options)]),
    ]),
  ]).join('\n');
