/** How one turn went, as far as the host can tell. loopx still runs its own checks. */
export interface Outcome {
  ok: boolean;
  summary?: string;
  /** The person interrupted, so the loop ends. */
  stop?: boolean;
}

/** Carries one turn's prompt to a host and waits for the model to stop. The shared loop does everything else. */
export type Driver = (turn: { prompt: string; env: NodeJS.ProcessEnv; signal: AbortSignal }) => Promise<Outcome>;
