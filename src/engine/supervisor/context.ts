import { once, setMaxListeners } from 'node:events';
import type { Session } from '../../app/session/session.ts';
import { LoopxError } from '../../core/errors.ts';
import { desktopNotifier } from '../../system/desktop.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { RemoteBranches } from '../../workspace/clone/branches.ts';
import { CloneMender } from '../clone/mender.ts';
import type { RunClone } from '../clone/private-clone.ts';
import { goneCloneError } from '../clone/user-clone-gone.ts';
import { Pace } from '../pace.ts';
import { type RunProcess, thisProcess } from './machine.ts';
import type { NamedAgent } from './named-agent.ts';
import type { RunHooks, RunInput, SupervisorEvent } from './options.ts';

/** Leases are short, so that another machine soon goes on after this one is lost. */
const LEASE = '10m';

/** Asks one question at a time, and none outlasts the run: the person may have left the terminal. */
function askingInTurn(ask: NonNullable<RunHooks['ask']>, signal: AbortSignal): RunHooks['ask'] {
  const inTurn = oneAtATime();
  const stopped = signal.aborted ? Promise.resolve(undefined) : once(signal, 'abort').then(() => undefined);
  return (question, choices) =>
    inTurn(() => (signal.aborted ? stopped : Promise.race([ask(question, choices), stopped])));
}

/** What all parts of one run share. */
export class RunContext {
  readonly branches: RemoteBranches;
  readonly mender: CloneMender;
  /** Aborted by Ctrl-C and by `stop`. */
  readonly signal: AbortSignal;
  readonly hooks: RunHooks;
  readonly lease: string;
  readonly pace: Pace;
  readonly process: RunProcess;
  /** Shows a desktop notification, where this machine can. */
  readonly desktop: ReturnType<typeof desktopNotifier>;
  /** Sends a Goal's questions to the person's phone, and takes their answers. */
  phone?: { attend(goalId: string, session: Session, how: { isChanged: boolean }): Promise<void> };
  /** Makes the supervisor look at the state again. */
  wake = () => {};
  private readonly stopping = new AbortController();
  private readonly said = new Map<string, number>();

  constructor(
    readonly clone: RunClone,
    readonly input: RunInput,
    hooks: RunHooks,
    interrupt: AbortSignal | undefined,
    readonly named?: NamedAgent,
  ) {
    this.branches = new RemoteBranches(clone);
    this.mender = new CloneMender(clone, (text) => this.notice(text));
    clone.trees.notice = clone.checkQueue.notice = (text) => this.notice(text);
    this.signal = AbortSignal.any([this.stopping.signal, ...(interrupt ? [interrupt] : [])]);
    setMaxListeners(0, this.signal);
    this.hooks = { ...hooks, ask: hooks.ask && askingInTurn(hooks.ask, this.signal) };
    this.desktop = named ? Promise.resolve(undefined) : desktopNotifier(clone.userEnv);
    this.pace = new Pace(hooks.pace ?? {}, this.signal, (text) => this.notice(text));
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

  /** Tries again through an outage, or a state that a person must mend, until the run is over. */
  persist<T>(work: () => Promise<T>): Promise<T> {
    const attempt = () =>
      work().catch(async (error: unknown) => {
        if (error instanceof LoopxError && error.code === 'history_rewritten') await this.clone.followRewrite();
        throw goneCloneError(this.clone.user) ?? error;
      });
    return this.pace.persist(() => this.mender.around(attempt), this.named?.endsAt);
  }
}
