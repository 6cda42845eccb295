import type { GitSetting } from '../git/settings.ts';
import type { Env } from '../system/env.ts';
import type { Role } from './roles.ts';

/** The files and folders that a confined command may use besides its `cwd`. Paths are absolute. */
export interface Reach {
  /** It may read these. One that lies in a writable folder is read-only there. */
  read?: string[];
  /** It may read and write these. They must exist. */
  write?: string[];
}

export const joinReach = (...all: (Reach | undefined)[]): Required<Reach> => ({
  read: all.flatMap((reach) => reach?.read ?? []),
  write: all.flatMap((reach) => reach?.write ?? []),
});

/** All that a launcher goes by. With a launch's role, it decides what the command gets. */
export interface LaunchPolicy {
  /** The user's environment. Its secret values are masked in every log, also where they are withheld. */
  env: Env;
  /** Further secret values, such as those of `copy` files. A run learns more of them as it goes on. */
  secrets?: Iterable<string>;
  /**
   * Each role does without what `ROLES` says. When this is unset, every role gets the whole environment.
   * `modelKeys` are the variables that hold a model's key, since a name may not show that.
   */
  withhold?: { modelKeys: string[] };
  /** The sandbox of the agent that called loopx: a command that runs the rest of its arguments in it. */
  callersSandbox?: string[];
  /** What every command of this launcher may use. */
  reach?: Reach;
}

/** What a command is started as, and what it is given besides the environment of its role. */
export interface Purpose {
  role: Role;
  /** Variables that the config names for it. They are never withheld. */
  keep?: string[];
  /** Variables that count only where the user's environment lacks them. */
  defaults?: Env;
  /** Variables that replace the user's. */
  variables?: Env;
  /** Those that could reach a remote are withheld like the user's own. */
  gitSettings?: GitSetting[];
  /** A folder that is searched for programs before those of PATH. */
  firstOnPath?: string;
  /** What this one command may use. */
  reach?: Reach;
  /** It runs on a commit that no agent has touched, so it may reach any host. Those that it uses stay allowed. */
  onStartingCommit?: boolean;
}
