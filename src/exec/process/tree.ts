import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, type ProcessRow } from './list.ts';

/** Between the request to end and the kill, so that git can drop its locks and an agent can save its session. */
export const GRACE_MS = 2000;
/** A process that waits for a dead disk survives a kill, and must not hold us up for ever. */
const KILL_WAIT_MS = 1000;

/** What tells the processes of one command from all others. */
export interface Tree {
  /** The process that we started, which leads a session and a process group of its own. */
  root: number;
  /** The variable that its descendants inherit, as NAME=VALUE. */
  mark: string;
  /** What `startOf` said of the root. */
  since: number;
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Ends a process that was started detached, with its process group. */
export function killTree(pid: number, signal: NodeJS.Signals = 'SIGKILL') {
  if (process.platform !== 'win32') send(-pid, signal);
  else execFile('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true }, () => undefined);
}

/** The processes that carry the mark or are `known` to be ours, and those that descend from any of them. */
export function membersOf(rows: ProcessRow[], known: number[]): number[] {
  const ours = new Set([...known, ...rows.filter((row) => row.marked).map((row) => row.pid)]);
  for (const pid of ours) for (const row of rows) if (row.parent === pid || row.leader === pid) ours.add(row.pid);
  return rows.map((row) => row.pid).filter((pid) => ours.has(pid));
}

/** Asks every process of a command to end, kills those that have not after the grace, and waits until they are gone. */
export async function endTree({ root, mark, since }: Tree): Promise<void> {
  // A sandbox may forbid the listing. The root's process group can be ended all the same.
  const find = (known: number[]) =>
    listProcesses(mark, since).then(
      (rows) => membersOf(rows, [root, ...known]),
      () => (send(-root, 0) ? [-root] : []),
    );
  let left = await find([]);
  for (const pid of left) send(pid, 'SIGTERM');
  const killAt = performance.now() + GRACE_MS;
  let killedAt = Number.POSITIVE_INFINITY;
  for (let pause = 5; left.length && performance.now() < killedAt + KILL_WAIT_MS; pause = Math.min(2 * pause, 200)) {
    if (performance.now() >= killAt) {
      for (const pid of left) send(pid, 'SIGKILL');
      killedAt = Math.min(killedAt, performance.now());
    }
    await sleep(pause);
    left = await find(left);
  }
  killTree(root);
}
