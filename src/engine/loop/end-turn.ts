/** Recording a turn that failed or that its agent ended itself, and the report on a turn however it ended. */

import { noteTodo, shownTodo } from '../../app/todo/todo.ts';
import { ownTurn } from '../../app/turn/finish.ts';
import { requireAgent } from '../../core/agent.ts';
import { decide } from '../../core/decision.ts';
import { blocksWrites } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import type { Turn } from '../../core/model.ts';
import { askAboutRunner, FAILURE_LIMIT, giveUpClaim } from '../../core/runner.ts';
import { redacted } from '../../core/secrets.ts';
import { clip } from '../../core/text.ts';
import { failTurn, type TurnEnd } from '../../core/turn/finish.ts';
import { countCrashedTurn } from '../../core/turn/job.ts';
import { recordLimit, recordUsage } from './limits.ts';
import type { TurnReport } from './options.ts';
import type { Runner, UnwrittenTurn } from './runner.ts';

export type TurnOutcome = Pick<TurnEnd, 'outcome' | 'spent' | 'failure' | 'usage'> & {
  op_id?: string;
  warnings?: string[];
};

export const NO_PROGRESS: TurnOutcome = { outcome: 'no_progress', spent: 0 };

/** A command that cannot start, or a work tree that is not the runner's to change. The agent never ran. */
export const isSetUpFault = (error?: LoopxError) =>
  error?.code === 'agent_not_started' || error?.code === 'work_tree_dirty';

/** Ctrl-C and a usage limit say nothing against the work, the agent or the runner. */
export const isBlameless = ({ code }: LoopxError) => code === 'interrupted' || code === 'usage_limit';

/** How the agent itself ended the turn, from the receipt of its command. The turn's usage is recorded if that had none. */
export async function outcomeByAgent(run: Runner, unwritten: UnwrittenTurn): Promise<TurnOutcome | undefined> {
  const { session, agentId } = run;
  const head = await session.store.head({ offline: true });
  const messages = await session.repo.git.text(['rev-list', '--format=%B', `${unwritten.revision}..${head}`]);
  const history = await session.store.history(head);
  const ofAgent = messages
    .split(/^commit \w+$/m)
    .filter((text) => text.split('\n').includes(`Loopx-Actor: agent ${agentId}`));
  const receipt = ofAgent
    .flatMap((text) => history.receipt(/^Loopx-Op: (.+)/m.exec(text)?.[1] ?? '') ?? [])
    .findLast(({ command }) => command === 'turn finish' || command === 'goal close');
  if (!receipt) return undefined;
  const result = receipt.result as Partial<TurnOutcome>;
  const { failure, outcome = failure ? 'no_progress' : 'done', spent = 0 } = result;
  return { outcome, spent, failure, usage: result.usage ?? (await recordUsage(run, unwritten)), op_id: receipt.op_id };
}

/**
 * Ends a turn whose work cannot be validated, with a note. If it is no longer the agent's, only the note and the usage
 * are written. `faults` counts the runner's own failures in a row, and is 0 when the work is to blame.
 */
export async function recordFailure(
  run: Runner,
  unwritten: UnwrittenTurn,
  error: LoopxError,
  faults: number,
): Promise<TurnOutcome> {
  const { session } = run;
  const { turn, summary, agent } = unwritten;
  const failure = { code: error.code, message: clip(redacted(error.message), 2000) };
  const leavesTodo = isBlameless(error) || isSetUpFault(error);
  const hint = error.next.length && !leavesTodo ? ` Next: ${error.next.join('; ')}` : '';
  const noted = { ...failure, message: redacted(`${failure.message}${hint}`) };
  run.remember({ unwritten: { ...unwritten, result: undefined, failure: { ...failure, next: error.next } } });
  try {
    return await session.change('turn fail', failure, (tx, g) => {
      const own = ownTurn(session, tx, g);
      if (faults > 0 && agent?.usage) countCrashedTurn(g, own);
      const how = { excused: leavesTodo || faults > 0, usage: agent?.usage, agentSaid: redacted(summary ?? '') };
      const { outcome, spent, usage } = failTurn(tx, g, own, noted, how);
      if (error.code === 'usage_limit') recordLimit(run, tx, g, unwritten);
      if (leavesTodo) giveUpClaim(own);
      if (faults >= FAILURE_LIMIT) askAboutRunner(tx, g, own, failure);
      return { outcome, spent, usage, failure };
    });
  } catch (refusal) {
    if (!(refusal instanceof LoopxError) || blocksWrites(refusal)) throw refusal;
    const byAgent = await outcomeByAgent(run, unwritten);
    if (byAgent) return byAgent;
    const text = `Turn "${turn.id}" was not written back. ${noted.message}`;
    if (turn.todo && refusal.code !== 'no_open_turn')
      await noteTodo(session, { id: turn.todo, text }).catch((lost: Error) => run.notice(lost.message));
    return { ...NO_PROGRESS, failure, usage: await recordUsage(run, unwritten, { wasTakenAway: true }) };
  }
}

export function reportOn(run: Runner, turn: Turn, ended: TurnOutcome): Promise<TurnReport> {
  const { session, goalId, agentId } = run;
  const { outcome, spent, usage, failure, op_id } = ended;
  return session.peek((tx) => {
    const g = session.goal(tx);
    const { should_run, mode, reason, next_actor } = decide(tx, g, requireAgent(tx, g));
    return {
      ok: true,
      revision: tx.revision as string,
      op_id,
      goal_id: goalId,
      agent_id: agentId,
      turn,
      outcome,
      spent,
      usage,
      todo: turn.todo ? shownTodo(tx, g, { todo: turn.todo }).todo : undefined,
      failure,
      log: run.logOf(turn),
      next: { should_run, mode, reason, next_actor },
    };
  });
}
