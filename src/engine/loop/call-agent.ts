/** Hands the packet to the agent and waits for it. A program is run by the same code as under `loopx run`. */

import { setTimeout as delay } from 'node:timers/promises';
import type { TurnAgent } from '../../agents/turn/run.ts';
import { LoopxError } from '../../core/errors.ts';
import type { Turn } from '../../core/model.ts';
import { clip } from '../../core/text.ts';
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
} from '../agent/run-agent.ts';
import { presetNameOf } from './choose-agent.ts';
import { clearGitLocks } from './git-locks.ts';
import type { RunnerAgent } from './options.ts';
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

/** A function of the library's user is a driver that gets less. */
const asTurnAgent = (agent: RunnerAgent): TurnAgent =>
  typeof agent === 'function'
    ? {
        driver: ({ prompt, purpose, signal }) =>
          agent({ packet: prompt, env: purpose?.variables as Record<string, string>, signal }),
      }
    : agent;

async function callProgram(run: Runner, agent: TurnAgent, { turn, packet, ...call }: Call) {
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
    launcher: session.launcher,
    purpose: { variables: run.envOf(turn) },
    hasCalledLoopx: async () => !(await run.isOpen(turn)),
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
  const turnAgent = asTurnAgent(agent);
  const overstay = watchForOverstay(run, agent, turn);
  const call: Call = {
    turn,
    packet,
    signal: AbortSignal.any([signal, overstay.signal]),
    timeoutMs: durationMs(run.options.timeout ?? run.config.agent?.timeout ?? DEFAULT_TURN_TIMEOUT),
    onProgress: overstay.onProgress,
  };
  const running = callProgram(run, turnAgent, call);
  const outcome = await running.finally(async () => {
    await overstay.stop();
    run.requireClone();
  });
  if (outcome.stoppedByPerson) throw new LoopxError('interrupted', 'A person stopped the agent.');
  if (outcome.warning) run.notice(outcome.warning);
  if (!('driver' in turnAgent)) await clearGitLocks(run.session.repo, startedAtMs);
  return reportOf(run, agent, outcome, run.logOf(turn));
}
