import type { Context, Draft } from '../core/draft.ts';
import { EXIT, LoopxError, refused } from '../core/errors.ts';
import type { StateEvent } from '../core/events/events.ts';
import { eventSentence } from '../core/events/events.ts';
import { locate, receiptPath } from '../core/layout.ts';
import { type Receipt, unique } from '../core/model.ts';
import { oneLine } from '../core/text.ts';
import type { RefUpdate } from '../git/ref-update.ts';
import { hasRoomForPack, tidyUp } from '../git/upkeep.ts';
import { digest } from '../system/digest.ts';
import { notInitialized } from './authority.ts';
import { changesIn, checkedYaml, requireNoCredential } from './changes.ts';
import { type Author, blobId, changesDigest, type Files, writeCommit } from './commit.ts';
import { joinBucket, type StoredHistory } from './history.ts';
import type { Snapshot } from './snapshot.ts';
import { draftOf, type Store } from './store.ts';

export interface Operation {
  opId: string;
  command: string;
  /** What was asked, for telling a repeat from another use of the same id. */
  input: unknown;
  author: Author;
  context: () => Context;
  /** Branches of the code that move in the same push as the transition, or not at all. */
  refs?: RefUpdate[];
}

export interface Transition<R> {
  revision: string;
  /** The state after it. */
  tx: Draft;
  result: R;
  /** `replayed`: the operation had been done before, and this is its first result. */
  effect: 'written' | 'unchanged' | 'replayed';
}

const inputDigest = (op: Operation) =>
  digest(
    JSON.stringify([op.command, op.input], (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
    ),
  );

/** Commits files with their receipt, on top of the first parent. No ref moves. */
export async function commitWithReceipt(
  store: Store,
  op: Operation,
  change: {
    parents: string[];
    files: Files;
    history?: StoredHistory;
    events: StateEvent[];
    context: Context;
    todos?: string[];
    result?: object;
  },
): Promise<string> {
  const { parents, files, events, context } = change;
  const { kind, id, confirmed } = context.actor;
  const algorithm = store.repo.config.get('extensions.objectformat') ?? 'sha1';
  const goals = unique([...files.keys()].flatMap((path) => locate(path)?.goal ?? []));
  const goal = events[0]?.goal ?? (goals.length === 1 ? goals[0] : undefined);
  const sentences = events.map(eventSentence);
  for (const text of sentences) requireNoCredential(text, 'The text');
  const [summary = `Run ${op.command}`, ...more] = sentences.slice(0, 20).map((text) => oneLine(text, 200));
  const receipt: Receipt = {
    op_id: op.opId,
    at: context.now,
    actor: { kind, id },
    as_person: (kind === 'person' && confirmed) || undefined,
    command: op.command,
    goal,
    todos: change.todos?.slice(0, 20) ?? [],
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
  const withReceipt = new Map(files).set(
    path,
    (change.history?.text(path) ?? '') + joinBucket([checkedYaml('receipts', receipt)]),
  );
  const trailers = [
    `Loopx-Op: ${op.opId}`,
    ...(goal ? [`Loopx-Goal: ${goal}`] : []),
    `Loopx-Actor: ${kind} ${oneLine(id)}`,
  ];
  const message = [oneLine(summary, 100), more.map((text) => `- ${text}`).join('\n'), '[skip ci]', trailers.join('\n')]
    .filter(Boolean)
    .join('\n\n');
  return writeCommit(
    store.repo.git,
    {
      parents,
      files: withReceipt,
      message: `${message}\n`,
      author: op.author,
      at: context.now,
    },
    { asPack: hasRoomForPack(store.repo) },
  );
}

/** The first result of an operation that has been done, as of its own commit. */
export async function replay<R>(
  store: Store,
  op: Operation,
  head: string,
  history: StoredHistory,
): Promise<Transition<R> | undefined> {
  const receipt = history.receipt(op.opId);
  if (!receipt) return undefined;
  if (receipt.input !== inputDigest(op)) {
    throw refused(
      'op_id_conflict',
      `The operation id ${op.opId} was used at ${receipt.at} for other input (${receipt.summary}). Choose a new one.`,
      'loopx log',
    );
  }
  const grep = `--grep=^Loopx-Op: ${op.opId.replaceAll('.', '\\.')}$`;
  const revision =
    (await store.repo.git.text(['log', '-1', '--format=%H', '--basic-regexp', grep, head, '--'])) || head;
  const tx = draftOf(await store.snapshot(revision, { keep: false }), await store.history(revision), {
    ...op.context(),
    now: receipt.at,
  });
  return { revision, tx, result: (receipt.result ?? {}) as R, effect: 'replayed' };
}

/** Decides, validates, commits and publishes one transition. What `decide` returns goes into the receipt, so it must be small. */
export async function transition<R extends object>(
  store: Store,
  op: Operation,
  decide: (tx: Draft) => R,
  { repeatable = true } = {},
): Promise<Transition<R>> {
  let next: Snapshot | undefined;
  const attempt = async (head: string | undefined) => {
    next = undefined;
    if (!head) throw notInitialized(store.authority.remote);
    const [base, history] = [await store.snapshot(head), await store.history(head)];
    history.soon.push(receiptPath(op.opId));
    const replayed = repeatable && (await replay<R>(store, op, head, history));
    if (replayed) return { value: replayed };
    const context = op.context();
    const tx = draftOf(base, history, context);
    const result = decide(tx);
    const changes = changesIn(tx, base, history);
    if (changes.files.size === 0) return { value: { revision: head, tx, result, effect: 'unchanged' as const } };
    const live = [...changes.files.keys()]
      .map(locate)
      .flatMap((place) => (place?.kind === 'todos' ? (place.id ?? []) : []));
    const todos = unique([...live, ...[...tx.archive.values()].flatMap((moved) => [...moved.keys()])]);
    const commit = await commitWithReceipt(store, op, {
      parents: [head],
      files: changes.files,
      history,
      events: tx.events,
      context,
      todos,
      result,
    });
    next = { ...changes.next, revision: commit };
    return { commit, value: { revision: commit, tx, result, effect: 'written' as const } };
  };
  const done = await store.advance<Transition<R>>(attempt).catch((error: unknown) => {
    if (!(error instanceof LoopxError) || error.exit !== EXIT.unknown) throw error;
    const message = `${error.message} Run the same command again with --op-id ${op.opId}: it takes effect once.`;
    throw new LoopxError(error.code, message, { exit: error.exit, facts: { op_id: op.opId } });
  });
  if (next) {
    store.keep(next);
    tidyUp(store.repo);
  }
  return done;
}
