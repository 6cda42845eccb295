import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Turn } from '../../core/model.ts';
import { digest } from '../../system/digest.ts';
import type { Env } from '../../system/env.ts';
import { isAlive } from '../../system/lock.ts';

export type RunProcess = NonNullable<Turn['process']>;

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

/** Process ids can be compared only on one host and, on Linux, within one boot and one container. */
function machineDigest(): string {
  const container = existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '';
  return digest([hostname(), container, existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8') : ''].join('\n'));
}

/** LOOPX_MACHINE names a place in which only one run is live at a time, such as a slot of the agent workflow. */
export const thisProcess = (env: Env): RunProcess => ({
  machine: env.LOOPX_MACHINE || machineDigest(),
  pid: process.pid,
});

/** Whether the `loopx run` that holds a turn is known to be gone. For a run on another machine that is never known. */
export const hasDied = (own: RunProcess, { machine, pid }: RunProcess) => machine === own.machine && !isAlive(pid);
