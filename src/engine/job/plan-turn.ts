import { finishTurn } from '../../core/turn/finish.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { requestsOf } from '../agent/requests.ts';
import { recordedSummary } from '../agent/run-agent.ts';
import { reasonNotToJudge, runJobAgent } from './agent-session.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort } from './job-turn.ts';
import { jobPacket } from './packet.ts';
/** A turn that plans. The agent reads the code at the tip of `into`, and whatever it changes there is thrown away. */
export async function takePlanTurn(job: JobTurn): Promise<Conclusion> {
  const { served, session, signal } = job;
  const tip = await served.tip(job.recordedTip);
  const tree = await served.tree(job.treeName, tip);
  await tree.checkOut(tip);
  await tree.prepare(signal);
  const outcome = await runJobAgent(job, tree, { packet: (files) => jobPacket(job, files) });
  const reason = reasonNotToJudge(job, outcome, !!outcome.result);
  if (reason) return cutShort(reason, outcome);
  try {
    const requests = await requestsOf(session, outcome);
    const end: Conclusion['end'] = (tx, g, own) => {
      applyRequests(tx, g, own, requests);
      return finishTurn(tx, g, own, { summary: recordedSummary(outcome), usage: outcome.usage }, undefined, []);
    };
    return { outcome, end };
  } catch (error) {
    return cutShort(error, outcome);
  }
}
