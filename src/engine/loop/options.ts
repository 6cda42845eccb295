import type { TurnAgent } from '../../agents/turn/run.ts';
import type { Decision } from '../../core/decision.ts';
import type { Turn } from '../../core/model.ts';
import { linesOfFailure } from '../../core/proof/failure.ts';
import { PROOF_TEXT, todoLabel } from '../../core/proof/label.ts';
import type { SandboxMode } from '../../core/sandbox.ts';
import { oneLine } from '../../core/text.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { TodoView } from '../../core/todo/view.ts';
import type { TurnEnd } from '../../core/turn/finish.ts';
import type { RunHooks } from '../supervisor/options.ts';

export interface AgentTurn {
  packet: string;
  /** The `LOOPX_*` variables that name the Goal, the agent and the turn. */
  env: Record<string, string>;
  /** Aborted by a timeout, by Ctrl-C, and when the work is taken from the agent. */
  signal: AbortSignal;
}

/** `ok: false` fails the turn. `stop` says that a person interrupted it, which also ends a loop. */
export type AgentFunction = (turn: AgentTurn) => Promise<{ ok: boolean; summary?: string; stop?: boolean }>;

/** A preset, a program that speaks ACP or reads the packet, or a function that edits this work tree. */
export type RunnerAgent = TurnAgent | AgentFunction;

export interface WaitOptions {
  /** Return after this long. A turn that is running is allowed to end. */
  max_time?: string;
  /** How often to look for a change of state. Unless set, as often as half a percent of a core allows. */
  poll?: string;
  /** Keep waiting while the Goal is paused. */
  stay?: boolean;
  on_event?(event: RunEvent): void;
  /** Replaces the timer, for simulated time. It goes with the session's `clock`. */
  sleep?(ms: number): Promise<void>;
}

export interface RunOptions extends WaitOptions {
  /** Unless set: `agent` of the config file, else the preset of the agent's host. */
  agent?: RunnerAgent;
  /** How long the agent may take for one turn. */
  timeout?: string;
  lease?: string;
  /** Unless set: `LOOPX_SANDBOX`, else what the clone remembers, else on. */
  sandbox?: SandboxMode;
  /** Complete no Todo that has no check. */
  strict?: boolean;
  /** Take the agent's open turn over from another work tree. */
  resume?: boolean;
  max_turns?: number;
  /** The pause after a failure, which doubles with each further one. */
  backoff?: string;
  /** The words that start this program. With them, a preset or an ACP agent is handed the MCP server. */
  loopx?: string[];
  /** Makes the calls of loopx that an agent sends from its work tree. */
  relay?: RunHooks['relay'];
}

export interface TurnReport extends Pick<TurnEnd, 'outcome' | 'spent' | 'usage'> {
  ok: true;
  revision: string;
  op_id?: string;
  goal_id: string;
  agent_id: string;
  turn: Turn;
  todo?: TodoView;
  failure?: Failure;
  /** What the agent printed. It stays on this machine. */
  log: string;
  next: Pick<Decision, 'should_run' | 'mode' | 'reason' | 'next_actor'>;
}

export type RunEvent =
  | { kind: 'waiting'; decision: Decision }
  | { kind: 'started'; turn: Turn; log: string }
  | { kind: 'ended'; report: TurnReport }
  | { kind: 'notice'; text: string };

/** An event as one line that is safe for a terminal. */
export function describeEvent(event: RunEvent): string {
  if (event.kind === 'notice') return oneLine(event.text, 1000);
  if (event.kind === 'started') return `${event.turn.todo ?? event.turn.kind}: started`;
  if (event.kind === 'ended') {
    const { turn, failure, outcome, todo } = event.report;
    const label = todo && todoLabel(todo);
    const how = failure
      ? linesOfFailure(failure).join(' ')
      : `${outcome.replace('_', ' ')}${label ? ` (${PROOF_TEXT[label]})` : ''}`;
    return `${turn.todo ?? turn.kind}: ${oneLine(how, 600)}`;
  }
  const { reason, waiting_on } = event.decision;
  const delivery = waiting_on[0]?.delivery;
  return oneLine(`${reason}${delivery ? ` (${delivery.status}${delivery.error ? `: ${delivery.error}` : ''})` : ''}`);
}
