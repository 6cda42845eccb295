import { setTimeout as delay } from 'node:timers/promises';
import { renewTurn } from '../../app/turn/finish.ts';
import { requireAgent } from '../../core/agent.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import type { Turn } from '../../core/model.ts';
import { reasonToStop } from '../../core/runner.ts';
import { durationMs, msBetween } from '../../core/time.ts';
import { DEFAULT_LEASE } from '../../core/todo/lease.ts';
import type { Runner } from './runner.ts';

/** Renews the turn's lease while it runs. Its signal aborts on Ctrl-C, and when the work is taken from the agent. */
export function watchTurn(run: Runner, turn: Turn): { signal: AbortSignal; stop(): Promise<void> } {
  const { lease = DEFAULT_LEASE, poll = '10s' } = run.options;
  const [taken, ended] = [new AbortController(), new AbortController()];
  const look = async () => {
    const { session } = run;
    const { reason, left } = await session.read((tx) => {
      const g = session.goal(tx);
      const agent = requireAgent(tx, g);
      const left = agent.turn?.id === turn.id ? msBetween(tx.now, agent.turn.expires_at) : Number.POSITIVE_INFINITY;
      return { reason: reasonToStop(tx, g, agent, turn), left };
    });
    if (reason) taken.abort(new LoopxError('turn_stopped', `The runner stopped the agent, because ${reason}.`));
    else if (left < durationMs(lease) * 0.7) await renewTurn(session, { lease });
  };
  const watching = (async () => {
    const gap = Math.min(durationMs(lease) / 3, durationMs(poll));
    while (await delay(gap, true, { signal: ended.signal }).catch(() => false))
      await look().catch((error) => ended.signal.aborted || run.notice(messageOf(error)));
  })();
  const interrupt = () => taken.abort(new LoopxError('interrupted', 'The runner was interrupted.'));
  if (run.signal?.aborted) interrupt();
  run.signal?.addEventListener('abort', interrupt, { signal: ended.signal });
  return {
    signal: taken.signal,
    async stop() {
      ended.abort();
      await watching;
    },
  };
}
