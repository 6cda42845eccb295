import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { digest } from '../../system/digest.ts';
import { isAlive } from '../../system/lock.ts';

/** Process ids can be compared only on one host and, on Linux, within one container. */
function machineDigest(): string {
  const container = existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '';
  const installation = existsSync('/etc/machine-id') ? readFileSync('/etc/machine-id', 'utf8') : '';
  return digest([hostname(), container, installation].join('\n'));
}

export const THIS_PROCESS = { machine: machineDigest(), pid: process.pid };

/** Whether the `loopx run` that holds a turn is known to be gone. Of one on another machine, only its lease tells. */
export const hasDied = ({ machine, pid }: typeof THIS_PROCESS) => machine === THIS_PROCESS.machine && !isAlive(pid);
