/** Runs any agent for one turn, for `loopx run` and `turn loop` alike. */

import { presetOf, presetRunBy } from '../../agents/catalog.ts';
import { limitAtEndOf } from '../../agents/turn/result.ts';
import { runAgentTurn, type TurnAgent } from '../../agents/turn/run.ts';
import type { AgentResult, TurnRequest } from '../../agents/turn/types.ts';
import { invalid, LoopxError } from '../../core/errors.ts';
import type { TurnUsage } from '../../core/limits/usage.ts';
import { isKnown } from '../../core/limits/usage.ts';
import type { Config } from '../../core/model.ts';
import { clip, lastWords, listed, oneLine } from '../../core/text.ts';
import { durationMs } from '../../core/time.ts';
import type { Repo } from '../../git/repo.ts';
import { tailOf } from '../../system/log-file.ts';
import { preparationsOf } from '../../workspace/installs/setup.ts';
import { withStatedUsage } from './stated-usage.ts';
import { changedWithin, treeState } from './tree-state.ts';
import type { LeftByAgent, TurnFiles } from './turn-files.ts';

export interface AgentLaunch extends Omit<TurnRequest, 'cwd' | 'stall'> {
  /** The work tree. */
  repo: Repo;
  cwd?: string;
  files: TurnFiles;
  stallMs?: number;
  /** Whether the agent has changed the state or ended its turn with a call of loopx. */
  hasCalledLoopx(): boolean | Promise<boolean>;
}

export interface AgentOutcome
  extends Omit<AgentResult, 'usage' | 'endsOnLimit'>,
    Pick<LeftByAgent, 'result' | 'resultError' | 'warning'> {
  usage: TurnUsage;
  /** The agent that ran, which for a review may be another than that of the turn. */
  by?: TurnAgent;
  /** What the agent said last. `summary` is that too, unless it left one in its files. */
  lastMessage?: string;
}

export const DEFAULT_TURN_TIMEOUT = '1h';
const DEFAULT_STALL = '10m';

/** For how long an agent may be silent. `stall` is what the user has set. */
export const stallMsOf = (spec: TurnAgent, stall: string | undefined) =>
  !stall && 'preset' in spec && presetOf(spec.preset).printsOnlyAtEnd ? undefined : durationMs(stall ?? DEFAULT_STALL);

/** How long an agent that has ended its turn may go on. A host gets that much silence, since it still reports its cost. */
export const GRACE_MS = { command: 3000, host: 20_000 };

/** Whether the program is a known host or speaks ACP, and is not a plain command. */
export const isHostProgram = (spec: TurnAgent) =>
  'run' in spec ? !!presetRunBy(spec.run) : 'argv' in spec ? !!presetRunBy(spec.argv) : true;

/** A turn that never started, or that the host turned away, used nothing unless it says so. */
export const usageToCharge = ({ usage, limit, unstarted, unknownModel }: AgentOutcome) =>
  unstarted || (limit && !isKnown(usage)) || (unknownModel && !usage.cost_usd) ? undefined : usage;

/** What the agent wrote in its files outranks what was read from its output, but for a host's own figures. */
function withLeftFiles(agent: TurnAgent, ended: AgentResult, left: LeftByAgent): AgentOutcome {
  const { summary, usage: stated = {}, ...rest } = left;
  const retry_at = stated.retry_at ?? ended.limit?.retry_at;
  const isLimited = ended.limit || (stated.retry_at && !ended.ok);
  return {
    ...ended,
    ...rest,
    lastMessage: ended.summary,
    summary: clip(left.result?.summary?.trim() || summary || ended.summary?.trim() || '', 8000) || undefined,
    usage: {
      ...withStatedUsage(agent, ended.usage, stated),
      killed: !!ended.stopped,
      failed: !ended.ok,
    },
    limit: isLimited ? { message: ended.limit?.message ?? 'The usage limit is reached.', retry_at } : undefined,
  };
}

/** A turn whose output ends on a limit message has met that limit if it did nothing. Otherwise it only spoke of one. */
export async function runAgentProgram(agent: TurnAgent, launch: AgentLaunch): Promise<AgentOutcome> {
  const { repo, files, launcher, stallMs, cwd = repo.top as string } = launch;
  files.reset(launch.prompt);
  const treeBefore = await treeState(repo);
  const stall = stallMs ? { ms: stallMs, isBusy: () => changedWithin(repo, stallMs) } : undefined;
  const purpose = { ...launch.purpose, variables: { ...launch.purpose?.variables, ...files.env } };
  const { endsOnLimit, ...ended } = await runAgentTurn(agent, { ...launch, cwd, stall, purpose });
  const left = files.read(launcher.secrets);
  // A script may send all that its host prints to the summary file.
  const limit = ended.stopped === 'abort' ? undefined : (endsOnLimit ?? limitAtEndOf(left.summary, launch));
  const didNothing = async () =>
    !left.result && !left.resultError && !(await launch.hasCalledLoopx()) && (await treeState(repo)) === treeBefore;
  const isAtLimit = limit && treeBefore !== undefined && (await didNothing());
  return withLeftFiles(agent, isAtLimit ? { ...ended, ok: false, stopped: undefined, limit } : ended, left);
}

/** Why the agent's program failed, in its own words where it gave any. */
export function agentFailure(outcome: AgentOutcome, log: string): LoopxError {
  const { how, error, unstarted, limit, unknownModel, missedVariables } = outcome;
  if (limit)
    return new LoopxError('usage_limit', `The agent has reached its usage limit: ${oneLine(limit.message, 300)}`);
  // Several jobs may meet this at once. The run quotes the host as it ends.
  if (unknownModel) return invalid('unknown_model', 'The host refuses the model.');
  if (unstarted) return invalid('agent_not_started', `The agent command ${how}. Is it on PATH?`);
  const said = oneLine(lastWords(error ?? tailOf(log, 3), 400));
  const hint = missedVariables
    ? ` (loopx withholds ${listed(missedVariables)}. To pass that on, name it under agent.env in the config.)`
    : '';
  return new LoopxError('agent_failed', `The agent command ${how}${said ? `: ${said}` : '.'}${hint}`);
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
  [...Object.values(config.checks ?? {}), ...preparationsOf(config)].flatMap((command) => command?.run ?? []);
