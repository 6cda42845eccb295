import { dirname, join } from 'node:path';
import { requireAgent } from '../../core/agent.ts';
import { type Goal, unique } from '../../core/model.ts';
import { requestFileText } from '../../core/turn/packet/goal.ts';
import { saidFileText } from '../../core/turn/packet/said.ts';
import { packetFor } from '../../core/turn/packet.ts';
import { pathsBetween } from '../../git/worktree.ts';
import { replaceFile } from '../../system/files.ts';
import type { TurnFiles } from '../agent/turn-files.ts';
import type { JobTurn } from './job-turn.ts';
import type { PlacedWork } from './stages.ts';
import { adviceOnFolder } from './starting-folder.ts';

/** Writes a request that is too long for a packet beside the turn's other files. Gives its path. */
export function writeRequest(goal: Goal, files: TurnFiles): string | undefined {
  const [text, file] = [requestFileText(goal), join(dirname(files.env.LOOPX_PACKET_FILE), 'request.md')];
  if (text) replaceFile(file, text);
  return text && file;
}

async function writeSaid({ session }: JobTurn, files: TurnFiles): Promise<string> {
  const file = join(dirname(files.env.LOOPX_PACKET_FILE), 'said.md');
  replaceFile(file, await session.peek((tx) => saidFileText(tx, session.goal(tx))));
  return file;
}

/** The files that earlier turns on the Todo have changed. */
async function changedEarlier({ tree: { repo }, earlier, parents, changedBefore = [] }: PlacedWork): Promise<string[]> {
  const start = earlier && (await repo.git.maybe(['merge-base', earlier, ...parents]));
  const since = earlier && start ? await pathsBetween(repo, start, earlier) : [];
  return unique([...changedBefore.map(({ path }) => path), ...since]);
}

/** The packet of a job's turn, as of now. `diff` is the command that shows an auditor the Goal's changes. */
export async function jobPacket(job: JobTurn, files: TurnFiles, placed?: PlacedWork, diff?: string): Promise<string> {
  const { session, served, turn } = job;
  const fault = served.lastFaults.get(turn.kind);
  const advice = fault
    ? [`The last turn of this kind failed, and its result file was not used: ${fault}`]
    : placed?.advice;
  const place = {
    way: 'edits',
    checks: served.session.config.checks,
    advice: adviceOnFolder(job).concat(advice ?? []),
    changed: placed && (await changedEarlier(placed)),
    diff,
    requestFile: writeRequest(job.goal, files),
    saidFile: turn.kind === 'audit' ? await writeSaid(job, files) : undefined,
    resultFile: files.env.LOOPX_RESULT_FILE,
    // A driver reports no last message.
    summaryFile: 'driver' in job.spec ? files.env.LOOPX_SUMMARY_FILE : undefined,
  } as const;
  return session.peek((tx) => {
    const g = session.goal(tx);
    return packetFor(tx, g, requireAgent(tx, g), turn, place);
  });
}
