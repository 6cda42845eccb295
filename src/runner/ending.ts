import { noteTodo, shownTodo } from '../app/todo/todo.ts';
import { ownTurn } from '../app/turn/finish.ts';
import { requireAgent } from '../core/agent.ts';
import { decide } from '../core/decision.ts';
import { LoopxError } from '../core/errors.ts';
import type { Turn } from '../core/model.ts';
import { askAboutRunner, FAILURE_LIMIT, giveUpClaim } from '../core/runner.ts';
import { redacted } from '../core/secrets.ts';
import { clip } from '../core/text.ts';
import { failTurn, type TurnEnd } from '../core/turn/finish.ts';
import { logOf } from './agent.ts';
import type { TurnReport } from './options.ts';
import { blocksWrites } from './outage.ts';
import type { Runner, UnwrittenTurn } from './runner.ts';

export type TurnOutcome = Pick<TurnEnd, 'outcome' | 'spent' | 'failure'> & { op_id?: string; warnings?: string[] };

export const NOTHING: TurnOutcome = { outcome: 'no_progress', spent: 0 };

/** A command that cannot start, or a work tree that is not the runner's to change. The agent never ran. */
export const isSetUpFault = (error?: LoopxError) =>
  error?.code === 'agent_not_started' || error?.code === 'work_tree_dirty';

/** How the agent itself ended the turn, from the receipt of its command. */
export async function agentsEnding({ session, agentId }: Runner, { revision }: UnwrittenTurn) {
  const head = await session.store.head({ offline: true });
  const log = ['log', '--format=%(trailers:key=Loopx-Op,valueonly)', `--grep=^Loopx-Actor: agent ${agentId}$`];
  const ops = await session.repo.git.text([...log, `${revision}..${head}`]);
  const history = await session.store.history(head);
  const receipt = ops
    .split('\n')
    .flatMap((op) => (op && history.receipt(op)) || [])
    .findLast(({ command }) => command === 'turn finish' || command === 'goal close');
  if (!receipt) return undefined;
  const { failure, outcome = failure ? 'no_progress' : 'done', spent = 0 } = receipt.result as Partial<TurnOutcome>;
  return { outcome, spent, failure, op_id: receipt.op_id };
}

/** Ends a turn that cannot be judged, with a note. If it is no longer the agent's, only the note is written. */
export async function giveUp(
  run: Runner,
  kept: UnwrittenTurn,
  error: LoopxError,
  failures: number,
): Promise<TurnOutcome> {
  const { session } = run;
  const { turn, summary } = kept;
  const failure = { code: error.code, message: clip(redacted(error.message), 2000) };
  const excused = error.code === 'interrupted' || isSetUpFault(error);
  const hint = error.next.length && !excused ? ` Next: ${error.next.join('; ')}` : '';
  const said = summary ? `\nThe agent had said: ${summary}` : '';
  const noted = { ...failure, message: redacted(`${failure.message}${hint}${said}`) };
  run.remember({ kept: { ...kept, result: undefined, failure: { ...failure, next: error.next } } });
  try {
    const ending = await session.change('turn fail', failure, (tx, g) => {
      const own = ownTurn(session, tx, g);
      const { outcome, spent } = failTurn(tx, g, own, noted, { excused: excused || failures > 0 });
      if (excused) giveUpClaim(own);
      if (failures >= FAILURE_LIMIT) askAboutRunner(tx, g, own, failure);
      return { outcome, spent };
    });
    return { ...ending, failure };
  } catch (refusal) {
    if (!(refusal instanceof LoopxError) || blocksWrites(refusal)) throw refusal;
    const ending = await agentsEnding(run, kept);
    const text = `Turn "${turn.id}" was not written back. ${noted.message}`;
    if (!ending && turn.todo && refusal.code !== 'no_open_turn')
      await noteTodo(session, { id: turn.todo, text }).catch((lost: Error) => run.notice(lost.message));
    return ending ?? { ...NOTHING, failure };
  }
}

export function reportOn(
  run: Runner,
  turn: Turn,
  { outcome, spent, failure, op_id }: TurnOutcome,
): Promise<TurnReport> {
  const { session, goalId, agentId } = run;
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
      todo: turn.todo ? shownTodo(tx, g, { todo: turn.todo }).todo : undefined,
      failure,
      log: logOf(run, turn),
      next: { should_run, mode, reason, next_actor },
    };
  });
}
