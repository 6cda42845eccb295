import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { invalid, LoopxError, messageOf } from '../core/errors.ts';
import type { Turn } from '../core/model.ts';
import { redacted } from '../core/secrets.ts';
import { clip, oneLine } from '../core/text.ts';
import { durationMs } from '../core/time.ts';
import { runCommand } from '../system/process.ts';
import { readUserFile } from '../system/user-file.ts';
import type { AgentFunction, AgentTurn, RunnerAgent } from './options.ts';
import type { Runner } from './runner.ts';

const SUMMARY = 'summary.md';
const LOGS_KEPT = 100;

async function hostsAgent(run: Runner): Promise<RunnerAgent | undefined> {
  const { session, goalId, agentId } = run;
  const surface =
    session.identity.declared.host_surface ??
    (await session.peek((tx) => tx.state.goals.get(goalId)?.agents.get(agentId)?.host_surface));
  return surface ? (await import('./agent/host-agent.ts')).hostAgent(session, surface) : undefined;
}

export async function agentFor(run: Runner): Promise<RunnerAgent> {
  run.command ??=
    run.options.agent ?? (run.config.agent?.run ? { run: run.config.agent.run } : undefined) ?? (await hostsAgent(run));
  if (run.command) return run.command;
  throw invalid(
    'no_agent_command',
    'There is no agent to run. Give its command after --, or add "agent: { run: COMMAND }" to .loopx/config.yaml.',
    `loopx turn loop --agent-id ${run.agentId} -- COMMAND`,
  );
}

export const logOf = (run: Runner, turn: Turn) => join(run.session.local.folder, 'logs', `${turn.id}.log`);

/** Opens the turn's log, and drops the oldest ones. */
export function openLog(run: Runner, turn: Turn): string {
  const log = existsSync(logOf(run, turn)) ? logOf(run, turn) : run.session.local.writeText(`logs/${turn.id}.log`, '');
  const logs = readdirSync(join(log, '..'))
    .filter((name) => name.startsWith('turn-'))
    .map((name) => join(log, '..', name))
    .map((file) => ({ file, at: statSync(file).mtimeMs }));
  for (const { file } of logs.sort((a, b) => b.at - a.at).slice(LOGS_KEPT)) rmSync(file, { force: true });
  return log;
}

/** What the agent and the steps around it are told. With these, their own `loopx` commands act as the agent. */
export const turnEnv = (run: Runner, turn: Turn) => ({
  LOOPX_GOAL_ID: run.goalId,
  LOOPX_AGENT_ID: run.agentId,
  LOOPX_TURN_ID: turn.id,
  LOOPX_TURN_KIND: turn.kind,
  LOOPX_TODO_ID: turn.todo ?? '',
});

async function call(agent: AgentFunction, turn: AgentTurn, timeoutMs: number) {
  const timeout = AbortSignal.timeout(Math.min(timeoutMs, 2 ** 31 - 1));
  const { ok, summary, stop } = await agent({ ...turn, signal: AbortSignal.any([turn.signal, timeout]) }).catch(
    (error) => ({ ok: false, summary: messageOf(error), stop: false }),
  );
  if (stop) throw new LoopxError('interrupted', 'A person stopped the agent.');
  if (timeout.aborted) throw new LoopxError('agent_failed', `The agent timed out after ${timeoutMs / 1000}s.`);
  if (!ok) throw new LoopxError('agent_failed', `The agent failed${summary ? `: ${oneLine(summary)}` : '.'}`);
  return summary;
}

/** Hands the packet over and waits for the agent. Returns its summary, if it left one, and throws unless it ended well. */
export async function runAgent(run: Runner, agent: RunnerAgent, turn: Turn, text: string, signal: AbortSignal) {
  const { local, repo, options } = run.session;
  const ending = run.config.publish
    ? 'The runner does the git steps and ends this turn for you: edit the files, write your summary to'
    : 'If you cannot run loopx, the runner ends this turn for you: write your summary to';
  const packet = turn.todo ? `${text}\n${ending} .loopx/local/${SUMMARY} and exit.\n` : `${text}\n`;
  const files = {
    LOOPX_PACKET_FILE: local.writeText('packet.txt', packet),
    LOOPX_SUMMARY_FILE: local.writeText(SUMMARY, ''),
  };
  const env = { ...turnEnv(run, turn), ...files };
  const timeoutMs = durationMs(run.options.timeout ?? run.config.agent?.timeout ?? '1h');
  let summary: string | undefined;
  if (typeof agent === 'function') summary = await call(agent, { packet, env, signal }, timeoutMs);
  else {
    const asArgument = 'argv' in agent && agent.packet === 'argument';
    const { ok, how, unstarted } = await runCommand({
      run: 'argv' in agent ? agent.argv.concat(asArgument ? packet : []) : agent.run,
      cwd: 'argv' in agent ? options.cwd : (repo.top as string),
      env: { ...options.env, ...env },
      input: asArgument ? undefined : packet,
      log: logOf(run, turn),
      timeoutMs,
      signal,
    });
    if (unstarted)
      throw invalid('agent_not_started', `The agent command ${how}. Is it on PATH?`, 'loopx turn loop --help');
    if (!ok) throw new LoopxError('agent_failed', `The agent command ${how}.`);
  }
  signal.throwIfAborted();
  const written = existsSync(files.LOOPX_SUMMARY_FILE) && readUserFile(files.LOOPX_SUMMARY_FILE, SUMMARY).trim();
  return clip(redacted(written || summary?.trim() || ''), 8000) || undefined;
}
