import type { BaseTips } from '../../core/agent-jobs/capacity.ts';
import type { Draft } from '../../core/draft.ts';
import type { ForgeName } from '../../core/forge.ts';
import type { SyncState } from '../sync/state.ts';
import type { Repository } from './repository.ts';

/** A forge that runs loopx itself: syncs when something happens, and agents when work is ready. */
export interface Workflows {
  /** Asks for a sync now. Returns warnings. */
  wake(): Promise<string[]>;
  /** Asks for a sync if the events of a write gave it something to show. Returns warnings. */
  announce(tx: Draft): Promise<string[]>;
  /** Tells it that this process has just opened a pull request, which may have started a sync by itself. */
  noteOpenedPull(number: number): void;
  /** The pull request whose review started this sync. */
  reviewedPull?: number;
  /** Whether agent jobs are set up. */
  hasAgents: boolean;
  /** Starts the agent jobs that are due. Returns what was started, in words. */
  startAgents(run: SyncState, baseTips: BaseTips): Promise<string[]>;
  /** The names of the project's CI workflows that should have judged a commit, and never started. */
  unstartedCi(commit: string): Promise<string[]>;
}

/** One forge, for one clone. Nothing is loaded or asked until a repository is needed. */
export interface Adapter {
  name: ForgeName;
  /** Whether the clone's code, and its state branch, are hosted there. */
  hostsCode: boolean;
  hostsState: boolean;
  /** Each throws if that repository is not hosted there, or there is no token for it. */
  code(): Promise<Repository>;
  state(): Promise<Repository>;
  /** How a person opens a pull request by hand, as a sentence. */
  howToOpenPull(branch: string, base?: string): string;
  workflows?: Workflows;
}
