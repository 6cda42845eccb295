import { rethrowIfFatal, type SyncFailure, type SyncState } from '../../sync/state.ts';
import type { GitHub } from '../api/api.ts';
import { dispatchAgents } from './dispatch.ts';

/** Starts agent jobs during one sync: in its first pass, and in a later one only if the state has moved. */
export class Engine {
  /** What was started, in words. */
  readonly started: string[] = [];
  readonly failures: SyncFailure[] = [];
  private dispatchedAtRevision?: string;

  constructor(
    private readonly run: SyncState,
    private readonly github: GitHub,
  ) {}

  async dispatchJobs() {
    if (this.run.tx.revision === this.dispatchedAtRevision || this.failures.length) return;
    try {
      this.started.push(...(await dispatchAgents(this.run, this.github)));
    } catch (error) {
      const { code, message } = rethrowIfFatal(error);
      this.failures.push({ code, message });
    }
    this.dispatchedAtRevision = this.run.tx.revision;
  }
}
