import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { textOf } from '../../system/files.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  /** The first process of its session or, where only `ps` can be asked, of its process group. */
  leader: number;
  /** Its environment holds the mark that was asked for. */
  marked: boolean;
}

/** Lists every process with its environment after its command line. */
export const PS_ARGUMENTS = [
  '-A',
  '-ww',
  process.platform === 'darwin' ? '-E' : '-e',
  '-o',
  'pid=,ppid=,pgid=,stat=,command=',
];

const KERNEL_THREAD = 0x200000;
const MOST_PASSES = 5;

/** Nothing if the process is gone, or is not ours to read. */
const readProc = (pid: number, name: string) => textOf(`/proc/${pid}/${name}`);

function statOf(pid: number) {
  const stat = readProc(pid, 'stat');
  // The fields follow the program's name, which is in brackets and may hold anything.
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields) return undefined;
  const live = fields[0] !== 'Z' && !(Number(fields[6]) & KERNEL_THREAD);
  return { live, parent: Number(fields[1]), leader: Number(fields[3]), start: Number(fields[19]) };
}

/** When a process started, in Linux's clock ticks, or 0 where that is unknown. */
export const startOf = (pid: number) => statOf(pid)?.start ?? 0;

/**
 * The processes on Linux that started at `since` or later. A daemon may fork and exit between the listing and the look
 * at it, and has an empty environment while it changes programs, so the list is read until it shows nothing new.
 */
async function listFromProc(mark: string, since: number): Promise<ProcessRow[]> {
  const rows = new Map<number, ProcessRow>();
  const settled = new Set<number>();
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const pids = readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid && !settled.has(pid));
    if (pids.length === 0) break;
    for (const pid of pids) {
      const stat = statOf(pid);
      const recent = stat?.live && stat.start >= since;
      const environment = recent ? readProc(pid, 'environ') : undefined;
      const marked = `\0${environment}`.includes(`\0${mark}\0`);
      if (recent) rows.set(pid, { pid, parent: stat.parent, leader: stat.leader, marked });
      if (environment !== '') settled.add(pid);
    }
    if (pids.some((pid) => !settled.has(pid))) await sleep(2 ** pass);
  }
  return [...rows.values()];
}

/** Reads what `ps` printed for `PS_ARGUMENTS`. */
export const rowsInPs = (listing: string, mark: string): ProcessRow[] =>
  listing.split('\n').flatMap((line) => {
    const [, pid, parent, leader] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? [];
    const marked = `${line} `.includes(` ${mark} `);
    return pid ? { pid: Number(pid), parent: Number(parent), leader: Number(leader), marked } : [];
  });

/** Live processes, among them all that started at `since` or later. `mark` is a variable as NAME=VALUE. */
export async function listProcesses(mark: string, since: number): Promise<ProcessRow[]> {
  if (process.platform === 'linux') return listFromProc(mark, since);
  const { stdout } = await promisify(execFile)('/bin/ps', PS_ARGUMENTS, { maxBuffer: 64 * 2 ** 20, timeout: 10_000 });
  return rowsInPs(stdout, mark);
}
