import type { Env } from '../../system/env.ts';
import type { Network } from './network.ts';
import type { PrivateHome } from './private-home.ts';
import type { Link, Mount, Wanted } from './view.ts';

/** All that a system needs to know in order to confine one command. */
export interface Cell {
  /** A folder for this launch alone, which holds `home`. */
  folder: string;
  home: PrivateHome;
  cwd: string;
  mounts: Mount[];
  links: Link[];
  /** The Unix sockets of this machine that it may use. They are among the mounts. */
  sockets: string[];
  /** Unset where the command has the machine's own network. */
  network?: Network;
}

export interface Confined {
  /** A command that runs the rest of its arguments in the sandbox. */
  under: string[];
  variables: Env;
  /** A file that appears once the sandbox stands. Without it, a failure is not the command's own. */
  startedFile: string;
}

/** Why the sandbox cannot start here, and the commands that would mend that. */
export interface Problem {
  cause: string;
  cure: string[];
}

/** How one operating system confines a command. */
export interface Platform {
  /** What it shows or hides for every command. */
  system: Wanted[];
  /** Where a command finds its private home, which is in `folder` on this machine. */
  homePath(folder: string, usersHome: string): string;
  /** What is plainly missing, before anything is tried. */
  problem(): Problem | undefined;
  /** What would mend a sandbox that was tried, and failed. */
  cure(): string[];
  confine(cell: Cell): Promise<Confined>;
}
