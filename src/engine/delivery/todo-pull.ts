import { isForgeOutage, LoopxError } from '../../core/errors.ts';
import { issuesSettledBy } from '../../core/pull/issue.ts';
import { code, oneLine, paragraphs, quote } from '../../render/markdown.ts';
import type { Offered } from '../job/stages.ts';

/**
 * Finds or opens the pull request of a Todo's branch. An outage is waited out. Where the forge will not have it, the
 * turn stands, and the branch itself is what waits for review.
 */
export async function openTodoPull({ job, todo, summary }: Offered, branches: { branch: string; base: string }) {
  const { run, session, id } = job.served;
  const forge = await session.forge();
  if (!forge.opensPulls) return undefined;
  const issues = await session.peek((tx) => issuesSettledBy(session.goal(tx), [todo]));
  const lead = paragraphs(
    `Todo ${code(todo.id)} of Goal ${code(id)}, by agent ${code(job.agentId)}.`,
    ...issues.map((number) => `Closes #${number}`),
  );
  const words = { title: oneLine(todo.title, 200), body: paragraphs(lead, quote(summary)) };
  const discreet = { title: `Todo ${todo.id} of Goal ${id}`, body: lead };
  const open = () =>
    forge.openPull({ ...branches, ...words, discreet }).catch((error: unknown) => {
      if (!(error instanceof LoopxError) || isForgeOutage(error)) throw error;
      run.notice(
        `${branches.branch} is pushed, but has no pull request. ${error.message} ${forge.howToOpenPull(branches.branch)}`,
      );
    });
  const { number, url } = (await run.persist(open)) ?? {};
  if (url && !number) run.notice(`The merge request is ${url}`);
  return number;
}
