import type { Workflows } from '../port/adapter.ts';
import type { Merges } from './merges.ts';
import { rethrowIfFatal, type SyncFailure, type SyncState } from './state.ts';

/** Starts agent jobs during one sync: in its first pass, and in a later one only if the state has moved. */
export class AgentStarter {
  /** What was started, in words. */
  readonly started: string[] = [];
  readonly failures: SyncFailure[] = [];
  private startedAtRevision?: string;

  constructor(
    private readonly run: SyncState,
    private readonly workflows: Workflows | undefined,
  ) {}

  async startJobs(merges: Merges) {
    if (!this.workflows?.hasAgents || this.run.tx.revision === this.startedAtRevision || this.failures.length) return;
    try {
      this.started.push(...(await this.workflows.startAgents(this.run, await merges.baseTips())));
    } catch (error) {
      const { code, message } = rethrowIfFatal(error);
      this.failures.push({ code, message });
    }
    this.startedAtRevision = this.run.tx.revision;
  }
}
