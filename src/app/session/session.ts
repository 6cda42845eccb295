import { resolve } from 'node:path';
import type { Draft } from '../../core/draft.ts';
import { durationMs } from '../../core/time.ts';
import type { Launcher } from '../../exec/launcher.ts';
import { Git } from '../../git/git.ts';
import { openRepo } from '../../git/repo.ts';
import type { Screening } from '../../store/screening.ts';
import { withUsualPathName } from '../../system/env.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { loadConfig } from '../config/load.ts';
import type { LoadedConfig } from '../config/loaded.ts';
import type { Place } from './caller.ts';
import type { Forge } from './forge.ts';
import { checkoutFor, type Launching, launcherFor } from './launching.ts';
import type { CallOptions, SessionOptions } from './options.ts';
import { screeningFor } from './screening.ts';
import { findStateLocation } from './state-location.ts';
import type { SharedState } from './state-reader.ts';
import { StateWriter } from './state-writer.ts';

export type { CallOptions, SessionOptions } from './options.ts';
export type { Reply } from './state-reader.ts';
export type { Written } from './state-writer.ts';

/** @internal What a session needs from code that builds on it. src/open.ts supplies this. */
export interface Services {
  followUp(session: Session, tx: Draft): Promise<string[]>;
  forge(session: Session): Promise<Forge>;
}

/** @internal What a session keeps from call to call, and hands on to those that are made from it. */
interface Setting extends Place {
  state: SharedState;
  services: Services;
  launching: Launching;
  /** The config replaces the work tree's file. */
  isPinned: boolean;
}

/**
 * One caller in one work tree. Every use case takes a session first. Programs may rely on `with`, `reopen`, `now`,
 * `options` and `config`. The members that are marked as internal serve the use cases, and may change.
 */
export class Session extends StateWriter {
  private constructor(
    options: SessionOptions,
    private readonly setting: Setting,
  ) {
    super(options, setting);
  }

  /** @internal */
  static async open(
    given: SessionOptions,
    services: Services,
    { pinned, launching = {} }: { pinned?: LoadedConfig; launching?: Launching } = {},
  ): Promise<Session> {
    const options = { ...given, env: withUsualPathName(given.env) };
    const silenceMs = durationMs(options.env.LOOPX_GIT_TIMEOUT || (options.interactive ? '2m' : '30s'));
    const repo = await openRepo(
      new Git(resolve(options.cwd), options.env, { silenceMs, interactive: options.interactive }),
    );
    const loaded = pinned ?? (await loadConfig(repo));
    const state = { location: await findStateLocation(repo, loaded.config) };
    return new Session(options, { repo, loaded, state, services, launching, isPinned: !!pinned });
  }

  /** The same work tree with other options. Bindings are read again. */
  with(options: CallOptions & { cwd?: string }): Session {
    return new Session({ ...this.options, ...options }, this.setting);
  }

  /** The same, with git's settings and the config file read again too. A long-lived caller does this before each step. */
  reopen(options: Partial<SessionOptions> = {}): Promise<Session> {
    const { services, launching, loaded, isPinned } = this.setting;
    return Session.open({ ...this.options, ...options }, services, {
      pinned: isPinned ? loaded : undefined,
      launching,
    });
  }

  /** @internal The same with a config in place of the work tree's file, such as the one that a Goal has pinned. */
  withPinnedConfig(loaded: LoadedConfig): Session {
    return new Session(this.options, { ...this.setting, loaded, isPinned: true });
  }

  /** @internal */
  get hasPinnedConfig(): boolean {
    return this.setting.isPinned;
  }

  /** @internal */
  withLaunching(launching: Launching): Session {
    return new Session(this.options, { ...this.setting, launching: { ...this.setting.launching, ...launching } });
  }

  /** @internal The same in another work tree of this clone. Both share one store, and so their pushes. */
  inWorkTree({ repo, newLog }: Checkout): Session {
    const state = { ...this.state, store: this.store };
    const launching = { ...this.setting.launching, newLog };
    return new Session(
      { ...this.options, cwd: repo.top ?? this.options.cwd },
      { ...this.setting, repo, state, launching },
    );
  }

  /** @internal */
  get launcher(): Launcher {
    return launcherFor(this, this.setting.launching);
  }

  /** @internal */
  get screening(): Screening {
    return screeningFor(this, this.launcher, this.setting.launching.hidePaths);
  }

  /** @internal For running the project's commands in this work tree. */
  get checkout(): Checkout {
    return checkoutFor(this, this.setting.launching);
  }

  /** @internal */
  get notifierFolder(): string {
    return this.setting.launching.notifierFolder ?? this.repo.top ?? this.options.cwd;
  }

  /** @internal */
  forge(): Promise<Forge> {
    return this.setting.services.forge(this.with({ op_id: undefined, refs: undefined, precondition: undefined }));
  }

  /** @internal */
  followUp(tx: Draft): Promise<string[]> {
    const { refs, precondition } = this.options;
    const plain = refs || precondition ? this.with({ refs: undefined, precondition: undefined }) : this;
    return this.setting.services.followUp(plain, tx);
  }
}
