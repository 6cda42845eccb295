import { join } from 'node:path';
import { EXIT, LoopxError } from '../../core/errors.ts';
import type { Repo } from '../../git/repo.ts';
import { tryLock } from '../../system/lock.ts';

interface Holder {
  pid: number;
  host?: string;
  goal_id: string;
  agent_id: string;
  work_tree?: string;
  since: string;
}

function runnerActive(runner: Partial<Holder>, what: string) {
  const { pid, host, agent_id, goal_id, work_tree, since } = runner;
  const message = `${what} has a runner already: process ${pid} on ${host} runs agent "${agent_id}" of Goal "${goal_id}" in ${work_tree}, since ${since}.`;
  const next = [
    'git worktree add --detach ../OTHER',
    `loopx start-goal --goal-id ${goal_id} --host-surface shell --new-peer --agent-id NAME`,
  ];
  return new LoopxError('runner_active', message, { exit: EXIT.refused, next, facts: { runner } });
}

/** Makes this the one runner of its work tree, and of its agent in this clone. Returns the release. */
export function lockRunner(repo: Repo, goal_id: string, agent_id: string): () => void {
  const holder: Holder = { pid: process.pid, goal_id, agent_id, work_tree: repo.top, since: new Date().toISOString() };
  const ofAgent = tryLock(join(repo.home, 'locks', `agent.${goal_id}.${agent_id}`), holder);
  if ('holder' in ofAgent) throw runnerActive(ofAgent.holder, `Agent "${agent_id}"`);
  const ofWorkTree = tryLock(join(repo.gitDir, 'loopx', 'locks', 'work-tree'), holder);
  if ('holder' in ofWorkTree) {
    ofAgent.release();
    throw runnerActive(ofWorkTree.holder, 'This work tree');
  }
  return () => {
    ofWorkTree.release();
    ofAgent.release();
  };
}
