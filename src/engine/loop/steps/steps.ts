import { beginWork, pauseWork } from '../../../app/todo/work-record.ts';
import { LoopxError, messageOf } from '../../../core/errors.ts';
import type { Turn } from '../../../core/model.ts';
import type { Runner } from '../runner.ts';
import { runStep, type TurnContext, turnContextOf } from './context.ts';
import type { GitSteps } from './git-steps.ts';
import { beginTurnChanges } from './turn-changes.ts';

/** Runs the built-in form of a step. Under `validated` the user commits, so it does nothing. */
async function withGit<T>(
  run: Runner,
  context: TurnContext,
  step: 'before_turn' | 'publish',
  signal: AbortSignal,
  work: (git: GitSteps) => Promise<T>,
) {
  if (!run.config[step]?.use) return undefined;
  if (context.goal.done_when === 'validated') {
    run.notice('The built-in git steps rest while done_when is validated. See: loopx goal edit --done-when pushed');
    return undefined;
  }
  const { GitSteps } = await import('./git-steps.ts');
  return work(new GitSteps(run, context, step, signal)).catch((error) => {
    throw error instanceof LoopxError ? error : new LoopxError(`${step}_failed`, messageOf(error));
  });
}

/**
 * If a built-in step will run, refuses a work tree with a person's uncommitted changes. Returns a function to call when
 * the turn is over.
 */
export async function takeWorkTree({ config, session }: Runner) {
  if (!config.before_turn?.use && !config.publish?.use) return undefined;
  const isResting = await session.peek((tx) => session.goal(tx).goal.done_when === 'validated');
  return isResting ? undefined : beginTurnChanges(session);
}

/** Runs `before_turn`. What it changes is not the agent's work. Returns anything that the agent must be told. */
export async function beforeTurn(run: Runner, turn: Turn, signal: AbortSignal): Promise<string | undefined> {
  if (!run.config.before_turn) return undefined;
  const { session, goalId, agentId } = run;
  const context = await turnContextOf(run, turn);
  if (turn.todo) await pauseWork(session.repo, goalId, turn.todo);
  if (run.config.before_turn.run) await runStep(run, 'before_turn', context, signal);
  const advice = await withGit(run, context, 'before_turn', signal, (git) => git.prepare());
  if (turn.todo) await beginWork(session.repo, goalId, { todo: turn.todo, agent: agentId });
  if (turn.todo) await withGit(run, context, 'before_turn', signal, (git) => git.restore());
  await run.refresh();
  return advice;
}

/** A merge that `before_turn` left in conflict must be a commit before the work can be judged. */
export async function concludeMerge(run: Runner, turn: Turn, summary: string, signal: AbortSignal) {
  if (run.config.publish?.use)
    await withGit(run, await turnContextOf(run, turn), 'publish', signal, (git) =>
      git.commit(summary, { merge: true }),
    );
}

/** Runs `publish` on work that passed its checks. Returns the pull request, if the built-in step found or opened one. */
export async function publish(run: Runner, turn: Turn, work: { summary: string; done: boolean }, signal: AbortSignal) {
  const context = await turnContextOf(run, turn);
  if (run.config.publish?.run) {
    const told = { LOOPX_SUMMARY: work.summary.replaceAll('\0', ''), LOOPX_DONE: work.done ? '1' : '' };
    await runStep(run, 'publish', context, signal, told);
  }
  return withGit(run, context, 'publish', signal, async (git) => {
    await git.commit(work.summary);
    const base = await git.push();
    if (!work.done || !base || !(await run.session.forge()).hostsCode) return undefined;
    return (await import('./open-pull.ts')).openPull(run, context, base, work.summary);
  });
}
