import type { RelayedCall } from '../../app/session/relay.ts';
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import type { HandOver } from '../../core/hand-over/hand-over.ts';
import type { Budget } from '../../core/limits/ceiling.ts';
import type { Usage } from '../../core/limits/usage.ts';
import type { GoalState, Turn } from '../../core/model.ts';
import type { SandboxMode } from '../../core/sandbox.ts';
import type { GoalStatus } from '../../core/status.ts';
import type { TurnEnd } from '../../core/turn/finish.ts';
import type { Wait } from '../../core/wait/waits.ts';
import type { PaceSettings } from '../pace.ts';

/** The arguments and flags of `loopx run`. */
export interface RunInput {
  objective?: string;
  plan?: string;
  all?: boolean;
  /** Presets, each as NAME or NAME:MODEL. Each further one stands in while those before it are at their usage limit. */
  with?: string[];
  /** The agent's own command, in place of a preset. */
  command?: string[];
  /** That command speaks the Agent Client Protocol. */
  acp?: boolean;
  jobs?: number;
  test?: string;
  setup?: string;
  build?: string;
  from?: string;
  into?: string;
  /** `none` lifts the default one too. */
  budget_usd?: Budget;
  review?: boolean;
  /** No work starts until a person approves the plan, or steers. */
  approve_plan?: boolean;
  /** The ntfy server through which questions reach a phone, or `off`. It is remembered for the clone. */
  ntfy?: string;
  /** Unless set: `LOOPX_SANDBOX`, else what the clone remembers, else on. */
  sandbox?: SandboxMode;
  timeout?: string;
  max_time?: string;
  until_idle?: boolean;
  /** The state may be created in a repository that anybody can read. */
  public?: boolean;
}

/** What the front end adds. */
export interface RunHooks {
  on_event?(event: SupervisorEvent): void;
  /** Called once work is about to start. */
  on_start?(control: RunControl): void;
  /** Puts a question to the person at the terminal, and gives one of the choices. Unset where there is nobody. */
  ask?(question: string, choices: string[]): Promise<string | undefined>;
  /** Shows a secret to the person at the terminal. Unset where the output may be kept as a log. */
  showOnTerminal?(text: string): void;
  /** The command that starts loopx, for the agent's PATH. */
  loopx?: string[];
  /** Makes a call that an agent has sent, on that agent's session. */
  relay?(session: Session, call: RelayedCall): Promise<object>;
  /** Reads a plan that is not in loopx's own format. */
  readOtherPlan?(path: string): Promise<OtherPlan | undefined>;
  /** `lease` is how long a turn holds its Todo without a renewal, and `pollMs` how often the remote is asked. */
  pace?: PaceSettings & { lease?: string; pollMs?: number };
}

export interface OtherPlan {
  objective: string;
  /** What to call a Goal that is created for it. */
  name: string;
  /** The files and folders that an agent needs besides its Todo. */
  documents: string[];
  /** How many of its unfinished items the Goal lacks. */
  unfinishedNotIn(tx: Draft, g: GoalState): number;
  /** Adds the items that the Goal lacks. Gives lines that tell the user what came in and what did not. */
  addTo(tx: Draft, g: GoalState): string[];
}

export type SupervisorEvent =
  | { kind: 'notice'; text: string }
  | { kind: 'started'; goal_id: string; turn: Turn; log: string }
  | ({ kind: 'ended'; goal_id: string; turn: Turn; hasAsked: boolean; said?: string } & Pick<
      TurnEnd,
      'outcome' | 'failure' | 'usage'
    >)
  | { kind: 'landed'; goal_id: string; todos: string[]; into: string; commit: string }
  | { kind: 'hand_over'; goal_id: string; hand_over: HandOver }
  /** `question` is the whole text of a Gate, which its wait has only in short. */
  | { kind: 'waiting'; goal_id: string; wait: Wait; question?: string };

/** What one job is doing now. */
export interface JobView {
  number: number;
  /** `agent` is the name under which the state and every screen know the job during this turn. */
  turn?: Turn & JobProgress & { goal_id: string; agent: string; title?: string; log: string };
}

export interface JobProgress {
  line?: string;
  cost_usd?: number;
  /** Set once the agent has left its work. */
  stage?: 'checks' | 'review';
}

export interface RunView {
  now: string;
  jobs: JobView[];
  /** What is being checked for landing, by Goal. */
  landing: { goal_id: string; what: string }[];
  goals: GoalStatus[];
  /** The open Gates, each with its whole question. */
  gates: { goal_id: string; id: string; question: string; choices: string[]; takes_instead: boolean }[];
}

export interface RunControl {
  view(): RunView;
  /** Answers a Gate as the person who started the run. */
  answer(answer: { goal_id: string; id: string; choice: string; note?: string; instead?: string }): Promise<void>;
  /** Steers a Goal as that person. */
  steer(request: { goal_id: string; text: string }): Promise<void>;
}

export interface RunReport {
  ok: true;
  stopped: 'closed' | 'idle' | 'max_time' | 'interrupted';
  /** The turns of this run, and their cost. It is null while no turn has reported one. */
  turns: number;
  cost_usd: Usage['cost_usd'] | null;
  goals: ReportedGoal[];
}

export interface ReportedGoal
  extends Pick<GoalStatus, 'goal_id' | 'status' | 'outcome' | 'into' | 'waiting_on' | 'next_actor' | 'usage'> {
  verified: boolean;
  /** Set while an audit of its work stands. */
  hand_over?: HandOver;
}
