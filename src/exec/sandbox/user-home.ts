/** Where the user keeps things. Inside, everything is at its usual place in the home folder. */

import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Env } from '../../system/env.ts';
import { textOf } from '../../system/files.ts';

/** Each path of the home folder that a variable can move, with the variable and what follows its value. */
const MOVABLE: [path: string, variable: string, below?: string][] = [
  ['.config', 'XDG_CONFIG_HOME'],
  ['.cache', 'XDG_CACHE_HOME'],
  ['.local/share', 'XDG_DATA_HOME'],
  ['.local/state', 'XDG_STATE_HOME'],
  ['.cargo', 'CARGO_HOME'],
  ['.npmrc', 'NPM_CONFIG_USERCONFIG'],
  ['.npmrc', 'npm_config_userconfig'],
  ['.config/pip/pip.conf', 'PIP_CONFIG_FILE'],
];

export const homeOf = (env: Env) => resolve(env.HOME || homedir());

export class UserHome {
  readonly folder: string;
  private readonly movable: typeof MOVABLE;

  constructor(
    private readonly env: Env,
    more: typeof MOVABLE = [],
  ) {
    this.folder = homeOf(env);
    this.movable = [...MOVABLE, ...more];
  }

  /** Where the user has what usually lies at this path of the home folder. */
  pathOf(usual: string): string {
    const moved = this.movable.findLast(([path, name]) => this.env[name] && `${usual}/`.startsWith(`${path}/`));
    if (!moved) return join(this.folder, usual);
    const [path, name, below = ''] = moved;
    return join(this.env[name] as string, below, usual.slice(path.length));
  }

  textOf(usual: string): string | undefined {
    return textOf(this.pathOf(usual));
  }

  /** The variables that move things, which must be unset inside. */
  get movingVariables(): string[] {
    return this.movable.map(([, name]) => name);
  }
}
