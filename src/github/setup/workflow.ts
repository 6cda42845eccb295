import { SYNC_JOB } from '../pulls/verdict.ts';

export const WORKFLOW_FILE = 'loopx.yml';
export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}`;
export const WORKFLOW_HEADER = '# Written by `loopx github setup`.';
export const RUNNER_PATH = '.github/loopx/runner.cjs';
export const STATE_TOKEN = 'LOOPX_STATE_TOKEN';

/** Pinned by commit, since the job holds a token that can write. */
const CHECKOUT = 'actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2';

export interface WorkflowOptions {
  /** The names of the repository's other workflows. Their ends wake the sync; GitHub has no event for "any". */
  ciWorkflows: string[];
  /** `OWNER/REPO@REF` of the action. Without it the job runs the file at RUNNER_PATH. */
  uses?: string;
  /** State is in a second repository, which the job's own token cannot reach. */
  separateState?: boolean;
}

/** The filter takes patterns, so a name such as `C++ build` needs its special characters escaped. */
export const workflowPattern = (name: string) => JSON.stringify(name.replace(/[\\*+?![\]]/g, '\\$&'));
const expression = (source: string) => `\${{ ${source} }}`;

export function workflow({ ciWorkflows, uses, separateState }: WorkflowOptions): string {
  const finishedCi = `
  workflow_run:
    workflows: [${ciWorkflows.map(workflowPattern).join(', ')}]
    types: [completed]`;
  // A job with an environment would add a deployment to a pull request at every sync.
  const secret = `${expression(`secrets.${STATE_TOKEN}`)} # zizmor: ignore[secrets-outside-env]`;
  const step = uses
    ? [`- uses: ${uses}`, ...(separateState ? ['  with:', `    state-token: ${secret}`] : [])]
    : [
        `- run: node ${RUNNER_PATH}`,
        '  env:',
        `    GITHUB_TOKEN: ${expression('github.token')}`,
        ...(separateState ? [`    ${STATE_TOKEN}: ${secret}`] : []),
      ];
  return `${WORKFLOW_HEADER} Run that again after you add or rename a CI workflow.
name: loopx

# An event only says "look now". The job reads nothing from it, and never checks out a pull request's code.
on: # zizmor: ignore[dangerous-triggers]
  issue_comment:
    types: [created, edited, deleted]
  issues:
    types: [closed, locked]
  pull_request_target:
    types: [opened, reopened, synchronize, ready_for_review, closed, locked]
  pull_request_review:
    types: [submitted, dismissed]${ciWorkflows.length > 0 ? finishedCi : ''}
  check_suite:
    types: [completed]
  status:
  release:
    types: [published]
  workflow_dispatch:
  schedule:
    - cron: "23 */3 * * *"

permissions: {}

jobs:
  sync:
    name: ${SYNC_JOB}
    if: >-
      (github.event_name != 'issue_comment' || contains(github.event.comment.body, '/loopx')) &&
      (github.event_name != 'issues' || contains(github.event.issue.body, '<!-- loopx:')) &&
      (github.event_name != 'pull_request_review' || github.event.pull_request.head.repo.full_name == github.repository) &&
      (github.event_name != 'status' || github.event.state != 'pending')
    runs-on: ubuntu-latest
    timeout-minutes: 10
    concurrency:
      group: ${SYNC_JOB}
      cancel-in-progress: false
    permissions:
      contents: ${separateState ? 'read # the runner and the configuration' : 'write # push the state branch'}
      issues: write # ask where there is no pull request
      pull-requests: write # ask, reply and show status
      checks: read # read CI results
      statuses: ${separateState ? 'read # read CI results' : 'write # read CI results, and mark proposals'}
    steps:
      - uses: ${CHECKOUT}
        with:
          ref: ${expression('github.event.repository.default_branch')}
          persist-credentials: false
${step.map((line) => `      ${line}`).join('\n')}
`;
}
