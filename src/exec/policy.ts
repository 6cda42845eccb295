import type { Allowances } from '../core/sandbox.ts';
import type { GitSetting } from '../git/settings.ts';
import type { Env } from '../system/env.ts';
import type { Away } from './away.ts';
import type { CheckQueue } from './check-queue.ts';
import type { CommandExit, PreparedCommand } from './command.ts';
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

/** A variable's name, or a pattern for several. */
export type NamePattern = string | RegExp;

/** How the user has set a host up. */
export interface HostSetting {
  env: Env;
  /** The model that was asked for, or the words of a command that may name one. */
  model?: string;
  /** Reads a file by its usual path from the home folder. No agent can have written it. */
  textOf(path: string): string | undefined;
}

/** What an agent's host needs inside the sandbox. Paths are from the home folder. */
export interface HostNeeds {
  /** Names the folder of its sessions. */
  name: string;
  /** Where it finds its model and signs in. Addresses in its variables and settings are added. */
  modelHosts(env: Env, textOf: HostSetting['textOf']): string[];
  /** Hosts that it tries and can do without, such as those for statistics. They are refused without a word. */
  unneededHosts?: string[];
  /** Matches the names of its own variables. It gets those also where they are secret. */
  variables: RegExp;
  /** The other secret variables that it needs to reach its model. */
  keys?(setting: HostSetting): NamePattern[];
  /** It gets a copy of each file, and may read each folder. The last part of a path may start with `*`. */
  settings: string[];
  /** By the path of a JSON file among those: the fields that its copy does without. */
  leftOut?: Record<string, string[]>;
  /** JSON files with its saved login. The tokens that it renews there are kept. */
  logins: string[];
  /** On macOS its login is in the keychain. */
  usesKeychain?: boolean;
  /** Files, and folders that end in a slash, that last from launch to launch. They are not the user's own. */
  sessions: string[];
  /** Each path that a variable can move, with that variable and what follows its value. */
  moved?: [path: string, variable: string, below?: string][];
}

/** What a launcher needs of the sandbox. */
export interface Confinement {
  /** The tokens in the logins that it has lent to hosts. */
  readonly secrets: Set<string>;
  confines(purpose: Purpose): boolean;
  run(command: PreparedCommand & Purpose, policy: LaunchPolicy): Promise<CommandExit>;
}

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
  /** Where checks wait for each other. Only a runner, which runs several at once, has one. */
  checkQueue?: CheckQueue;
  /** Without one, nothing is confined. */
  sandbox?: Confinement;
  /** How the config widens it. */
  allowances?: Partial<Allowances>;
  /** The tree in which its commands run, where that is not the user's checkout. */
  away?: Away;
  /** An agent works in that tree, so its commands use the agents' package caches, and not those of the checks. */
  isAgentsTree?: boolean;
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
  /** Programs and scripts that it may read, each with the package that it is part of. */
  programs?: string[];
  /** The agent hosts that it may start. */
  hosts?: HostNeeds[];
  /** What `HostSetting.model` is for them. */
  model?: string;
  /** Secret variables that an agent gets besides those of its hosts. None that reaches a forge passes this way. */
  keys?: NamePattern[];
  /** An agent reaches its model only through those hosts. Any other agent has the machine's network. */
  isModelKnown?: boolean;
  /** It starts a sandbox that cannot run inside ours, and is left to that one. */
  hasOwnSandbox?: boolean;
}
