/** What other commands ask of GitHub. Each returns before octokit loads when there is nothing to ask. */

import type { Session } from '../app/session/session.ts';
import type { Draft } from '../core/draft.ts';
import { EXIT, LoopxError } from '../core/errors.ts';
import type { GoalState } from '../core/model.ts';
import { isWatched, soughtBranches } from '../core/pull/link.ts';
import { noticesOf, postOn } from '../core/wait/notices.ts';
import { codeLocation, codeRepository } from './connect.ts';
import { WORKFLOW_FILE } from './setup/workflow.ts';

/** Whether this write gave GitHub something to show: a question, the end of one, a new PR, or finished work on one. */
function hasNews(tx: Draft, g: GoalState, command: string): boolean {
  const now = (time: string | undefined) => time === tx.now;
  const mayReword = command === 'gate edit' || command === 'goal apply' || command.startsWith('proposal');
  return (
    noticesOf(g, tx.now).some(({ since, delivery }) => (now(since) || mayReword) && !postOn(delivery, 'github')) ||
    [...g.gates.values()].some(
      (gate) => now(gate.answer?.at ?? gate.withdrawn_at) && postOn(gate.delivery, 'github'),
    ) ||
    [...g.pulls.values()].some((pull) => pull.state === 'unknown' && now(pull.since)) ||
    [...g.todos.values()].some(
      (todo) => (todo.status === 'in_review' || todo.defer_until?.startsWith('ci_passed:')) && now(todo.waiting_since),
    ) ||
    g.progress.recent.some(({ at, branch }) => branch && now(at)) ||
    (command === 'goal close' && g.goal.status === 'closed' && now(g.goal.updated_at))
  );
}

/** Asks the workflow to look now. Returns a warning if it could not be asked. */
async function dispatch(session: Session): Promise<string[]> {
  try {
    const github = await codeRepository(session);
    await github.dispatch(WORKFLOW_FILE, (await github.repository()).defaultBranch);
    return [];
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    const why =
      error.facts.status === 404 ? `GitHub does not show ${WORKFLOW_FILE} on the default branch.` : error.message;
    return [
      `The write stands, but the workflow could not be started, so delivery waits for its schedule or for \`loopx github sync\`. ${why}`,
    ];
  }
}

/**
 * A push to the state branch starts no workflow, so a write that GitHub should show sends the dispatch.
 * Returns warnings.
 */
export async function afterWrite(session: Session, tx: Draft, command: string): Promise<string[]> {
  const wanted = tx.state.settings.github && !/^github (?!read)/.test(command);
  return wanted && [...tx.state.goals.values()].some((g) => hasNews(tx, g, command)) ? dispatch(session) : [];
}

/**
 * Reads the Goals' pull requests into the state, which settles `pr_open`, `ci_passed`, `pr_merged` and merges.
 * It posts nothing. Returns warnings; it throws only if `strict`.
 */
export async function readPulls(session: Session, { strict = false } = {}): Promise<string[]> {
  if (!codeLocation(session)) return [];
  const concerns = (tx: Draft, g: GoalState) =>
    g.goal.status !== 'closed' &&
    (soughtBranches(tx, g).length > 0 || [...g.pulls.values()].some((pull) => isWatched(g, pull, tx.now)));
  const { any, linked } = await session.peek((tx) => {
    const goals = [...tx.state.goals.values()].filter((g) => concerns(tx, g));
    return {
      any: goals.length > 0,
      linked: goals.some((g) =>
        [...g.pulls.values()].some(({ state, todos }) => todos.length && state !== 'merged' && state !== 'closed'),
      ),
    };
  });
  if (!any) return [];
  try {
    const [{ Run }, { lookAtPulls }, github] = await Promise.all([
      import('./sync/state.ts'),
      import('./sync/read.ts'),
      codeRepository(session),
    ]);
    const run = new Run(session);
    await run.refresh();
    const news = await lookAtPulls(run, github, await github.pulls());
    await run.apply('github read', (tx) => {
      news.record(tx);
      return {};
    });
    const [problem] = run.problems;
    if (problem)
      throw new LoopxError(problem.code, problem.message, { exit: EXIT.unreachable, next: ['loopx doctor'] });
    return [...run.warnings];
  } catch (error) {
    if ((strict && linked) || !(error instanceof LoopxError) || !error.code.startsWith('github_')) throw error;
    return [`Pull requests were not read. ${error.message}`];
  }
}

/** One look by a loop that waits: a whole sync where GitHub is set up, else only the pull requests. Returns warnings. */
export async function pollGitHub(session: Session): Promise<string[]> {
  if (!codeLocation(session) || !(await session.peek((tx) => tx.state.settings.github))) return readPulls(session);
  try {
    return (await (await import('./sync/sync.ts')).syncGitHub(session)).warnings ?? [];
  } catch (error) {
    if (!(error instanceof LoopxError) || !error.code.startsWith('github_')) throw error;
    return [error.message];
  }
}
