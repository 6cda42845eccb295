import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { storageError } from './git.ts';

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

const ageOf = (file: string) => Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN);

function abandoned(file: string): boolean {
  try {
    const pid = Number(readFileSync(file, 'utf8'));
    return pid > 0 ? !isAlive(pid) || ageOf(file) > 120_000 : ageOf(file) > 1000;
  } catch {
    return false;
  }
}

/** Makes the processes of one clone queue instead of race. Safety never rests on it: that is the compare-and-swap's job. */
export async function withLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, String(process.pid), { flag: 'wx' });
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw storageError(messageOf(error));
      if (abandoned(file)) rmSync(file, { force: true });
      else await sleep(5 + Math.random() * 20);
    }
  }
  try {
    return await work();
  } finally {
    rmSync(file, { force: true });
  }
}

/** Git holds a ref's lock for milliseconds. One that lasts for seconds was left by a killed process, and blocks every retry. */
const STALE_REF_LOCK_MS = 5000;

/** Waits out the lock that git's message names, and removes it if it stays. Returns whether a retry is worth it. */
export async function clearRefLock(stderr: string): Promise<boolean> {
  const file = /Unable to create '(.*refs\/(?:heads\/)?loopx\/[\w/-]+\.lock)': File exists/.exec(stderr)?.[1];
  if (!file) return false;
  for (let waited = 0; ageOf(file) < STALE_REF_LOCK_MS && waited < 2 * STALE_REF_LOCK_MS; waited += 50) await sleep(50);
  if (Math.abs(ageOf(file)) >= STALE_REF_LOCK_MS) rmSync(file, { force: true });
  return true;
}
