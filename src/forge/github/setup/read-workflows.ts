/** Reads the workflows in the work tree. */

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../../../app/input/yaml-text.ts';
import { invalid } from '../../../core/errors.ts';
import { RUNNER_PATH } from '../../../core/layout.ts';
import { isRecord } from '../../../core/shape.ts';
import { MAX_FILE_BYTES } from '../../../system/user-file.ts';
import { OWN_WORKFLOWS, WORKFLOW_FOLDER } from './files.ts';
import { CI_EVENTS } from './workflow.ts';

/** The text of a file, however an editor or git has saved its line ends. */
export function textAt(top: string, path: string): string | undefined {
  const stats = statSync(join(top, path), { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_FILE_BYTES)
    throw invalid(
      'unreadable_file',
      `Cannot read ${path}: it is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB.`,
    );
  return readFileSync(join(top, path), 'utf8')
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n');
}

export function parseWorkflow(text: string): Record<string, unknown> | undefined {
  try {
    const read = readYaml(text);
    const value = 'documents' in read ? read.documents[0]?.value : undefined;
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const eventsOf = ({ on }: Record<string, unknown>): string[] =>
  isRecord(on) ? Object.keys(on) : [on ?? []].flat().map(String);

export interface CiWorkflow {
  /** The name that `workflow_run` knows it by. One that has none, or does not parse, goes by its path. */
  name: string;
  path: string;
  events: string[];
  /** The pushes of branches that start it: all, or only those of some branches or files. Unset, none does. */
  pushes?: 'all' | 'some';
}

function pushesOf(workflow: Record<string, unknown>): CiWorkflow['pushes'] {
  if (!eventsOf(workflow).includes('push')) return undefined;
  const filters = isRecord(workflow.on) && isRecord(workflow.on.push) ? workflow.on.push : {};
  const has = (kind: string) => kind in filters || `${kind}-ignore` in filters;
  if (has('tags') && !has('branches')) return undefined;
  const isEveryBranch = !('branches' in filters) || [filters.branches].flat().includes('**');
  return isEveryBranch && !('paths' in filters) ? 'all' : 'some';
}

/** The other workflows that can judge a commit. One that cannot be read here may be among them. */
export function ciWorkflowsAmong(paths: string[], read: (path: string) => string | undefined): CiWorkflow[] {
  return paths.flatMap((path) => {
    const text = /\.ya?ml$/.test(path) && !OWN_WORKFLOWS.includes(path) ? read(path) : undefined;
    if (!text?.trim()) return [];
    const parsed = parseWorkflow(text);
    const events = parsed ? eventsOf(parsed).filter((event) => CI_EVENTS.includes(event)) : CI_EVENTS;
    return events.length
      ? { name: String(parsed?.name || path), path, events, pushes: parsed && pushesOf(parsed) }
      : [];
  });
}

export function ciWorkflows(top: string): CiWorkflow[] {
  const files = existsSync(join(top, WORKFLOW_FOLDER)) ? readdirSync(join(top, WORKFLOW_FOLDER)).sort() : [];
  const paths = files.map((file) => `${WORKFLOW_FOLDER}/${file}`);
  return ciWorkflowsAmong(paths, (path) => textAt(top, path));
}

/**
 * The CI that judges a branch only when it is pushed. A workflow for some branches is taken for a deployment, unless
 * the project has none that runs on pull requests.
 */
export function pushOnlyCi(workflows: CiWorkflow[]): CiWorkflow[] {
  const runsOnPulls = ({ events }: CiWorkflow) => events.some((event) => event.startsWith('pull_request'));
  const hasPullCi = workflows.some(runsOnPulls);
  return workflows.filter((each) => !runsOnPulls(each) && (hasPullCi ? each.pushes === 'all' : each.pushes));
}

/** The action that a sync workflow runs in place of the bundled runner. A person may have added others. */
export function actionIn(workflow = ''): string | undefined {
  if (workflow.includes(`node ${RUNNER_PATH}`)) return undefined;
  const actions = [...workflow.matchAll(/- uses: *['"]?(?!actions\/)([^\s'"]+)/g)].map(([, name = '']) => name);
  return actions.find((name) => /loopx/i.test(name)) ?? actions[0];
}
