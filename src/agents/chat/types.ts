/** One thing that `host install` puts in a file: the whole file, a JSON key or list item, or a TOML table. */
export type Piece = {
  /** From the root of the project. */
  path: string;
  /** From the home folder, for `--user`. */
  userPath: string;
} & (
  | { format: 'file'; text: string }
  | { format: 'json'; at: string[]; value: unknown /** `at` names a list, and `value` is one item. */; item?: true }
  | { format: 'toml'; at: string[]; value: Record<string, unknown> }
);

/** What is installed only on request: the loop that wakes the model, and the hook that follows a compaction. */
export const EXTRAS = ['loop', 'hooks'] as const;
export type Extra = (typeof EXTRAS)[number];

/** Files to install, and what the user should know or do afterwards. */
export interface Part {
  pieces: Piece[];
  notes?: string[];
}

/** How a person works with loopx inside a host's own chat. */
export interface Chat {
  /** What the user types to begin. */
  entry: string;
  /** What keeps the work going, in a few words. */
  keptGoingBy: string;
  abilities: {
    /** It can start the model again after a wait, with nobody typing. */
    wake: boolean;
    /** It can put a Gate to the person in the session, and return the answer. */
    push: boolean;
    /** loopx can reach the remote and other outside systems from inside it. */
    read_back: boolean;
  };
  /** It has a feature of its own that keeps a goal going, without loopx. */
  hasOwnGoal?: boolean;
  /** How long it goes on waking the model, if not for ever. */
  wakesForDays?: number;
  /** What to install under `root`. */
  parts(root: string): { base: Part } & Partial<Record<Extra, Part>>;
  /** The text that a user pastes into the host to make it keep going. `join` says which agent to join as. */
  bootstrap?(join: string): string;
}
