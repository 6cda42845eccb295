import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { ReportedLimit } from '../../agents/turn/types.ts';
import { healthDecision } from '../../app/quota/quota.ts';
import type { Session } from '../../app/session/session.ts';
import type { FinishInput, Validation } from '../../app/turn/finish.ts';
import { actingAgent, requireAgent } from '../../core/agent.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid, isOutage, LoopxError } from '../../core/errors.ts';
import type { TurnUsage } from '../../core/limits/usage.ts';
import type { Config, Turn, TurnResult } from '../../core/model.ts';
import { durationMs } from '../../core/time.ts';
import type { Failure } from '../../core/todo/done.ts';
import { turnEnv } from '../agent/turn-env.ts';
import { TurnFiles } from '../agent/turn-files.ts';
import { openTurnLog, turnLogPath } from '../agent/turn-log.ts';
import type { RunEvent, RunnerAgent, RunOptions } from './options.ts';

/** What is known of an agent that has ended. It is plain data, so that it can be saved. */
export interface AgentReport {
  preset?: string;
  summary?: string;
  /** Unset when no model worked. */
  usage?: TurnUsage;
  limit?: ReportedLimit;
  /** The content of its result file, or why that cannot be used. */
  result?: TurnResult;
  resultError?: string;
  /** How its program failed. */
  failure?: Failure;
  /** It was stopped for showing no sign of work, so what it left is validated in spite of `failure`. */
  isStalled: boolean;
}

/** A turn that is not in the state yet. Once its agent has ended it is saved on disk, so no outage runs that twice. */
export interface UnwrittenTurn {
  turn: Turn;
  /** The state in which the turn began. */
  revision: string;
  op_id: string;
  summary?: string;
  agent?: Omit<AgentReport, 'summary'>;
  /** What to write back, once the work has been validated. */
  result?: { input: FinishInput; validation: Validation };
  failure?: Failure & { next: string[] };
}

/** What a work tree remembers between runs. */
interface Memory {
  /** Failures in a row of the agent command or the steps around it. */
  failures: number;
  unwritten?: UnwrittenTurn;
}

/** One unattended run of one agent. */
export class Runner {
  /** The config as the person started the run with it. No edit by an agent and no other branch changes our commands. */
  readonly config: Config;
  /** The agent and those that stand in for it, once they have been looked for. */
  agents: RunnerAgent[] = [];
  readonly files: TurnFiles;
  private readonly deadline: number;
  private lastNotice?: string;

  private constructor(
    public session: Session,
    readonly options: RunOptions,
    readonly goalId: string,
    readonly agentId: string,
  ) {
    this.config = session.config;
    this.files = new TurnFiles(session.local.folder);
    this.deadline = options.max_time ? this.now() + durationMs(options.max_time) : Number.POSITIVE_INFINITY;
  }

  /** Fixes the Goal and the agent, so that a Goal or a binding that appears later cannot move the run. */
  static async open(session: Session, options: RunOptions, { needsAgent = true } = {}): Promise<Runner> {
    for (const name of ['timeout', 'lease', 'poll', 'backoff', 'max_time'] as const)
      if (options[name] !== undefined) durationMs(options[name]);
    const select = (tx: Draft) => {
      const broken = healthDecision(session, tx);
      if (broken) return { goal_id: broken.goal_id, agent_id: tx.actor.kind === 'agent' ? tx.actor.id : undefined };
      const g = session.goal(tx);
      return { goal_id: g.goal.id, agent_id: (needsAgent ? requireAgent : actingAgent)(tx, g)?.id };
    };
    const { goal_id, agent_id } = await session
      .read(select)
      .catch((error) => (isOutage(error) ? session.peek(select) : Promise.reject(error)));
    return new Runner(session.with({ goal_id, agent_id, op_id: undefined }), options, goal_id, agent_id ?? '');
  }

  get signal() {
    return this.session.options.signal;
  }

  private get memoryFile() {
    return `runs/${this.goalId}.${this.agentId}.json`;
  }

  get memory(): Memory {
    // The first release saved the unwritten turn as `kept`.
    const { kept, ...saved } =
      this.session.local.read<Partial<Memory> & { kept?: UnwrittenTurn }>(this.memoryFile) ?? {};
    return { failures: 0, unwritten: kept, ...saved };
  }

  remember(change: Partial<Memory>) {
    this.session.local.write(this.memoryFile, { ...this.memory, ...change });
  }

  envOf(turn: Turn) {
    return turnEnv(this.goalId, this.agentId, turn);
  }

  private get logFolder() {
    return join(this.session.local.folder, 'logs');
  }

  logOf(turn: Turn) {
    return turnLogPath(this.logFolder, turn);
  }

  openLog(turn: Turn) {
    // Saving the memory also makes the folder ignore itself, before a log is written there.
    this.remember({});
    return openTurnLog(this.logFolder, turn);
  }

  /** Whether the turn has not been ended, as far as this clone knows. */
  isOpen(turn: Turn) {
    return this.session.peek((tx) => requireAgent(tx, this.session.goal(tx)).turn?.id === turn.id);
  }

  /** Reads the config file again. While it is broken, the last good one serves, so that an agent can mend it. */
  async refresh() {
    this.session = await this.session.reopen().catch((error) => {
      if (!(error instanceof LoopxError && error.facts.file)) throw error;
      this.notice(error.message);
      return this.session;
    });
  }

  /** Nothing can be written from a clone that was deleted, and trying would bring its folder back. */
  requireClone() {
    const { gitDir, top } = this.session.repo;
    if (!existsSync(join(gitDir, 'HEAD')))
      throw invalid('not_a_repository', `The clone at ${top} is gone.`, 'git clone URL');
  }

  /** The time for pacing. `LOOPX_NOW` stands still, so it is not used here. */
  now(): number {
    const { clock } = this.session.options;
    return clock ? Date.parse(clock()) : Date.now();
  }

  get over(): 'interrupted' | 'max_time' | undefined {
    return this.signal?.aborted ? 'interrupted' : this.now() >= this.deadline ? 'max_time' : undefined;
  }

  /** Sleeps, but not past an interruption or the time limit. */
  async sleep(ms: number) {
    const left = Math.max(0, Math.min(ms, this.deadline - this.now()));
    await (this.options.sleep?.(left) ?? delay(left, undefined, { signal: this.signal }).catch(() => undefined));
  }

  /** The pause after the nth failure in a row. */
  pauseAfter(failures: number) {
    return Math.min(durationMs(this.options.backoff ?? '5s') * 2 ** (failures - 1), 300_000);
  }

  backOff(failures: number) {
    return this.sleep(this.pauseAfter(failures));
  }

  emit(event: RunEvent) {
    this.options.on_event?.(event);
  }

  /** Says something once, however often it recurs. */
  notice(...texts: string[]) {
    const said = texts.join('\n');
    if (!said || said === this.lastNotice) return;
    this.lastNotice = said;
    for (const text of texts) this.emit({ kind: 'notice', text });
  }
}
