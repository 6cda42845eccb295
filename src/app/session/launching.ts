/** What a session needs to start the project's commands. */

import { Launcher } from '../../exec/launcher.ts';
import type { LaunchPolicy } from '../../exec/policy.ts';
import { type Checkout, logName } from '../../workspace/checkout.ts';
import { secretsInFiles } from '../../workspace/secret-files.ts';
import type { Caller } from './caller.ts';

/** @internal What differs away from the user's own work tree. */
export interface Launching {
  /** Without one, commands get the caller's whole environment. */
  policy?: LaunchPolicy;
  /** Without one, logs go to `.loopx/local/logs/`. */
  newLog?: Checkout['newLog'];
  /** Where notifiers run. They have the user's keys, so never among an agent's files. */
  notifierFolder?: string;
  /** Takes the paths of this machine out of what those commands print. */
  hidePaths?: (text: string) => string;
}

/** @internal */
export function launcherFor({ options: { env, sandbox }, repo, config }: Caller, { policy }: Launching) {
  const secrets = policy || !repo.top ? [] : secretsInFiles(repo.top, config.copy ?? []);
  return new Launcher({ env, callersSandbox: sandbox, secrets, ...policy });
}

/** @internal */
export function checkoutFor(caller: Caller, launching: Launching): Checkout {
  const { repo, config, local, options } = caller;
  const { newLog = (title) => local.writeText(`logs/${logName(title)}`, '') } = launching;
  return { repo, config, launcher: launcherFor(caller, launching), signal: options.signal, newLog };
}
