import { dispatchAgents } from '../agent-jobs/dispatch.ts';
import type { GitHub } from '../api/api.ts';
import { type SyncFailure, type SyncState, survivable } from './state.ts';

/** Starts agent jobs during one sync: in its first pass, and in a later one only if the state has moved. */
export class Engine {
  /** What was started, in words. */
  readonly started: string[] = [];
  readonly failures: SyncFailure[] = [];
  private attendedAt?: string;

  constructor(
    private readonly run: SyncState,
    private readonly github: GitHub,
  ) {}

  async attend() {
    if (this.run.tx.revision === this.attendedAt || this.failures.length) return;
    try {
      this.started.push(...(await dispatchAgents(this.run, this.github)));
    } catch (error) {
      const { code, message } = survivable(error);
      this.failures.push({ code, message });
    }
    this.attendedAt = this.run.tx.revision;
  }
}
