/** Runs the agent of a job's role, and records what it used under that role. */

import { invalid } from '../../core/errors.ts';
import { usageIn } from '../../core/limits/usage.ts';
import { same } from '../../core/model.ts';
import { agentInRole, programNameOf } from '../agent/role-agent.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import type { JobTurn } from './job-turn.ts';

const refusalIn = ({ by, unknownModel }: AgentOutcome) =>
  `The host refuses the model of ${by && programNameOf(by)}. It said: ${unknownModel}`;

/** Ends a run, since no turn can succeed until a person has named another model. */
export const unknownModelError = (outcome: AgentOutcome) =>
  invalid('unknown_model', refusalIn(outcome), 'loopx run --with AGENT:MODEL');

function withUsageOfRole({ spec, role }: JobTurn, outcome: AgentOutcome): AgentOutcome {
  const { usage, isOnSubscription } = outcome;
  const [agent, named] = 'preset' in spec ? [spec.preset, spec.model] : ['command'];
  const part = { ...usageIn(usage), role, agent, model: named ?? outcome.model, isOnSubscription };
  return { ...outcome, by: spec, usage: { ...usage, agents: [part] } };
}

/**
 * Where the host refuses the model of an agent that serves only in a role, the usual agent takes its place, in this
 * turn and for the rest of the run. So a slip in `escalate`, which is first used at night, does not end the night.
 */
export async function inRole(job: JobTurn, runAgent: () => Promise<AgentOutcome>): Promise<AgentOutcome> {
  const { served, session, spec, role } = job;
  const outcome = withUsageOfRole(job, await runAgent());
  const name = programNameOf(spec);
  if (outcome.ok) served.workingModels.add(name);
  // Providers say "not available" of an outage too, which must not end the night.
  if (served.workingModels.has(name)) return { ...outcome, unknownModel: undefined };
  const wasRefused = served.unknownModels.has(name);
  // The run stops the other jobs before they hear the same. No model has worked in their turns.
  if (wasRefused && outcome.stopped === 'abort' && !outcome.usage.cost_usd) return { ...outcome, unstarted: true };
  if (!outcome.unknownModel) return outcome;
  served.unknownModels.add(name);
  if (served.agents.some((each) => same(each, spec))) return outcome;
  if (!wasRefused) served.run.notice(`${refusalIn(outcome)}\nThe usual agent stands in for it in this run.`);
  Object.assign(job, await session.peek((tx) => agentInRole(served, session.goal(tx), tx.now, role)));
  return inRole(job, runAgent);
}
