import type { Draft } from '../core/draft.ts';
import { refused } from '../core/errors.ts';
import { FORMAT } from '../core/format.ts';
import { locate } from '../core/layout.ts';
import { unique } from '../core/model.ts';
import { inNextPush } from './batch.ts';
import type { Chain } from './chain.ts';
import { changesIn } from './changes.ts';
import { type Files, writeCommits } from './commit.ts';
import { CredentialGuard } from './credentials.ts';
import type { StoredHistory } from './history.ts';
import { type Change, inputDigest, type Operation, withReceipt } from './receipt.ts';
import { cleanerFor, saysNotSecret } from './screening.ts';
import { draftOf, type Store } from './store.ts';

export type { Operation };

export interface Transition<R> {
  revision: string;
  /** The state after it. */
  tx: Draft;
  result: R;
  /** `replayed`: the operation had been done before, and this is its first result. */
  effect: 'written' | 'unchanged' | 'replayed';
}

/** Commits files with their receipt, on top of the first parent. No branch moves. */
export async function commitWithReceipt(store: Store, op: Operation, change: Change & { parents: string[] }) {
  const { repo } = store;
  return writeCommits(repo, change.parents, [withReceipt(repo, op, change)], change.warnings)[0] as string;
}

/** Begins a chain on an older state with the commit that upgrades it. */
export async function addUpgrade(store: Store, chain: Chain, op: Operation, warnings: string[]) {
  const { UPGRADE_WARNING, upgradeCommit } = await import('./upgrade/write.ts');
  chain.add(await upgradeCommit(store.repo, chain.state, op), { ...chain.state, format: FORMAT });
  warnings.push(UPGRADE_WARNING);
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

/** The ids of the Todos that a draft changed or finished. */
function changedTodos(tx: Draft, files: Files): string[] {
  const live = [...files.keys()].map(locate).flatMap((place) => (place?.kind === 'todos' ? (place.id ?? []) : []));
  return unique([...live, ...[...tx.archive.values()].flatMap((moved) => [...moved.keys()])]);
}

/**
 * Decides, validates, commits and publishes one transition. What `decide` returns goes into the receipt, so it must be
 * small. With `repeatable`, an operation that has a receipt already gives its first result.
 */
export function transition<R extends object>(
  store: Store,
  op: Operation,
  decide: (tx: Draft) => R,
  { repeatable = true } = {},
): Promise<Transition<R>> {
  return inNextPush<Transition<R>>(store, op, async (chain) => {
    let history = chain.history();
    const replayed = repeatable && history.receipt(op.opId) && (await replay<R>(store, op, chain.revision(), history));
    if (replayed) return () => replayed;
    const context = op.context();
    const tx = chain.draft(history, context);
    const result = decide(tx);
    const { records } = chain.state;
    const { screening } = op;
    const decideUnconfirmed = () =>
      decide(chain.draft(history, { ...context, actor: { ...context.actor, confirmed: false } }));
    const isConfirmed = () => saysNotSecret(tx, screening, decideUnconfirmed);
    const newGuard = () =>
      new CredentialGuard(() => [...records.values(), ...history.textsRead()], isConfirmed, screening?.secretsIn);
    if (chain.state.format < FORMAT && changesIn(tx, chain.state, history, newGuard(), screening).files.size > 0) {
      await addUpgrade(store, chain, op, tx.warnings);
      history = chain.history();
    }
    const guard = newGuard();
    const { files, next } = changesIn(tx, chain.state, history, guard, screening);
    const effect = files.size > 0 ? 'written' : 'unchanged';
    if (effect === 'written') {
      const { events, warnings } = tx;
      cleanerFor(tx, screening)([events, result]);
      const change = { files, history, events, context, todos: changedTodos(tx, files), result, warnings, guard };
      chain.add(withReceipt(store.repo, op, change), next, op.refs);
      warnings.push(...guard.warnings);
    }
    const position = chain.length;
    return () => {
      if (effect === 'written') tx.warnings.push(...chain.warnings);
      return { revision: chain.revision(position), tx, result, effect };
    };
  });
}
