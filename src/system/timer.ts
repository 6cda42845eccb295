const STEP_MS = 1000;
/** A step that took longer than this was interrupted by a suspension, and counts as this much. */
const LONGEST_STEP_MS = 2000;

export interface AwakeTimer {
  /** Counts from zero again, also after the timer has fired. */
  restart(): void;
  cancel(): void;
}

/**
 * Calls `fire` once this process has been awake for `ms`. Node's own timers go on counting while macOS or Windows
 * sleeps, and everywhere while the process is stopped, so the time is added up in short steps.
 */
export function awakeTimer(ms: number, fire: () => void): AwakeTimer {
  let left = ms;
  let countedTo = 0;
  let timer: NodeJS.Timeout | undefined;
  let cancelled = false;
  const step = () => {
    const now = performance.now();
    left -= Math.min(now - countedTo, LONGEST_STEP_MS);
    countedTo = now;
    timer = left > 0 ? setTimeout(step, Math.min(left, STEP_MS)) : undefined;
    if (!timer) fire();
  };
  const restart = () => {
    if (cancelled) return;
    left = ms;
    countedTo = performance.now();
    timer ??= setTimeout(step, Math.min(left, STEP_MS));
  };
  const cancel = () => {
    cancelled = true;
    clearTimeout(timer);
  };
  restart();
  return { restart, cancel };
}

export interface Stall {
  /** How long a command may print nothing before `isBusy` is asked. */
  ms: number;
  /** Whether the command shows another sign of work, such as changed files. An error counts as yes. */
  isBusy(): Promise<boolean>;
}

/** Calls `stalled` when the timer has not been restarted for `stall.ms` and `isBusy` says no. */
export function stallTimer(stall: Stall, stalled: () => void): AwakeTimer {
  // Counts restarts and cancellations, because either one outdates an answer that is still awaited.
  let changes = 0;
  const timer = awakeTimer(stall.ms, async () => {
    const before = changes;
    const busy = await stall.isBusy().catch(() => true);
    if (changes !== before) return;
    if (busy) timer.restart();
    else stalled();
  });
  return {
    restart() {
      changes++;
      timer.restart();
    },
    cancel() {
      changes++;
      timer.cancel();
    },
  };
}

/** Waits for a promise to settle, but no longer than `ms`. */
export async function waitAtMost(ms: number, promise: Promise<unknown>): Promise<void> {
  let timer: AwakeTimer | undefined;
  // `setImmediate` lets input that is already there be read first, in case this process was too busy to read it.
  const late = new Promise((resolve) => {
    timer = awakeTimer(ms, () => setImmediate(resolve));
  });
  await Promise.race([promise.catch(() => undefined), late]);
  timer?.cancel();
}
