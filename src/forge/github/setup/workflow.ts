/** The two workflows that run a sync: one on events, and one on a schedule. */

import { VERIFY_STATUS } from '../../pulls/verdict.ts';
import { WORKFLOW_HEADER } from './files.ts';
import { indented, type JobOptions, syncJob } from './jobs.ts';

export const HOURS_BETWEEN_SYNCS = 3;

/** The events that run a workflow on a commit of a pull request or of the default branch. */
export const CI_EVENTS = ['push', 'pull_request', 'pull_request_target', 'merge_group'];

export interface WorkflowOptions extends JobOptions {
  /** The names of the repository's CI workflows. Their ends wake the sync; GitHub has no event for "any". */
  ciWorkflows: string[];
  defaultBranch?: string;
  /** The label that makes an issue a Goal. */
  label?: string;
}

/** The filters take patterns, so a name such as `C++ build` needs its special characters escaped. */
export const workflowPattern = (name: string) => JSON.stringify(name.replace(/[\\*+?![\]]/g, '\\$&'));

export const quotedLabel = (label: string) => `'${label.replaceAll("'", "''")}'`;

interface Trigger {
  event: string;
  filters?: string[];
  /** What the payload must say for the job to run. A job that is skipped is not billed. */
  when?: string;
}

const types = (names: string) => [`types: [${names}]`];

/** With an App's token, our own comments would start runs. */
const PERSONS_COMMAND = "github.event.sender.type != 'Bot' && contains(github.event.comment.body, '/loopx')";
/** Runs for forks and for Dependabot get a token that cannot write. The end of their CI wakes the sync. */
const OWN_PULL =
  "github.event.pull_request.head.repo.full_name == github.repository && github.event.sender.login != 'dependabot[bot]'";

function issueTrigger(label: string | undefined): Trigger {
  const isOurs = "contains(github.event.issue.body, '<!-- loopx:')";
  if (!label) return { event: 'issues', filters: types('closed, locked'), when: isOurs };
  const name = quotedLabel(label);
  const hasLabel = `contains(github.event.issue.labels.*.name, ${name})`;
  return {
    event: 'issues',
    filters: types('labeled, unlabeled, closed, reopened, locked, deleted, transferred'),
    when: `(github.event.label.name == ${name} || !github.event.label && (${hasLabel} || ${isOurs}))`,
  };
}

function triggersOf({ ciWorkflows, defaultBranch = 'main', label }: WorkflowOptions): Trigger[] {
  const finishedCi: Trigger = {
    event: 'workflow_run',
    filters: [`workflows: [${ciWorkflows.map(workflowPattern).join(', ')}]`, ...types('completed')],
    when: `contains(fromJSON('${JSON.stringify(CI_EVENTS)}'), github.event.workflow_run.event)`,
  };
  // With CI, its end wakes the sync after every push to a pull request, so the push itself need not.
  const pushes = ciWorkflows.length ? '' : 'synchronize, ';
  const isPushToo =
    'github.event.pull_request.merged && github.event.pull_request.base.ref == github.event.repository.default_branch';
  return [
    { event: 'issue_comment', filters: types('created, edited, deleted'), when: PERSONS_COMMAND },
    issueTrigger(label),
    { event: 'push', filters: [`branches: [${workflowPattern(defaultBranch)}]`] },
    {
      event: 'pull_request',
      filters: types(`opened, reopened, ${pushes}ready_for_review, converted_to_draft, dequeued, closed, locked`),
      when: `${OWN_PULL} && !(${isPushToo})`,
    },
    { event: 'pull_request_review', filters: types('submitted, dismissed'), when: OWN_PULL },
    { event: 'pull_request_review_comment', filters: types('created'), when: `${OWN_PULL} && ${PERSONS_COMMAND}` },
    ...(ciWorkflows.length ? [finishedCi] : []),
    { event: 'check_suite', filters: types('completed') },
    { event: 'status', when: `github.event.state != 'pending' && github.event.context != '${VERIFY_STATUS}'` },
    { event: 'release', filters: types('published') },
    { event: 'workflow_dispatch' },
  ];
}

export function workflow(options: WorkflowOptions): string {
  const triggers = triggersOf(options);
  const events = triggers.flatMap(({ event, filters = [] }) => [`${event}:`, ...indented(filters)]);
  const conditions = triggers.flatMap(({ event, when }) =>
    when ? `(github.event_name != '${event}' || ${when})` : [],
  );
  return `${WORKFLOW_HEADER} Run that again after you add or rename a CI workflow.
name: loopx

# An event only says "look now". The job runs the default branch's code, and never checks out a pull request's.
on:${options.ciWorkflows.length ? ' # zizmor: ignore[dangerous-triggers]' : ''}
${indented(events).join('\n')}

permissions: {}

jobs:
${syncJob(options, ['if: >-', ...indented(conditions.join(' &&\n').split('\n'))])}
`;
}

export const scheduleWorkflow = (options: JobOptions) => `${WORKFLOW_HEADER}
name: loopx schedule

# This sends reminders, and sees waits for the clock end. It has a file of its own because, in a public repository,
# GitHub turns a file with a schedule off after 60 quiet days.
on:
  schedule:
    - cron: "23 */${HOURS_BETWEEN_SYNCS} * * *"

permissions: {}

jobs:
${syncJob(options)}
`;
