/** Has a fresh agent review work that has passed its checks. */

import { dirname, join } from 'node:path';
import { sumUsage } from '../../core/limits/usage.ts';
import { reviewPacket } from '../../core/turn/packet/review.ts';
import { diffText } from '../../git/diff.ts';
import { replaceFile } from '../../system/files.ts';
import { agentInRole } from '../agent/role-agent.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import type { TurnFiles } from '../agent/turn-files.ts';
import { runJobAgent } from './agent-session.ts';
import { writeRequest } from './packet.ts';
import type { Offered } from './stages.ts';

/**
 * The work is committed by now, and nothing that the reviewer leaves in the work tree is read. The outcome has the
 * usage of both agents, since they share one turn and its part of the budget.
 */
export async function runReviewer({
  job,
  todo,
  placed,
  captured,
  summary,
  outcome: author,
}: Offered): Promise<AgentOutcome> {
  const { served, session, turn } = job;
  job.show({ line: 'under review', stage: 'review' });
  await placed.tree.checkOut(captured.commit ?? placed.parents[0]);
  const diff = await diffText(served.session.repo.git, placed.base, captured.tree);
  const packet = (files: TurnFiles) => {
    const resultFile = files.env.LOOPX_RESULT_FILE;
    const diffFile = join(dirname(resultFile), 'work.diff');
    replaceFile(diffFile, `${diff}\n`);
    const place = {
      diffFile,
      resultFile,
      summary,
      files: captured.changes.map(({ path }) => path),
      checks: served.session.config.checks,
      requestFile: writeRequest(job.goal, files),
    };
    return session.peek((tx) => reviewPacket(tx, session.goal(tx), session.goal(tx).todos.get(todo.id) ?? todo, place));
  };
  const share = turn.reserved_usd;
  // An author that used its whole share must not leave the reviewer with nothing.
  const maxCostUsd = share && Math.max(share - (author?.usage.cost_usd ?? 0), share / 4);
  const chosen = await session.peek((tx) => agentInRole(served, session.goal(tx), tx.now, 'review'));
  const reviewer = await runJobAgent({ ...job, ...chosen }, placed, { role: 'review', packet, maxCostUsd });
  const agents = [author, reviewer].flatMap((each) => each?.usage.agents ?? []);
  return { ...reviewer, usage: { ...reviewer.usage, ...sumUsage(author?.usage ?? {}, reviewer.usage), agents } };
}
