import { LoopxError } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import { codeRepository } from '../github/connect.ts';
import { code, oneLine, paragraphs, quote } from '../render/markdown.ts';
import type { Run } from './run.ts';
import type { Job } from './steps.ts';

/**
 * Finds or opens the pull request of a branch that was just pushed. An outage is thrown, so that it is tried again.
 * Where GitHub will not have it, the turn stands, and the branch itself is what waits for review.
 */
export async function openPull(run: Run, { goal, todo, branch }: Job, base: string, summary: string) {
  if (!todo || !branch) return undefined;
  try {
    const github = await codeRepository(run.session);
    const find = async () => (await github.pulls({ branch })).find(({ state }) => state === 'open');
    const body = paragraphs(
      `Todo ${code(todo.id)} of Goal ${code(goal.id)}, by lane ${code(run.lane)}.`,
      quote(summary),
    );
    // A create that failed may have happened.
    const create = () =>
      github
        .createPull({ title: oneLine(todo.title, 200), body, head: branch, base })
        .catch(async (error) => (await find()) ?? Promise.reject(error));
    return ((await find()) ?? (await create())).number;
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    if (/^github_(unreachable|rate_limited)$/.test(error.code) || Number(error.facts.status) >= 500) throw error;
    run.notice(
      `${branch} is pushed, but has no pull request. ${error.message} Open one with: gh pr create --head ${shellWord(branch)}`,
    );
    return undefined;
  }
}
