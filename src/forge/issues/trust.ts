/** Whose word may start work, and whose text may reach an agent. */
import type { Issue, IssueEvent } from '../port/model.ts';
import type { Publisher } from '../sync/publisher.ts';

const sameLabel = (a: string | undefined, b: string) => a?.toLowerCase() === b.toLowerCase();

export const hasLabel = ({ labels }: Issue, label: string) => labels.some((each) => sameLabel(each, label));

/** A bot acts on whatever anyone has typed, so it never counts as a writer. */
export const isWriter = async ({ roleOf }: Publisher, { author, bot }: { author: string; bot: boolean }) =>
  !bot && (await roleOf(author)) !== 'read';

/**
 * The event that gave the issue its label or, with `orReopening`, last made it both open and labelled. Nothing, while
 * the events lag behind the issue.
 */
export function labelEvent(events: IssueEvent[], label: string, { orReopening = false } = {}): IssueEvent | undefined {
  const last = events.findLast(({ kind, label: name }) =>
    kind === 'labeled' || kind === 'unlabeled'
      ? sameLabel(name, label)
      : orReopening && (kind === 'closed' || kind === 'reopened'),
  );
  return last?.kind === 'labeled' || last?.kind === 'reopened' ? last : undefined;
}

export const unlabelledAfter = (events: IssueEvent[], label: string, time: string) =>
  events.some((event) => event.kind === 'unlabeled' && sameLabel(event.label, label) && event.at > time);

/** Whether the text is a stranger's, and may no longer be what a writer saw at that time. The text must be read first. */
export const isStrangersTextEditedSince = async (publisher: Publisher, issue: Issue, time: string) =>
  !(await isWriter(publisher, issue)) && (await publisher.repository.editedSince(issue, time));
