import type { TurnAgent } from '../../agents/turn/run.ts';
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { kindOf, lostRace, wasStopped } from '../../core/error-codes.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import type { Role } from '../../core/limits/roles.ts';
import type { Goal, GoalState, Todo, Turn } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { OwnTurn } from '../../core/turn/finish.ts';
import { failTurn } from '../../core/turn/finish.ts';
import { countCrashedTurn } from '../../core/turn/job.ts';
import type { RefUpdate } from '../../git/push.ts';
import { preparationFailure } from '../../workspace/installs/setup.ts';
import { type AgentOutcome, usageToCharge } from '../agent/run-agent.ts';
import type { JobProgress } from '../supervisor/options.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import type { EndOfTurn } from './ended-turn.ts';

/** A turn that a job has started, with what the state said at that moment. */
export interface JobTurn {
  served: ServedGoal;
  /** The name of the job's work tree. */
  treeName: string;
  /** Acts as the turn's agent. */
  session: Session;
  agentId: string;
  turn: Turn;
  goal: Goal;
  todo?: Todo;
  /** The tip of `into` as the state had it. */
  recordedTip?: string;
  /** The Todos of this job's last turns. Their work may not have landed yet. */
  lastTodos: string[];
  spec: TurnAgent;
  role: Role;
  log: string;
  /** Aborted when the run stops, and when the work is taken from this job. Its reason is a LoopxError. */
  signal: AbortSignal;
  /** Updates the job's row in the live view. */
  show(progress: JobProgress): void;
}

/** How a turn ended, ready to be written. */
export interface Conclusion {
  /** Branches that move with the write. */
  refs?: RefUpdate[];
  /** The rule that ends the turn. It is pure, and runs again after a lost race. */
  end(tx: Draft, g: GoalState, own: OwnTurn): EndOfTurn;
  /** How the turn ends instead, if the remote refuses those branches. */
  ifRefused?(error: LoopxError): Promise<Conclusion>;
  /** Called once the write stands. */
  onWritten?(): unknown;
  /** What the agent's program did, if it ran. */
  outcome?: AgentOutcome;
  /** Set when the machine, the agent's program or git is at fault, and not the work. */
  fault?: Failure;
  /** What failed the turn, with its log and next commands. */
  error?: LoopxError;
}

export function failureOf(error: unknown): Failure {
  const said = oneLine(preparationFailure(error)?.details ?? '', 500);
  const message = said ? `${messageOf(error)} It printed: ${said}` : messageOf(error);
  return { code: error instanceof LoopxError ? error.code : 'git_failed', message: clip(redacted(message), 2000) };
}

/** Ends a turn that was cut short. It counts against neither the Todo nor the plan. */
export function cutShort(error: unknown, outcome?: AgentOutcome): Conclusion {
  const failure = failureOf(error);
  const fault = wasStopped(kindOf(failure)) || lostRace(failure) ? undefined : failure;
  const usage = outcome && usageToCharge(outcome);
  return {
    outcome,
    fault,
    error: error instanceof LoopxError ? error : undefined,
    end(tx, g, own) {
      if (fault && outcome && !outcome.unknownModel) countCrashedTurn(g, own);
      return failTurn(tx, g, own, failure, { excused: true, usage, agentSaid: outcome?.summary });
    },
  };
}
