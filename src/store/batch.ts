/** Writes that wait together on one store share one push. */
import { lostRace } from '../core/error-codes.ts';
import { EXIT, LoopxError } from '../core/errors.ts';
import { receiptPath } from '../core/layout.ts';
import { tidyUp } from '../git/upkeep.ts';
import { notInitialized } from './authority.ts';
import { Chain } from './chain.ts';
import type { Operation } from './receipt.ts';
import { nextTick, type Store } from './store.ts';

/** Adds at most one commit to the chain, or throws. The function that it returns gives the answer after the push. */
export type Decide<T> = (chain: Chain) => Promise<() => T>;

interface Write {
  op: Operation;
  decide: Decide<unknown>;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
  /** It was in a push that the remote refused, and gets a push of its own to show whether it was the cause. */
  alone?: boolean;
}

/** What one write came to in one try. It counts only once that try's push has landed. */
interface Outcome {
  write: Write;
  committed: boolean;
  deliver(): void;
}

/** The most writes in one push, so that a steady stream of them cannot put it off. */
const MOST_WRITES = 64;

/** The writes of each store that have no answer yet, in the order of their calls. */
const queues = new WeakMap<Store, Write[]>();

/** Makes a write as part of the store's next push. */
export function inNextPush<T>(store: Store, op: Operation, decide: Decide<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const write = { op, decide, resolve, reject };
    const queue = queues.get(store);
    if (queue) queue.push(write);
    else void pushAll(store, [write]);
  });
}

async function pushAll(store: Store, queue: Write[]) {
  queues.set(store, queue);
  while (queue.length > 0) {
    await nextTick();
    await pushNext(store, queue);
  }
  queues.delete(store);
}

/** Decides the writes at the front of the queue in turn, including any that arrive meanwhile. */
async function decideInTurn(chain: Chain, queue: Write[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const write of queue) {
    // Joined with an earlier move of its branch, a deletion that the remote refuses would undo that move.
    const deletesMoved = write.op.refs?.some(({ ref, to }) => !to && chain.refs.get(ref)?.to);
    if (outcomes.length === MOST_WRITES || deletesMoved || (write.alone && outcomes.length > 0)) break;
    const before = chain.length;
    const deliver = await write.decide(chain).then(
      (answer) => () => write.resolve(answer()),
      (error: unknown) => () => write.reject(error),
    );
    outcomes.push({ write, committed: chain.length > before, deliver });
    if (write.alone) break;
  }
  return outcomes;
}

/** Makes one push. Writes that it answers leave the queue, and the others are decided again for the next. */
async function pushNext(store: Store, queue: Write[]) {
  let outcomes: Outcome[] = [];
  let warnings: string[] = [];
  try {
    const chain = await store.advance(async (head) => {
      outcomes = [];
      if (!head) throw notInitialized(store.authority.remote);
      const receipts = queue.map(({ op }) => receiptPath(op.opId));
      const chain = new Chain(store.repo, await store.snapshot(head), receipts, await store.filesAt(head));
      warnings = chain.warnings;
      outcomes = await decideInTurn(chain, queue);
      return { commit: chain.length > 0 ? chain.revision() : undefined, refs: [...chain.refs.values()], value: chain };
    });
    queue.splice(0, outcomes.length);
    if (chain.length > 0) {
      store.keep({ ...chain.state, revision: chain.revision() });
      store.knownFiles = chain.files();
      tidyUp(store.repo);
    }
    for (const { deliver } of outcomes) deliver();
  } catch (error) {
    // The failure may come from a damaged clone, of which nothing should be remembered.
    store.knownFiles = undefined;
    // A remote that demands signatures says only that one is missing.
    if (error instanceof LoopxError && error.code === 'push_refused')
      error.message = [error.message, ...warnings].join('\n');
    const pushed = outcomes.flatMap(({ write, committed }) => (committed ? write : []));
    for (const write of failedBy(error, pushed.length > 0 ? pushed : [...queue])) {
      queue.splice(queue.indexOf(write), 1);
      write.reject(withOperationId(error, write.op));
    }
  }
}

/** The writes of a failed push that its error answers. If a refusal may be any one's fault, none: each tries alone. */
function failedBy(error: unknown, writes: Write[]): Write[] {
  if (!(error instanceof LoopxError) || !(lostRace(error) || error.code === 'push_refused')) return writes;
  const movers = writes.filter(({ op }) => op.refs?.some(({ ref }) => ref === error.facts.ref));
  const suspects = movers.length > 0 ? movers : writes;
  if (lostRace(error) || writes.length === 1 || suspects.every(({ alone }) => alone)) return suspects.slice(0, 1);
  for (const write of suspects) write.alone = true;
  return [];
}

function withOperationId(error: unknown, { opId }: Operation): unknown {
  if (!(error instanceof LoopxError) || error.exit !== EXIT.unknown) return error;
  const message = `${error.message} Run the same command again with --op-id ${opId}: it takes effect once.`;
  return new LoopxError(error.code, message, { exit: error.exit, facts: { op_id: opId } });
}
