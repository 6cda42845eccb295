import type { Draft } from '../../core/draft.ts';
import { LoopxError } from '../../core/errors.ts';
import { settle } from '../../core/settle.ts';
import { Store } from '../../store/store.ts';
import { Caller, type Place } from './caller.ts';
import type { SessionOptions } from './options.ts';
import { authorityAt, type StateLocation } from './state-location.ts';

export interface Reply {
  ok: true;
  /** The state commit that the answer holds for. */
  revision: string;
  offline?: true;
  warnings?: string[];
}

/** @internal Shared by the sessions that are made from one another. The store is opened when it is first needed. */
export interface SharedState {
  location: StateLocation;
  store?: Store;
}

/** A caller that reads the state. */
export class StateReader extends Caller {
  /** @internal */
  protected readonly state: SharedState;

  /** @internal */
  protected constructor(options: SessionOptions, place: Place & { state: SharedState }) {
    super(options, place);
    this.state = place.state;
  }

  /** @internal */
  get store(): Store {
    this.state.store ??= new Store(this.repo, authorityAt(this.repo, this.state.location));
    return this.state.store;
  }

  /** @internal Looks at the state as it is now. `look` must be pure, and may run twice. */
  async read<T extends object>(look: (tx: Draft) => T): Promise<Reply & T> {
    const { offline } = this.options;
    const revision = await this.store.head({ offline });
    const isStale = offline && this.store.authority.remote;
    return this.view(revision, (tx) => {
      const warnings = [...(isStale ? ['Offline: this is the state as it was last fetched.'] : []), ...tx.warnings];
      return { ok: true, revision, ...(isStale && { offline }), ...(warnings.length > 0 && { warnings }), ...look(tx) };
    });
  }

  /** @internal Looks at one revision, with the consequences of the clock drawn. */
  async view<T>(revision: string, look: (tx: Draft) => T, { past = false } = {}): Promise<T> {
    return this.store.view(await this.store.snapshot(revision, { keep: !past }), this.context(), (tx) => {
      settle(tx);
      return look(tx);
    });
  }

  /**
   * @internal Looks at the state as it was last fetched, to prepare a write. If `look` throws, it is tried again on a
   * fresh state. A stale success does no harm, since the write decides again.
   */
  async peek<T>(look: (tx: Draft) => T): Promise<T> {
    try {
      return await this.view(await this.store.head({ offline: true }), look);
    } catch (error) {
      if (!(error instanceof LoopxError) || !this.store.authority.remote) throw error;
      return this.view(await this.store.head(), look);
    }
  }
}
