/** Reads an issue's sub-issues as the Todos of its Goal. */
import type { Draft } from '../../core/draft.ts';
import type { GoalState } from '../../core/model.ts';
import { addSubIssues, dropSubIssue, issueId, type SubIssue } from '../../core/pull/issue.ts';
import type { Issue, IssueEvent } from '../port/model.ts';
import type { Publisher } from '../sync/publisher.ts';
import { titleOf, todoBodyOf } from './request-text.ts';
import { hasLabel, isStrangersTextEditedSince, isWriter, labelEvent } from './trust.ts';

export interface SubIssueNews {
  /** The rule that puts them into the Goal. */
  record(tx: Draft, g: GoalState): void;
  /** The open ones that no writer has vouched for. */
  leftOut: number[];
}

/** Writers wrote it and made it a sub-issue, or one has labelled the text as it stands. A triager too can attach one. */
async function isApprovedByWriter(
  publisher: Publisher,
  issue: Issue,
  label: string,
  parentEvents: IssueEvent[],
): Promise<boolean> {
  // An older Enterprise Server has no such event.
  const attaching = parentEvents.findLast(
    ({ kind, subIssue }) => kind === 'sub_issue_added' && subIssue === issue.number,
  );
  if ((await isWriter(publisher, issue)) && (!attaching || (await isWriter(publisher, attaching)))) return true;
  const event = hasLabel(issue, label) && labelEvent(await publisher.repository.events(issue.number), label);
  return (
    !!event && (await isWriter(publisher, event)) && !(await isStrangersTextEditedSince(publisher, issue, event.at))
  );
}

/** `isKnown` says whether a sub-issue has a Todo, or a Goal of its own, already. Those of other repositories are left out. */
export async function readSubIssues(
  publisher: Publisher,
  parent: Issue,
  label: string,
  isKnown: (id: string) => boolean,
): Promise<SubIssueNews> {
  const { repository } = publisher;
  const listed = parent.subIssues.total ? await repository.subIssues?.(parent.number) : [];
  const all = (listed ?? []).filter((each) => !each.elsewhere);
  const taken: SubIssue[] = [];
  const leftOut: number[] = [];
  const fresh = all.filter(({ open, number }) => open && !isKnown(issueId(number)));
  const events = fresh.length ? await repository.events(parent.number) : [];
  for (const issue of fresh) {
    const { number } = issue;
    if (!(await isApprovedByWriter(publisher, issue, label, events))) {
      leftOut.push(number);
      continue;
    }
    const blockers = issue.blockers ? ((await repository.blockers?.(number)) ?? []) : [];
    taken.push({
      number,
      title: titleOf(issue),
      body: todoBodyOf(issue),
      blockers: blockers.flatMap((each) => (each.open && !each.elsewhere ? each.number : [])),
    });
  }
  const record = (tx: Draft, g: GoalState) => {
    addSubIssues(tx, g, taken);
    for (const { open, number } of all) if (!open) dropSubIssue(tx, g, number);
  };
  return { record, leftOut };
}
