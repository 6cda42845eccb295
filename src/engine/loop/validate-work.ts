/** Decides on a turn that its agent left open, by its result file, the code and the checks. */

import { observe } from '../../app/condition/observe.ts';
import { briefOn, inspectWork } from '../../app/todo/work.ts';
import { ownTurn, type Validation, validateTurn } from '../../app/turn/finish.ts';
import { LoopxError } from '../../core/errors.ts';
import { requireProof } from '../../core/proof/proof.ts';
import { looksDone } from '../../core/runner.ts';
import { hasCode } from '../../core/todo/work.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { requestsOf } from '../agent/requests.ts';
import { forgetPresetLimit } from './limits.ts';
import type { Runner, UnwrittenTurn } from './runner.ts';
import { concludeMerge, publish } from './steps/steps.ts';

const passed = ({ runs }: Validation) => runs.every(({ run }) => run.result === 'passed');

/** Applies the plan and asks the question of the agent's result file. */
export async function applyResultFile({ session, agents }: Runner, unwritten: UnwrittenTurn) {
  const { result, resultError } = unwritten.agent ?? {};
  if (resultError) throw new LoopxError('invalid_result', resultError);
  const requests = await requestsOf(session, { result });
  if (!requests.plan && !requests.question && agents.length < 2) return;
  const { id } = unwritten.turn;
  await session.with({ op_id: `result-${id}` }).change('turn result', { turn: id }, (tx, g) => {
    forgetPresetLimit(g, unwritten);
    return applyRequests(tx, g, ownTurn(session, tx, g), requests) ?? {};
  });
}

/** Runs the checks, and publishes work that passes them. Gives what is to be written back. */
export async function validateWork(
  run: Runner,
  { turn, agent, summary = 'The agent exited without a summary.' }: UnwrittenTurn,
  signal: AbortSignal,
): Promise<NonNullable<UnwrittenTurn['result']>> {
  const { strict } = run.options;
  const { wip, check_change, done: saysDone = wip ? false : undefined } = agent?.result ?? {};
  const input = { summary, wip, check_change };
  if (turn.todo) await concludeMerge(run, turn, summary, signal);
  // The config is read as the agent left it, so that a changed definition of a check is seen.
  const session = await run.session.reopen({ signal });
  let validation = await validateTurn(session, input);
  const { work } = validation;
  const { offer, changedPlan } = await session.peek((tx) => {
    const [g, own] = [session.goal(tx), ownTurn(session, tx)];
    const offer = own.todo &&
      work && { brief: briefOn(tx, g, own.todo), done: looksDone(tx, g, own, work, { strict, saysDone }) };
    return { offer, changedPlan: own.turn.changed_plan };
  });
  // An agent that stalled and left nothing has simply failed.
  if (agent?.failure && !work?.changed && !changedPlan && !agent.result)
    throw new LoopxError(agent.failure.code, agent.failure.message);
  if (!offer || !work || !passed(validation)) return { input, validation };

  const { brief, done } = offer;
  const isUnpublished = work.changed || (done && hasCode(brief.todo, work));
  if (run.config.publish && isUnpublished && work.outsideScope.length === 0) {
    requireProof(brief.todo, validation.proof, { done });
    const pr = await publish(run, turn, { summary, done }, signal);
    const after = await inspectWork(session, brief);
    // A hook may have rewritten the files, and the checks must have seen the code that is recorded.
    validation =
      after.work.code.tree === work.code.tree
        ? { ...validation, ...after, observed: [...after.observed] }
        : await validateTurn(session, input);
    validation.pr = pr;
  }
  if (done) validation.observed.push(...(await observe(session, run.goalId, brief.effects)));
  return { input: { ...input, done, strict }, validation };
}
