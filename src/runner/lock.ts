import { mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { EXIT, LoopxError, messageOf } from '../core/errors.ts';
import { storageError } from '../git/git.ts';
import type { Repo } from '../git/repo.ts';
import { isAlive } from '../system/lock.ts';

interface Holder {
  pid: number;
  host: string;
  goal_id: string;
  agent_id: string;
  work_tree?: string;
  since: string;
}

const HEARTBEAT_MS = 30_000;
/** A process id can be given out again after a restart, so a lock must also have been touched lately. */
const SILENCE_MS = 10 * HEARTBEAT_MS;

/** The locks of this process. One that bears our id and is not here is from an earlier run of the same container. */
const ours = new Set<string>();

function liveHolder(file: string): Holder | undefined {
  try {
    const holder: Holder = JSON.parse(readFileSync(file, 'utf8'));
    const fresh = Date.now() - statSync(file).mtimeMs < SILENCE_MS;
    const alive = holder.host !== hostname() || (holder.pid !== process.pid && isAlive(holder.pid));
    return ours.has(file) || (fresh && alive) ? holder : undefined;
  } catch {
    return undefined;
  }
}

/** Takes the lock, or gives its holder. */
function take(file: string, holder: Holder): Holder | undefined {
  mkdirSync(dirname(file), { recursive: true });
  for (;;) {
    try {
      writeFileSync(file, JSON.stringify(holder), { flag: 'wx' });
      return undefined;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
    const seen = statSync(file, { throwIfNoEntry: false });
    const other = liveHolder(file);
    if (other) return other;
    // An empty lock that is new is still being written.
    if (seen && (seen.size > 0 || Math.abs(Date.now() - seen.mtimeMs) > 1000)) rmSync(file, { force: true });
  }
}

function refusal(runner: Holder, what: string) {
  const { pid, host, agent_id, goal_id, work_tree, since } = runner;
  const message = `${what} has a runner already: process ${pid} on ${host} runs lane ${agent_id} of Goal ${goal_id} in ${work_tree}, since ${since}.`;
  const next = [
    'git worktree add --detach ../OTHER',
    `loopx start-goal --goal-id ${goal_id} --host-surface shell --new-peer --agent-id NAME`,
  ];
  return new LoopxError('runner_active', message, { exit: EXIT.refused, next, facts: { runner } });
}

/** Makes this the one runner of its work tree, and of its lane in this clone. Returns the release. */
export function lockRunner(repo: Repo, goal_id: string, agent_id: string): () => void {
  const since = new Date().toISOString();
  const holder = { pid: process.pid, host: hostname(), goal_id, agent_id, work_tree: repo.top, since };
  const held: string[] = [];
  const heartbeat = setInterval(() => {
    try {
      for (const file of held) utimesSync(file, new Date(), new Date());
    } catch {
      // The clone is gone, and the next git command says so.
    }
  }, HEARTBEAT_MS).unref();
  const release = () => {
    clearInterval(heartbeat);
    for (const file of held) if (ours.delete(file)) rmSync(file, { force: true });
  };
  try {
    for (const [what, file] of [
      [`Lane ${agent_id}`, join(repo.home, 'runners', `${goal_id}.${agent_id}`)],
      ['This work tree', join(repo.gitDir, 'loopx', 'runner')],
    ] as const) {
      const other = take(file, holder);
      if (other) throw refusal(other, what);
      held.push(file);
      ours.add(file);
    }
  } catch (error) {
    release();
    throw error instanceof LoopxError ? error : storageError(messageOf(error));
  }
  return release;
}
