import { once, setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { blocksWrites } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { desktopNotifier } from '../../system/desktop.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { RemoteBranches } from '../../workspace/clone/branches.ts';
import type { RunClone } from '../clone/private-clone.ts';
import { type RunProcess, thisProcess } from './machine.ts';
import type { RunHooks, RunInput, SupervisorEvent } from './options.ts';

/** Leases are short, so that another machine soon goes on after this one is lost. */
const LEASE = '10m';
const LONGEST_PAUSE_MS = 300_000;

/** Asks one question at a time, and none outlasts the run: the person may have left the terminal. */
function askingInTurn(ask: NonNullable<RunHooks['ask']>, signal: AbortSignal): RunHooks['ask'] {
  const inTurn = oneAtATime();
  const stopped = signal.aborted ? Promise.resolve(undefined) : once(signal, 'abort').then(() => undefined);
  return (question, choices) =>
    inTurn(() => (signal.aborted ? stopped : Promise.race([ask(question, choices), stopped])));
}

/** What all parts of one `loopx run` share. */
export class RunContext {
  readonly branches: RemoteBranches;
  /** Aborted by Ctrl-C and by `stop`. */
  readonly signal: AbortSignal;
  readonly hooks: RunHooks;
  readonly lease: string;
  readonly process: RunProcess;
  /** Shows a desktop notification, where this machine can. */
  readonly desktop: ReturnType<typeof desktopNotifier>;
  /** Makes the supervisor look at the state again. */
  wake = () => {};
  private readonly stopping = new AbortController();
  private readonly said = new Map<string, number>();

  constructor(
    readonly clone: RunClone,
    readonly input: RunInput,
    hooks: RunHooks,
    interrupt: AbortSignal | undefined,
  ) {
    this.branches = new RemoteBranches(clone);
    this.signal = AbortSignal.any([this.stopping.signal, ...(interrupt ? [interrupt] : [])]);
    setMaxListeners(0, this.signal);
    this.hooks = { ...hooks, ask: hooks.ask && askingInTurn(hooks.ask, this.signal) };
    this.desktop = desktopNotifier(clone.userEnv);
    this.process = thisProcess(clone.userEnv);
    this.lease = hooks.pace?.lease ?? LEASE;
  }

  stop() {
    this.stopping.abort();
  }

  emit(event: SupervisorEvent) {
    this.hooks.on_event?.(event);
  }

  /** Tells the user something, but the same thing at most once in ten minutes. */
  notice(...texts: string[]) {
    for (const text of texts) {
      if (Date.now() - (this.said.get(text) ?? 0) < 600_000) continue;
      this.said.set(text, Date.now());
      this.emit({ kind: 'notice', text });
    }
  }

  /** The pause after the nth failure in a row. */
  pauseAfter(failures: number): number {
    return Math.min((this.hooks.pace?.backoffMs ?? 5000) * 2 ** (failures - 1), LONGEST_PAUSE_MS);
  }

  /** Tries again through an outage, or a state that a person must mend, until the run is stopped. */
  async persist<T>(work: () => Promise<T>): Promise<T> {
    for (let failures = 1; ; failures++) {
      try {
        return await work();
      } catch (error) {
        // A remote that refuses a branch of the code will refuse it again.
        if (!(error instanceof LoopxError) || !blocksWrites(error) || error.facts.ref || this.signal.aborted)
          throw error;
        this.notice(`${error.message} loopx keeps trying.`);
        await delay(this.pauseAfter(failures), undefined, { signal: this.signal }).catch(() => undefined);
      }
    }
  }
}
