import type { Context } from '../core/draft.ts';
import { eventSentence, type StateEvent } from '../core/events/events.ts';
import { locate, receiptPath } from '../core/layout.ts';
import { type Receipt, unique } from '../core/model.ts';
import { redacted } from '../core/secrets.ts';
import { oneLine } from '../core/text.ts';
import type { RefUpdate } from '../git/ref-update.ts';
import type { Repo } from '../git/repo.ts';
import { digest } from '../system/digest.ts';
import { joinBucket } from './buckets.ts';
import { checkedYaml } from './changes.ts';
import { type Author, blobId, changesDigest, type Files, type NewCommit } from './commit.ts';
import { CredentialGuard } from './credentials.ts';
import type { StoredHistory } from './history.ts';
import type { Screening } from './screening.ts';

export interface Operation {
  opId: string;
  command: string;
  /** What was asked, for telling a repeat from another use of the same id. */
  input: unknown;
  author: Author;
  context: () => Context;
  /** What the write must keep out of the state, besides text that looks like a credential. */
  screening?: Screening;
  /** Branches of the code that move in the same push as the transition, or not at all. */
  refs?: RefUpdate[];
}

/** What one operation did. */
export interface Change {
  files: Files;
  /** The history that it was decided on. The first commit of a state has none. */
  history?: StoredHistory;
  events: StateEvent[];
  context: Context;
  todos?: string[];
  result?: object;
  /** Takes the warnings that writing it gives rise to. */
  warnings?: string[];
  guard?: CredentialGuard;
}

export const inputDigest = (op: Operation) =>
  digest(
    JSON.stringify([op.command, op.input], (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
    ),
  );

/** A forge adds a line to the page of a pull request or an issue for every commit that names it with a `#`. */
const withoutReferences = (message: string) => message.replace(/\b(PR|issue) #(?=\d)/gi, '$1 ');

/** The commit for a change: its files, its receipt, and a message made from its events. */
export function withReceipt(repo: Repo, op: Operation, change: Change): NewCommit {
  const { files, events, context } = change;
  const guard = change.guard ?? new CredentialGuard(() => [...files.values()].filter((text) => text !== undefined));
  const { kind, id, confirmed } = context.actor;
  const algorithm = repo.config.get('extensions.objectformat') ?? 'sha1';
  const goals = unique([...files.keys()].flatMap((path) => locate(path)?.goal ?? []));
  const goal = events[0]?.goal ?? (goals.length === 1 ? goals[0] : undefined);
  const sentences = events.map(eventSentence);
  for (const text of sentences) guard.check(text, 'The text');
  const [summary = `Run ${op.command}`, ...more] = sentences.slice(0, 20).map((text) => oneLine(redacted(text), 200));
  const receipt: Receipt = {
    op_id: op.opId,
    at: context.now,
    actor: { kind, id },
    as_person: (kind === 'person' && confirmed) || undefined,
    command: op.command,
    goal,
    todos: change.todos?.slice(0, 20) ?? [],
    turn_kind: events.find((event) => event.kind === 'turn_started')?.work as Receipt['turn_kind'],
    // The user's own words stand in the record and the commit subject already.
    summary: summary.replace(/: .*/, ''),
    input: inputDigest(op),
    changes: changesDigest(
      [...files].map(([path, text]) => [path, text === undefined ? undefined : blobId(text, algorithm)]),
    ),
    result: JSON.parse(JSON.stringify(change.result ?? {})),
  };
  if (Object.keys(receipt.result ?? {}).length === 0) receipt.result = undefined;
  const path = receiptPath(op.opId);
  const allFiles = new Map(files).set(
    path,
    (change.history?.text(path) ?? '') + joinBucket([checkedYaml('receipts', receipt, '', guard)]),
  );
  const trailers = [
    `Loopx-Op: ${op.opId}`,
    ...(goal ? [`Loopx-Goal: ${goal}`] : []),
    `Loopx-Actor: ${kind} ${oneLine(id)}`,
  ];
  const message = [oneLine(summary, 100), more.map((text) => `- ${text}`).join('\n'), '[skip ci]', trailers.join('\n')]
    .filter(Boolean)
    .join('\n\n');
  return { files: allFiles, message: `${withoutReferences(message)}\n`, author: op.author, at: context.now };
}
