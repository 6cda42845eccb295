import { healthDecision } from '../../app/quota/quota.ts';
import type { Session } from '../../app/session/session.ts';
import { actingAgent, requireAgent } from '../../core/agent.ts';
import type { Decision } from '../../core/decision.ts';
import type { Draft } from '../../core/draft.ts';
import { isOutage } from '../../core/errors.ts';
import { durationMs } from '../../core/time.ts';
import { Pace, type PaceSettings } from '../pace.ts';
import type { RunOptions } from './options.ts';

/** Who has typed `turn loop`, `turn run-once` or `turn wait`, and for how long. */
export class Caller {
  readonly pace: Pace;
  readonly paceSettings: PaceSettings;
  readonly endsAt: number;
  private lastNotice?: string;

  private constructor(
    /** In the user's own work tree. */
    public session: Session,
    readonly options: RunOptions,
    readonly goalId: string,
    readonly agentId: string,
  ) {
    const { clock, signal } = session.options;
    this.paceSettings = { clock, sleep: options.sleep, backoffMs: durationMs(options.backoff ?? '5s') };
    this.pace = new Pace(this.paceSettings, signal, (text) => this.notice(text));
    this.endsAt = options.max_time ? this.pace.now() + durationMs(options.max_time) : Number.POSITIVE_INFINITY;
  }

  /** Fixes the Goal and the agent, so that a Goal or a binding that appears later cannot move the run. */
  static async open(session: Session, options: RunOptions, { needsAgent = true } = {}): Promise<Caller> {
    for (const name of ['timeout', 'lease', 'poll', 'backoff', 'max_time'] as const)
      if (options[name] !== undefined) durationMs(options[name]);
    const select = (tx: Draft) => {
      const broken = healthDecision(session, tx);
      if (broken) return { goal_id: broken.goal_id, agent_id: tx.actor.kind === 'agent' ? tx.actor.id : undefined };
      const g = session.goal(tx);
      return { goal_id: g.goal.id, agent_id: (needsAgent ? requireAgent : actingAgent)(tx, g)?.id };
    };
    const { goal_id, agent_id } = await session
      .read(select)
      .catch((error) => (isOutage(error) ? session.peek(select) : Promise.reject(error)));
    return new Caller(session.with({ goal_id, agent_id, op_id: undefined }), options, goal_id, agent_id ?? '');
  }

  get isTimeUp(): boolean {
    return this.pace.now() >= this.endsAt;
  }

  get isInterrupted(): boolean {
    return !!this.session.options.signal?.aborted;
  }

  /** Whether the Goal has closed, or is paused while the caller did not ask to stay. */
  async hasStopped(session: Session, { scheduler }: Decision): Promise<boolean> {
    if (scheduler.action !== 'stop') return false;
    const status = await session.peek((tx) => tx.state.goals.get(this.goalId)?.goal.status);
    return !(this.options.stay && status === 'paused');
  }

  /** Says something once, however often it recurs. */
  notice(...texts: string[]) {
    const said = texts.join('\n');
    if (!said || said === this.lastNotice) return;
    this.lastNotice = said;
    for (const text of texts) this.options.on_event?.({ kind: 'notice', text });
  }
}
