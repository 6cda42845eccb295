import type { Draft } from '../../core/draft.ts';
import type { ForgeName } from '../../core/forge.ts';
import type { GitHubSettings } from '../../core/model.ts';

export interface PullRequest {
  branch: string;
  /** The commit that was judged, where the branch may have moved on since. */
  commit?: string;
  base: string;
  title: string;
  body: string;
  /** Rewrites the body of a pull request that is open already. Its title stays, since a person may have chosen it. */
  update?: boolean;
  /** Open none, if there is none. */
  onlyIfOpen?: boolean;
  /** The body says not to merge. */
  isWithdrawn?: boolean;
}

/** A pull request in the repository of the code. */
export interface CodePull extends PullRequest {
  /** Words that quote nothing of the state, for where that is private and the code is public. */
  discreet: Pick<PullRequest, 'title' | 'body'>;
}

/** One that loopx cannot follow has no `number`, and its `url` is told only when it is opened or changed. */
export interface OpenedPull {
  number?: number;
  url?: string;
}

/**
 * What use cases may ask of the site that hosts the code. The forges' code builds on the use cases, so they reach it only
 * through this. Methods that return a list of strings return warnings.
 */
export interface Forge {
  name: ForgeName;
  /** Whether this clone's code is hosted there. */
  hostsCode: boolean;
  /** GitLab opens pull requests too, though nothing can be read from it. */
  opensPulls: boolean;
  /** Whether it says that the repository of the state is public. False where it cannot be asked. */
  isStatePublic(): Promise<boolean>;
  /** Asks the workflow to run, if the events of a write gave it something to show. */
  announce(tx: Draft): Promise<string[]>;
  /** Whether labelled issues become Goals only when a runner syncs, since the forge runs no sync itself. */
  leavesIssuesToRunners(): Promise<boolean>;
  /** Reads the Goals' pull requests into the state, and posts nothing. With `strict`, a linked PR must be readable. */
  readPulls(options?: { strict?: boolean }): Promise<string[]>;
  /** A whole sync where the forge is set up, and otherwise `readPulls`. */
  sync(): Promise<string[]>;
  /** Finds or opens the pull request of a branch of the code. */
  openPull(pull: CodePull): Promise<OpenedPull>;
  /** How a person opens one by hand, as a sentence. */
  howToOpenPull(branch: string): string;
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
