/** Runs an agent's program for one turn, for `loopx run` and `turn loop` alike. */

import { join } from 'node:path';
import { presetOf, presetRunBy } from '../../agents/catalog.ts';
import { runAgentTurn } from '../../agents/turn/run.ts';
import type { AgentResult, AgentSpec, TurnRequest } from '../../agents/turn/types.ts';
import { invalid, LoopxError } from '../../core/errors.ts';
import type { TurnUsage } from '../../core/limits/usage.ts';
import { isKnown, usageIn } from '../../core/limits/usage.ts';
import type { Config } from '../../core/model.ts';
import { secretValuesIn } from '../../core/secrets.ts';
import { clip, listed, oneLine } from '../../core/text.ts';
import type { Repo } from '../../git/repo.ts';
import { ageOf } from '../../system/files.ts';
import { tailOf } from '../../system/log-file.ts';
import { setupOf } from '../../workspace/installs/setup.ts';
import type { LeftByAgent, TurnFiles } from './turn-files.ts';

export interface AgentLaunch extends Omit<TurnRequest, 'cwd' | 'stall'> {
  /** The work tree. */
  repo: Repo;
  cwd?: string;
  files: TurnFiles;
  stallMs?: number;
}

export interface AgentOutcome
  extends Omit<AgentResult, 'usage'>,
    Pick<LeftByAgent, 'result' | 'resultError' | 'warning'> {
  usage: TurnUsage;
}

export const DEFAULT_TURN_TIMEOUT = '1h';

/** How long an agent that has ended its turn may go on. A host gets that much silence, since it still reports its cost. */
export const GRACE_MS = { command: 3000, host: 20_000 };

/** Whether the program is a known host or speaks ACP, and is not a plain command. */
export const isHostProgram = (spec: AgentSpec) =>
  'run' in spec ? !!presetRunBy(spec.run) : 'argv' in spec ? !!presetRunBy(spec.argv) : true;

/** A turn that never started, or that the host turned away, used nothing unless it says so. */
export const usageToCharge = ({ usage, limit, unstarted }: AgentOutcome) =>
  unstarted || (limit && !isKnown(usage)) ? undefined : usage;

/** Whether a file that git does not ignore has been written lately. */
async function changedWithin({ git, top = '' }: Repo, ms: number): Promise<boolean> {
  const changed = await git.text(['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
  return changed.split('\0').some((path) => path && ageOf(join(top, path)) < ms);
}

/** What the agent wrote in its files outranks what was read from its output. */
export function withLeftFiles(ended: AgentResult, left: LeftByAgent): AgentOutcome {
  const { summary, usage: stated = {}, ...rest } = left;
  const retry_at = stated.retry_at ?? ended.limit?.retry_at;
  const isLimited = ended.limit || (stated.retry_at && !ended.ok);
  return {
    ...ended,
    ...rest,
    summary: clip(left.result?.summary?.trim() || summary || ended.summary?.trim() || '', 8000) || undefined,
    usage: {
      ...usageIn(ended.usage),
      ...usageIn(stated),
      killed: !!ended.stopped,
      failed: !ended.ok,
    },
    limit: isLimited ? { message: ended.limit?.message ?? 'The usage limit is reached.', retry_at } : undefined,
  };
}

export async function runAgentProgram(spec: AgentSpec, launch: AgentLaunch): Promise<AgentOutcome> {
  const { repo, files, stallMs, cwd = repo.top as string } = launch;
  files.reset(launch.prompt);
  const stall = stallMs ? { ms: stallMs, isBusy: () => changedWithin(repo, stallMs) } : undefined;
  const ended = await runAgentTurn(spec, { ...launch, cwd, stall, env: { ...launch.env, ...files.env } });
  return withLeftFiles(ended, files.read([...secretValuesIn(launch.env), ...(launch.secrets ?? [])]));
}

/** Why the agent's program failed, in its own words where it gave any. */
export function agentFailure({ how, error, unstarted, limit }: AgentOutcome, log: string): LoopxError {
  if (limit)
    return new LoopxError('usage_limit', `The agent has reached its usage limit: ${oneLine(limit.message, 300)}`);
  if (unstarted) return invalid('agent_not_started', `The agent command ${how}. Is it on PATH?`);
  const said = oneLine(error ?? tailOf(log, 3), 400);
  return new LoopxError('agent_failed', `The agent command ${how}${said ? `: ${said}` : '.'}`);
}

/** The summary for the turn's record, with the permission requests that were refused. */
export function recordedSummary({ summary, denied }: Pick<AgentOutcome, 'summary' | 'denied'>): string {
  const refusals = denied.length
    ? `\nIt was refused permission for: ${listed(denied.map((each) => oneLine(each, 200)))}`
    : '';
  return `${summary ?? 'The agent exited without a summary.'}${refusals}`;
}

/** The commands of the config that an agent must be able to run. */
export const configuredCommands = (config: Config) =>
  [...Object.values(config.checks ?? {}), setupOf(config)].flatMap((command) => command?.run ?? []);

/** The agents that the config names: the first, then those that stand in for it. */
export function configuredAgents({ agent }: Config): AgentSpec[] {
  if (agent?.with?.length) return agent.with.map((name) => ({ preset: presetOf(name).name }));
  return agent?.acp ? [{ acp: agent.acp }] : agent?.run ? [{ run: agent.run }] : [];
}
