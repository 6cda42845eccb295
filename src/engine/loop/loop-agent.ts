import type { TurnAgent } from '../../agents/turn/run.ts';
import type { Session } from '../../app/session/session.ts';
import { shownTodo } from '../../app/todo/todo.ts';
import { readMemo } from '../../app/turn/memo.ts';
import { requireAgent } from '../../core/agent.ts';
import { decide } from '../../core/decision.ts';
import type { Actor } from '../../core/draft.ts';
import { kindOf } from '../../core/error-codes.ts';
import type { LoopxError } from '../../core/errors.ts';
import type { Turn } from '../../core/model.ts';
import { requireUserClone } from '../clone/user-clone-gone.ts';
import type { EndedTurn } from '../job/ended-turn.ts';
import type { AgentMemory, NamedAgent } from '../supervisor/named-agent.ts';
import type { Caller } from './caller.ts';
import type { RunOptions, TurnReport } from './options.ts';
import { decisionOf } from './wait.ts';

export interface TakenTurn {
  report: TurnReport;
  /** What failed the turn, with its log and next commands. */
  error?: LoopxError;
}

/** The agent could not even be started, and a person has something to mend first. */
export function needsMending({ report: { failure } }: TakenTurn): boolean {
  const kind = failure && kindOf(failure);
  return !!kind?.beforeWork && kind.retry === 'no';
}

interface TurnAndLog {
  /** Acts as the turn's agent. */
  session: Session;
  turn: Turn;
  log: string;
}

function reportOn({ session, turn, log }: TurnAndLog, ended: EndedTurn): Promise<TurnReport> {
  const { outcome, spent, usage, op_id, failure = ended.awaited } = ended;
  return session.peek((tx) => {
    const g = session.goal(tx);
    const agent = requireAgent(tx, g);
    const { should_run, mode, reason, next_actor } = decide(tx, g, agent);
    return {
      ok: true,
      revision: tx.revision as string,
      op_id,
      goal_id: g.goal.id,
      agent_id: agent.id,
      turn,
      outcome,
      spent,
      usage,
      todo: turn.todo ? shownTodo(tx, g, { todo: turn.todo }).todo : undefined,
      failure,
      log,
      next: { should_run, mode, reason, next_actor },
    };
  });
}

/** Counts and reports the turns of `turn loop` or `turn run-once`, and says when either is over. */
export class LoopAgent implements NamedAgent {
  readonly actor: Actor;
  readonly goalId: string;
  readonly user: Session;
  readonly strict?: boolean;
  readonly endsAt: number;
  opId?: string;
  turns = 0;
  spent = 0;
  last?: TakenTurn;
  /** A person has stopped the agent in its chat, or must mend its set-up. */
  isHalted = false;
  /** Turns that only met a usage limit. Under `run-once` the next preset then gets one too. */
  private turnedAway = 0;

  constructor(
    private readonly caller: Caller,
    readonly agents: TurnAgent[],
    private readonly options: RunOptions,
    private readonly once?: { opId?: string },
  ) {
    this.goalId = caller.goalId;
    this.user = caller.session;
    this.actor = this.user.context().actor;
    this.strict = options.strict;
    this.endsAt = once ? 0 : caller.endsAt;
    this.opId = once?.opId;
  }

  get isOnce(): boolean {
    return !!this.once;
  }

  private get memoryFile() {
    return `runs/${this.goalId}.${this.actor.id}.json`;
  }

  get memory(): AgentMemory {
    return { faults: 0, ...this.user.local.read<Partial<AgentMemory>>(this.memoryFile) };
  }

  remember(change: Partial<AgentMemory>) {
    requireUserClone(this.user);
    const { faults, turn, unwritten } = { ...this.memory, ...change };
    this.user.local.write(this.memoryFile, { faults, turn, unwritten });
  }

  openTurns() {
    const known = [...readMemo(this.user, this.goalId, this.actor.id).turns, ...[this.memory.turn ?? []].flat()];
    return { known, resume: this.options.resume && this.turns === 0 };
  }

  get hasTakenAllTurns(): boolean {
    const most = this.once ? Math.min(this.turnedAway + 1, this.agents.length) : this.options.max_turns;
    return this.turns >= (most ?? Number.POSITIVE_INFINITY);
  }

  mayStart(): boolean {
    return !this.isHalted && !this.hasTakenAllTurns && !this.caller.isTimeUp;
  }

  async turnEnded(taken: TurnAndLog, ended: EndedTurn) {
    const report = await reportOn(taken, ended);
    this.last = { report, error: ended.error };
    // The person who typed the command is still there to mend it.
    this.isHalted = ended.stoppedByPerson || (this.turns === 0 && needsMending(this.last));
    this.turns++;
    this.spent += report.spent;
    this.opId = undefined;
    if (report.failure?.code === 'usage_limit') this.turnedAway++;
    this.options.on_event?.({ kind: 'ended', report });
  }

  async isOver(session: Session): Promise<boolean> {
    requireUserClone(this.user);
    if (this.once || !this.mayStart()) return true;
    const decision = await decisionOf(session.with({ actor: this.actor }));
    if (await this.caller.hasStopped(session, decision)) return true;
    if (!decision.should_run) this.options.on_event?.({ kind: 'waiting', decision });
    return false;
  }
}
