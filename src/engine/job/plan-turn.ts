import { outcomeInWords, planInWords } from '../../core/steering/words.ts';
import { oneLine } from '../../core/text.ts';
import { finishTurn } from '../../core/turn/finish.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { requestsOf } from '../agent/requests.ts';
import { ownAgentOf } from '../agent/role-agent.ts';
import { recordedSummary } from '../agent/run-agent.ts';
import { reasonNotToJudge, runJobAgent } from './agent-session.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort } from './job-turn.ts';
import { jobPacket } from './packet.ts';
import { placeGoalCode } from './place-work.ts';
import { unwrittenOutcome } from './unwritten.ts';

/** Tells the person what became of their requests, and shows the plan, unless the terminal is about to ask about it. */
async function showPlan({ served, session, turn }: JobTurn) {
  const lines = await session.peek((tx) => {
    const g = session.goal(tx);
    const answered = (g.goal.requests ?? []).filter(({ id, answer }) => answer && turn.requests?.includes(id));
    return [
      ...answered.map((request) => `You asked: ${oneLine(request.text, 200)}\n  ${outcomeInWords(request)}`),
      ...(g.todos.size > 0 && !(g.goal.approve_plan && served.run.hooks.ask) ? [planInWords(g)] : []),
    ];
  });
  served.run.notice(...lines);
}

/** A turn that plans. The agent reads the Goal's code, and whatever it changes there is thrown away. */
export async function takePlanTurn(job: JobTurn): Promise<Conclusion> {
  const { session } = job;
  const { tree, commit } = await placeGoalCode(job);
  const outcome =
    unwrittenOutcome(job) ??
    (await runJobAgent(job, { tree, parents: [commit] }, { packet: (files) => jobPacket(job, files) }));
  const reason = reasonNotToJudge(job, outcome, !!outcome.result);
  if (reason) return cutShort(reason, outcome);
  try {
    const requests = await requestsOf(session, outcome);
    const escalates = !!ownAgentOf(job.served, 'escalate');
    const end: Conclusion['end'] = (tx, g, own) => {
      applyRequests(tx, g, own, requests);
      return finishTurn(
        tx,
        g,
        own,
        { summary: recordedSummary(outcome), usage: outcome.usage, escalates },
        undefined,
        [],
      );
    };
    return { outcome, end, onWritten: () => showPlan(job) };
  } catch (error) {
    return cutShort(error, outcome);
  }
}
