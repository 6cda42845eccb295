/** The kinds of code that loopx starts and did not write, and what each is trusted with. */

interface Trust {
  /** What it does without, where the policy withholds at all. `keys` includes whatever reaches a forge. */
  withheld: 'nothing' | 'keys';
  /** It runs in the sandbox of the agent that called loopx, where there is one. */
  inCallersSandbox: boolean;
  /** It runs in loopx's own sandbox, where there is one. */
  isConfined: boolean;
}

export const ROLES = {
  /** An agent's program, also when it is only asked for its version. Its launch says which keys its model needs. */
  agent: { withheld: 'keys', inCallersSandbox: false, isConfined: true },
  // An agent may have written the code that these four run.
  check: { withheld: 'keys', inCallersSandbox: true, isConfined: true },
  setup: { withheld: 'keys', inCallersSandbox: true, isConfined: true },
  build: { withheld: 'keys', inCallersSandbox: true, isConfined: true },
  hook: { withheld: 'keys', inCallersSandbox: false, isConfined: true },
  notifier: { withheld: 'nothing', inCallersSandbox: true, isConfined: false },
  /** A notifier as HEAD has it, which a sandboxed agent cannot have changed. */
  committed_notifier: { withheld: 'nothing', inCallersSandbox: false, isConfined: false },
  /** The user's own `before_turn` or `publish` command, or a program of theirs that is asked for its settings. */
  step: { withheld: 'nothing', inCallersSandbox: false, isConfined: false },
} as const satisfies Record<string, Trust>;

export type Role = keyof typeof ROLES;
