/** The parts of the agent workflow that belong to the user, and that a new set-up keeps. */

import { refused } from '../../../core/errors.ts';
import { same } from '../../../core/model.ts';
import { isRecord } from '../../../core/shape.ts';
import { clip } from '../../../core/text.ts';
import { AGENT_WORKFLOW_PATH } from './files.ts';
import { parseWorkflow } from './read-workflows.ts';

const STARTS = {
  settings: '# Your settings for the job start here, such as services, container or env.',
  steps: '# Your steps start here: the toolchain that the checks need.',
};
const END = '# Your part ends here.';

/** The lines of each part, without their common indentation. */
export type OwnParts = Record<keyof typeof STARTS, string[]>;

export const partLines = (part: keyof OwnParts, own: OwnParts) => [STARTS[part], ...own[part], END];

const wouldLose = (what: string) =>
  refused(
    'file_exists',
    `${AGENT_WORKFLOW_PATH} ${what}, so set-up cannot keep your changes. Nothing was written. Put them between the marked lines, or delete the file to start afresh.`,
    `git log -p -- ${AGENT_WORKFLOW_PATH}`,
  );

function partIn(lines: string[], start: string): string[] {
  const from = lines.findIndex((line) => line.trim() === start);
  const to = lines.findIndex((line, index) => index > from && line.trim() === END);
  if (from < 0 || to < 0) throw wouldLose(`lacks the line "${from < 0 ? start : END}"`);
  const inner = lines.slice(from + 1, to);
  const margin = /^ */.exec(inner.find((line) => /^\s*[^\s#]/.test(line)) ?? lines[from] ?? '')?.[0].length;
  return inner.map((line) => line.replace(new RegExp(`^ {0,${margin}}`), ''));
}

export function ownPartsOf(text: string): OwnParts {
  const lines = text.split('\n');
  return { settings: partIn(lines, STARTS.settings), steps: partIn(lines, STARTS.steps) };
}

export const withoutOwnParts = (text: string) =>
  Object.values(STARTS).reduce((rest, start) => {
    const from = rest.indexOf(start);
    const to = rest.indexOf(END, from);
    return from < 0 || to < 0 ? rest : rest.slice(0, from + start.length) + rest.slice(to);
  }, text);

function agentJobIn(text: string): { steps?: { id?: string; name?: string; uses?: string; run?: string }[] } {
  const jobs = parseWorkflow(text)?.jobs;
  if (!isRecord(jobs) || !isRecord(jobs.agent)) throw wouldLose('is not valid YAML with a job named agent');
  return jobs.agent;
}

/** For a file with no digest. Refuses to overwrite steps and settings that were added outside the marked places. */
export function requireNothingLost(oldText: string, newText: string) {
  const [before, after] = [agentJobIn(oldText), agentJobIn(newText)];
  const setting = Object.keys(before).find((key) => !(key in after));
  if (setting) throw wouldLose(`sets "${clip(setting, 60)}" outside the marked places`);
  const step = before.steps?.find(
    (old) => !old?.id?.startsWith('loopx-') && !after.steps?.some((kept) => same(old, kept)),
  );
  if (step)
    throw wouldLose(`has the step "${clip(`${step.name ?? step.uses ?? step.run}`, 60)}" outside the marked places`);
}
