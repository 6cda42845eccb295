/** What sync shows on a pull request against the state branch. */
import { oneLine } from '../../core/text.ts';
import { code, list, paragraphs, text } from '../../render/markdown.ts';
import type { Thread, Threads } from '../comments/threads.ts';
import type { CiJob, Comment, CommitStatus } from '../port/model.ts';
import { VERIFY_STATUS } from '../pulls/verdict.ts';
import { type ForgeWrite, postOnce, postOrEdit } from './plan.ts';

/** A proposal against today's state. The first change sums up the rest. */
export interface ProposalVerdict {
  head: string;
  changes: string[];
  problems: string[];
}

const lines = (items: string[]) =>
  list(
    items.map((item) => text(item, 300)),
    50,
  );

export const changeInWords = ([summary = 'changes nothing', ...changes]: string[]) =>
  paragraphs(`This proposal ${text(summary)}.`, lines(changes));

const summariesAmong = (world: Threads, comments: Comment[]) =>
  world.ours(comments).flatMap(({ key, comment: { id } }) => {
    const [kind, head] = key.split(' ');
    return kind === 'proposal' ? { key, id, head } : [];
  });

/** A commit that comes back after another is summed up anew, so the last summary always tells of the head. */
function summaryKey(world: Threads, thread: Thread, head: string): string {
  const summaries = summariesAmong(world, thread.comments);
  const last = summaries.at(-1);
  if (last?.head === head) return last.key;
  return summaries.some((each) => each.head === head) ? `proposal ${head} ${last?.id}` : `proposal ${head}`;
}

/** Each commit gets a comment of its own, so that a thread shows what an acceptance was given for. */
export function proposalSteps(
  world: Threads,
  thread: Thread,
  { head, changes, problems }: ProposalVerdict,
  statuses: CiJob[],
): ForgeWrite[] {
  const at = `Commit ${code(head.slice(0, 7))}`;
  const body = problems.length
    ? paragraphs(
        `**${at} fails \`verify\`, and must not be merged.**`,
        lines(problems),
        changes.length > 0 && changeInWords(changes),
      )
    : paragraphs(
        changeInWords(changes),
        `${at} passes \`verify\`. Comment \`/loopx accept\` to apply it record by record, or use the merge button.`,
      );
  const status: CommitStatus = {
    context: VERIFY_STATUS,
    state: problems.length ? 'failure' : 'success',
    // A forge may take only 140 characters here, and none that need four bytes.
    description: oneLine(
      (problems[0] ?? changes[0] ?? 'changes nothing').replace(/[\u{10000}-\u{10ffff}]/gu, '?'),
      140,
    ),
  };
  const steps = postOrEdit(world, thread, summaryKey(world, thread, head), body, 'the summary of the proposal');
  if (statuses.some(({ name, result }) => name === VERIFY_STATUS && result === status.state)) return steps;
  const what = `Set ${VERIFY_STATUS} to ${status.state} on #${thread.number}`;
  return [
    ...steps,
    { action: 'set_status', key: `verify ${head} ${status.state}`, what, thread: thread.number, commit: head, status },
  ];
}

/** Whether the proposal may have changed after the comment was written. A stranger's must have been summed up first. */
export function movedSince(world: Threads, { comments, pull }: Thread, comment: Comment): boolean {
  const seen = summariesAmong(world, comments).findLast(({ id }) => id < comment.order);
  return seen ? seen.head !== pull?.head : Boolean(pull?.fork);
}

export function revertedSteps(world: Threads, thread: Thread, revert: string, problems: string[]): ForgeWrite[] {
  const lead = `**This merge was reverted by ${code(revert.slice(0, 7))}.** The merge button joins text, and the result broke a rule:`;
  const body = paragraphs(lead, lines(problems), 'Propose the change again on top of the present state.');
  return postOnce(world, thread, 'reverted', body, 'Explain the revert');
}

export const closeAccepted = (thread: number): ForgeWrite => ({
  action: 'edit_issue',
  key: `issue ${thread}`,
  what: `Close #${thread}, whose proposal is accepted`,
  thread,
  state: 'closed',
});
