import { join } from 'node:path';
import type { Config } from '../core/model.ts';
import type { Launcher } from '../exec/launcher.ts';
import type { Repo } from '../git/repo.ts';
import { replaceFile } from '../system/files.ts';

/** A work tree, the user's or one of ours, with all that it takes to run the project's commands there. */
export interface Checkout {
  repo: Repo;
  config: Config;
  launcher: Launcher;
  /** Ends those commands early. */
  signal?: AbortSignal;
  /** Makes an empty log, and gives its path. */
  newLog(title: string): string;
}

export const logName = (title: string) => `${encodeURIComponent(title)}.log`;

export const logsIn =
  (folder: string): Checkout['newLog'] =>
  (title) => {
    const log = join(folder, logName(title));
    replaceFile(log, '');
    return log;
  };
