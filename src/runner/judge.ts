import { observe } from '../app/condition/observe.ts';
import { briefOn, inspectWork } from '../app/todo/work.ts';
import { ownTurn, type Validation, validateTurn } from '../app/turn/finish.ts';
import { looksDone } from '../core/runner.ts';
import { hasCode } from '../core/todo/work.ts';
import { concludeMerge, publish } from './publish.ts';
import type { Runner, UnwrittenTurn } from './runner.ts';

const passed = ({ runs }: Validation) => runs.every(({ run }) => run.result === 'passed');

/** Judges a turn that its agent left open, by the code and the checks. Only work that passes is published. */
export async function judgeTurn(
  run: Runner,
  kept: UnwrittenTurn,
  signal: AbortSignal,
): Promise<NonNullable<UnwrittenTurn['result']>> {
  const { turn, summary = 'The agent exited without a summary.' } = kept;
  const { strict } = run.options;
  if (turn.todo) await concludeMerge(run, turn, summary, signal);
  // Checks are judged by the config as the agent left it, so that a changed definition is seen.
  const session = await run.session.reopen({ signal });
  let validation = await validateTurn(session, { summary });
  const { work } = validation;
  const offer = await session.peek((tx) => {
    const [g, own] = [session.goal(tx), ownTurn(session, tx)];
    return own.todo && work && { brief: briefOn(tx, g, own.todo), done: looksDone(tx, g, own, work, strict) };
  });
  if (!offer || !work || !passed(validation)) return { input: { summary }, validation };

  const { brief, done } = offer;
  const unpublished = work.changed || (done && hasCode(brief.todo, work));
  if (run.config.publish && unpublished && work.outsideScope.length === 0) {
    const pr = await publish(run, turn, { summary, done }, signal);
    const after = await inspectWork(session, brief);
    // A hook may have rewritten the files, and the checks must have seen the code that is recorded.
    validation =
      after.work.code.tree === work.code.tree
        ? { ...validation, work: after.work, observed: [...after.observed] }
        : await validateTurn(session, { summary });
    validation.pr = pr;
  }
  if (done) validation.observed.push(...(await observe(session, run.goalId, brief.effects)));
  return { input: { summary, done, strict }, validation };
}
