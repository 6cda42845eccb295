import { isForgeOutage, LoopxError } from '../../../core/errors.ts';
import { issuesSettledBy } from '../../../core/pull/issue.ts';
import { shellWord } from '../../../core/text.ts';
import { code, oneLine, paragraphs, quote } from '../../../render/markdown.ts';
import type { Runner } from '../runner.ts';
import type { TurnContext } from './context.ts';

/**
 * Finds or opens the pull request of a branch that was just pushed. An outage is thrown, so that it is tried again.
 * Where GitHub will not have it, the turn stands, and the branch itself is what waits for review.
 */
export async function openPull(run: Runner, { goal, todo, branch }: TurnContext, base: string, summary: string) {
  if (!todo || !branch) return undefined;
  try {
    const issues = await run.session.peek((tx) => issuesSettledBy(run.session.goal(tx), [todo]));
    const body = paragraphs(
      `Todo ${code(todo.id)} of Goal ${code(goal.id)}, by agent ${code(run.agentId)}.`,
      ...issues.map((number) => `Closes #${number}`),
      quote(summary),
    );
    const forge = await run.session.forge();
    return (await forge.openPull({ branch, base, title: oneLine(todo.title, 200), body })).number;
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    if (isForgeOutage(error)) throw error;
    run.notice(
      `${branch} is pushed, but has no pull request. ${error.message} Open one with: gh pr create --head ${shellWord(branch)}`,
    );
    return undefined;
  }
}
