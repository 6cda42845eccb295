/** Why a job of Actions failed, from its annotations or its log. */
import { failureIn } from '../../../system/failure-lines.ts';
import type { CiJob } from '../../port/model.ts';
import { remarkLine } from '../../pulls/failure.ts';
import type { GitHub } from './api.ts';
import { annotations, jobLog } from './ci.ts';

const MOST_SHOWN = { annotations: 3, logBytes: 1200 };

/** Actions gives every failed job this annotation. */
const ONLY_AN_EXIT_CODE = /^Process completed with exit code \d+\.?$/;

/** What the first step that failed has printed, without the runner's times and headers. */
function failedStep(log: string): string {
  const plain = log.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
  const end = plain.search(/^##\[error\]Process completed with exit code/m);
  const before = end < 0 ? plain : plain.slice(0, end);
  const start = end < 0 ? -1 : before.lastIndexOf('##[group]Run ');
  const output = start < 0 ? before : before.slice(start).replace(/^[\s\S]*?##\[endgroup\]/, '');
  return output.replace(/^##\[\w+\]/gm, '');
}

export async function failureLines(github: GitHub, { run }: CiJob): Promise<string[]> {
  const all = run?.annotations ? await annotations(github, run.id) : [];
  const telling = all.filter(({ text }) => !ONLY_AN_EXIT_CODE.test(text));
  // A log may have expired, or be out of the token's reach. The repair is worth having without it.
  const log = run?.hasLog && telling.length === 0 ? await jobLog(github, run.id).catch(() => '') : '';
  const lines = failureIn(failedStep(log), MOST_SHOWN.logBytes);
  if (lines) return lines.split('\n').map((line) => `  ${line}`);
  return (telling.length ? telling : all).slice(0, MOST_SHOWN.annotations).map((remark) => remarkLine(remark, 300));
}
