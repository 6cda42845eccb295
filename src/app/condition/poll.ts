import { FORGE_POLL } from '../../core/condition/polls.ts';
import { LoopxError } from '../../core/errors.ts';
import { settle } from '../../core/settle.ts';
import type { Session } from '../session/session.ts';
import { type Observed, observe } from './observe.ts';

/**
 * Asks, and commits what follows from the answers or from the clock. When nothing follows, nothing is written.
 * A question that cannot be asked becomes a warning, and holds no other up. With `sync`, the forge is written to as well.
 */
export async function poll(session: Session, keys: string[], { command = 'monitor poll', sync = false } = {}) {
  const { goal, revision } = await session.peek((tx) => ({ goal: session.goal(tx).goal.id, revision: tx.revision }));
  const warnings: string[] = [];
  if (keys.includes(FORGE_POLL)) {
    const forge = await session.forge();
    if (!forge.hostsCode)
      warnings.push(
        "Pull requests cannot be read, because this clone's remote is not on GitHub, or on a Gitea that it was told of.",
      );
    warnings.push(...(await (sync ? forge.sync() : forge.readPulls())));
  }
  const warn = (error: unknown) => {
    if (!(error instanceof LoopxError)) throw error;
    warnings.push(error.message);
  };
  const observed: Observed = await observe(session, goal, keys, warn);
  const { follows, moved } = await session.peek((tx) => {
    tx.observe(observed);
    settle(tx);
    return { follows: tx.events.some((event) => event.goal === goal), moved: tx.revision !== revision };
  });
  const written = follows ? await session.change(command, {}, (tx) => tx.observe(observed) ?? {}) : undefined;
  warnings.push(...(written?.warnings ?? []));
  return {
    op_id: written?.op_id,
    changed: moved || !!written?.changed,
    warnings: warnings.length ? warnings : undefined,
  };
}
