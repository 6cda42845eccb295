/** Reads the workflows in the work tree. */

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../../../app/input/yaml-text.ts';
import { invalid } from '../../../core/errors.ts';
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
  events: string[];
}

/** The other workflows that can judge a commit. One that cannot be read here may be among them. */
export function ciWorkflows(top: string): CiWorkflow[] {
  const files = existsSync(join(top, WORKFLOW_FOLDER)) ? readdirSync(join(top, WORKFLOW_FOLDER)).sort() : [];
  return files.flatMap((file) => {
    const path = `${WORKFLOW_FOLDER}/${file}`;
    const text = /\.ya?ml$/.test(file) && !OWN_WORKFLOWS.includes(path) ? textAt(top, path) : undefined;
    if (!text?.trim()) return [];
    const parsed = parseWorkflow(text);
    const events = parsed ? eventsOf(parsed).filter((event) => CI_EVENTS.includes(event)) : CI_EVENTS;
    return events.length ? { name: String(parsed?.name || path), events } : [];
  });
}

/** The action that a sync workflow runs in place of the bundled runner. */
export const actionIn = (workflow = '') => /- uses: *['"]?(?!actions\/)([^\s'"]+)/.exec(workflow)?.[1];
