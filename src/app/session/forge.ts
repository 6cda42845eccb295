import type { Draft } from '../../core/draft.ts';
import type { GitHubSettings } from '../../core/model.ts';

export interface PullRequest {
  branch: string;
  base: string;
  title: string;
  body: string;
  /** Rewrites the body of a pull request that is open already. Its title stays, since a person may have chosen it. */
  update?: boolean;
}

/**
 * What use cases may ask of the site that hosts the code. GitHub's code builds on the use cases, so they reach it only
 * through this. Methods that return a list of strings return warnings.
 */
export interface Forge {
  /** Whether this clone's code is hosted there. */
  hostsCode: boolean;
  /** Whether it says that the repository of the state is public. False where it cannot be asked. */
  isStatePublic(): Promise<boolean>;
  /** Asks the workflow to run, if the events of a write gave it something to show. */
  announce(tx: Draft): Promise<string[]>;
  /** Reads the Goals' pull requests into the state, and posts nothing. With `strict`, a linked PR must be readable. */
  readPulls(options?: { strict?: boolean }): Promise<string[]>;
  /** A whole sync where the forge is set up, and otherwise `readPulls`. */
  sync(): Promise<string[]>;
  /** Finds or opens the pull request of a branch of the code. */
  openPull(pull: PullRequest): Promise<{ number: number; url: string }>;
  /** Finds or opens the pull request of a proposal. Nothing, where the state is not hosted there. */
  openProposalPull(proposal: {
    branch: string;
    name: string;
    changes: string[];
  }): Promise<{ url?: string; warning?: string }>;
  setUp(input: {
    notify?: string[];
  }): Promise<{ revision: string; github: GitHubSettings; files: string[]; warnings?: string[] }>;
}
