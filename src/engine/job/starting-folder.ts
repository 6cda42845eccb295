import { join } from 'node:path';
import { statsOf } from '../../system/files.ts';
import { isBehindLink } from '../../workspace/walk.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import { isHostProgram } from '../agent/run-agent.ts';
import type { JobTurn } from './job-turn.ts';

/**
 * An agent starts where the run was started, if its tree has that folder. A named agent does so only if it is the words
 * after `--`, which may hold paths from there.
 */
export function folderToStartIn({ served, spec }: JobTurn, { top }: WorkTree): string {
  const { named, clone } = served.run;
  if (named && (!('argv' in spec) || isHostProgram(spec))) return '';
  const isFolder = statsOf(join(top, clone.subfolder))?.isDirectory() && !isBehindLink(top, `${clone.subfolder}/file`);
  return isFolder ? clone.subfolder : '';
}

export function adviceOnFolder(job: JobTurn): string[] {
  const folder = folderToStartIn(job, job.served.tree(job.treeName));
  return folder ? [`You start in ${folder}. The paths and commands in this task are from the top of the project.`] : [];
}
