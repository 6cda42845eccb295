/** Hands the packet to the agent and waits for it. A program is run by the same code as under `loopx run`. */

import { setTimeout as delay } from 'node:timers/promises';
import { isLimitError } from '../../agents/turn/limit.ts';
import { resetTimeIn } from '../../agents/turn/reset-time.ts';
import type { AgentResult, AgentSpec } from '../../agents/turn/types.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import type { Turn } from '../../core/model.ts';
import { secretValuesIn } from '../../core/secrets.ts';
import { clip, oneLine } from '../../core/text.ts';
import { durationMs } from '../../core/time.ts';
import { maskerFor } from '../../exec/output/mask.ts';
import { type AwakeTimer, awakeTimer } from '../../system/timer.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import {
  agentFailure,
  configuredCommands,
  DEFAULT_TURN_TIMEOUT,
  GRACE_MS,
  isHostProgram,
  recordedSummary,
  runAgentProgram,
  usageToCharge,
  withLeftFiles,
} from '../agent/run-agent.ts';
import { presetNameOf } from './choose-agent.ts';
import { clearGitLocks } from './git-locks.ts';
import type { AgentFunction, RunnerAgent } from './options.ts';
import type { AgentReport, Runner } from './runner.ts';

/** How often this clone's copy of the state is read, to see whether the agent has ended its turn. */
const LOOK_MS = 1000;

interface Call {
  turn: Turn;
  packet: string;
  signal: AbortSignal;
  timeoutMs: number;
  onProgress(): void;
}

const isHost = (agent: RunnerAgent) => typeof agent === 'function' || isHostProgram(agent);

async function callFunction(run: Runner, agent: AgentFunction, { turn, packet, signal, timeoutMs }: Call) {
  run.files.reset(packet);
  const timeout = AbortSignal.timeout(Math.min(timeoutMs, 2 ** 31 - 1));
  const env = { ...run.envOf(turn), ...run.files.env };
  const said = await agent({ packet, env, signal: AbortSignal.any([signal, timeout]) }).catch((error) => ({
    ok: false,
    summary: messageOf(error),
    stop: false,
  }));
  if (said.stop && !signal.aborted) throw new LoopxError('interrupted', 'A person stopped the agent.');
  const error = said.ok ? undefined : (said.summary ?? '');
  const reset = error && resetTimeIn(error, run.now(), run.session.options.env.TZ);
  const ended: AgentResult = {
    ok: said.ok && !timeout.aborted,
    how: timeout.aborted ? `timed out after ${timeoutMs / 1000}s` : 'failed',
    stopped: timeout.aborted ? 'timeout' : undefined,
    summary: said.ok ? said.summary : undefined,
    error,
    limit:
      error && isLimitError(error)
        ? { message: oneLine(error), retry_at: reset ? new Date(reset).toISOString() : undefined }
        : undefined,
    usage: {},
    denied: [],
  };
  return withLeftFiles(ended, run.files.read(secretValuesIn(run.session.options.env)));
}

async function callProgram(run: Runner, agent: AgentSpec, { turn, packet, ...call }: Call) {
  const { config, session } = run;
  const { repo, options } = session;
  const { stall, done_when } = await session.peek((tx) => session.goal(tx).goal);
  const hasToPush = done_when !== 'validated' && !config.publish;
  const [command, ...args] = run.options.loopx ?? [];
  return runAgentProgram(agent, {
    ...call,
    prompt: packet,
    repo,
    // The words after -- may hold paths from the folder in which they were typed.
    cwd: 'argv' in agent && !isHost(agent) ? options.cwd : repo.top,
    files: run.files,
    env: session.launcher.environment({ role: 'agent', variables: run.envOf(turn) }),
    log: run.logOf(turn),
    stallMs: stall ? durationMs(stall) : undefined,
    checks: configuredCommands(config),
    allow: [...(config.agent?.allow ?? []), ...(hasToPush ? ['git push'] : [])],
    writableFolders: [],
    mcpServer: command ? { command, args: [...args, 'mcp'], env: run.envOf(turn) } : undefined,
    maxCostUsd: turn.reserved_usd,
  });
}

/** Gives a signal that aborts once the agent has ended its turn and overstayed. */
function watchForOverstay(run: Runner, agent: RunnerAgent, turn: Turn) {
  const [overstayed, exited] = [new AbortController(), new AbortController()];
  let grace: AwakeTimer | undefined;
  const looking = (async () => {
    while (!grace && (await delay(LOOK_MS, true, { signal: exited.signal }).catch(() => false)))
      if (!(await run.isOpen(turn).catch(() => true)))
        grace = awakeTimer(GRACE_MS[isHost(agent) ? 'host' : 'command'], () => overstayed.abort());
  })();
  return {
    signal: overstayed.signal,
    onProgress: () => void (isHost(agent) && grace?.restart()),
    async stop() {
      exited.abort();
      await looking;
      grace?.cancel();
    },
  };
}

function reportOf(run: Runner, agent: RunnerAgent, outcome: AgentOutcome, log: string): AgentReport {
  const { ok, limit, result, resultError, stopped, reachedMaxCost } = outcome;
  const { code, message } = agentFailure(outcome, log);
  const mask = maskerFor(run.session.options.env);
  const hasSummary = outcome.summary || outcome.denied.length > 0;
  return {
    preset: presetNameOf(agent),
    summary: hasSummary ? clip(mask(recordedSummary(outcome)), 8000) : undefined,
    usage: usageToCharge(outcome),
    limit,
    result: reachedMaxCost ? { ...result, done: false } : result,
    resultError: resultError?.message,
    failure: (ok && !limit) || reachedMaxCost ? undefined : { code, message: mask(message) },
    isStalled: stopped === 'stall',
  };
}

export async function callAgent(run: Runner, agent: RunnerAgent, turn: Turn, packet: string, signal: AbortSignal) {
  const startedAtMs = Date.now();
  const overstay = watchForOverstay(run, agent, turn);
  const call: Call = {
    turn,
    packet,
    signal: AbortSignal.any([signal, overstay.signal]),
    timeoutMs: durationMs(run.options.timeout ?? run.config.agent?.timeout ?? DEFAULT_TURN_TIMEOUT),
    onProgress: overstay.onProgress,
  };
  const running = typeof agent === 'function' ? callFunction(run, agent, call) : callProgram(run, agent, call);
  const outcome = await running.finally(async () => {
    await overstay.stop();
    run.requireClone();
  });
  if (outcome.warning) run.notice(outcome.warning);
  if (typeof agent !== 'function') await clearGitLocks(run.session.repo, startedAtMs);
  return reportOf(run, agent, outcome, run.logOf(turn));
}
