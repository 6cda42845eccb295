import { resolve } from 'node:path';
import { actingAgent } from '../../core/agent.ts';
import type { Actor, Context, Draft } from '../../core/draft.ts';
import { invalid, LoopxError } from '../../core/errors.ts';
import { healthyGoal, requireUnclosed, selectGoalId } from '../../core/goal/select.ts';
import { randomId } from '../../core/ids.ts';
import { type Config, type GoalState, unique } from '../../core/model.ts';
import { secretValuesIn } from '../../core/secrets.ts';
import { settle, settledAround } from '../../core/settle.ts';
import { durationMs, parseTime } from '../../core/time.ts';
import { Launcher } from '../../exec/launcher.ts';
import type { LaunchPolicy } from '../../exec/policy.ts';
import { Git } from '../../git/git.ts';
import type { RefUpdate } from '../../git/ref-update.ts';
import { openRepo, type Repo } from '../../git/repo.ts';
import { Store } from '../../store/store.ts';
import type { Operation } from '../../store/transition.ts';
import type { Env } from '../../system/env.ts';
import { withUsualPathName } from '../../system/env.ts';
import { type Checkout, logName } from '../../workspace/checkout.ts';
import { loadConfig } from '../config/load.ts';
import type { LoadedConfig } from '../config/loaded.ts';
import type { Forge } from './forge.ts';
import { type Declared, Identity } from './identity.ts';
import { LocalFiles } from './local.ts';
import { authorityAt, findStateLocation, type StateLocation } from './state-location.ts';

/** What may differ from one call to the next. */
export interface CallOptions extends Declared {
  /** Makes a write repeatable: the same id and input return the first result. */
  op_id?: string;
  /** Read what was last fetched. */
  offline?: boolean;
  /** Replaces the identity, for a channel that proves who a person is. */
  actor?: Actor;
  /** Replaces the clock and `LOOPX_NOW`. */
  clock?: () => string;
  /** Ends checks and other commands early. */
  signal?: AbortSignal;
  /** A command that runs the rest of its arguments in a sandbox. Checks run under it. */
  sandbox?: string[];
  /** The caller's own command line, for errors that repeat it with a choice filled in. */
  command?: string;
  /** @internal The caller posts to the forge itself, so its writes start no workflow. */
  postsToForge?: boolean;
  /** @internal Branches of the code that a write moves in the same push. They must be on the state's remote. */
  refs?: RefUpdate[];
  /** @internal Runs before each write decides, on the same state, and throws if the caller acted on an outdated view. */
  precondition?: (tx: Draft) => void;
  /** @internal Replaces the config file of the work tree, for a Goal that has pinned another. */
  pinnedConfig?: LoadedConfig;
  /** @internal Replaces the policy by which commands get the caller's whole environment. */
  launchPolicy?: LaunchPolicy;
  /** @internal Where checks write their logs, if not in the work tree. */
  newLog?: Checkout['newLog'];
  /** @internal Where notifiers run, if not in the work tree. They have the user's keys, so never among an agent's files. */
  notifierFolder?: string;
}

export interface SessionOptions extends CallOptions {
  cwd: string;
  env: Env;
  /** Git may prompt for credentials. */
  interactive?: boolean;
}

export interface Reply {
  ok: true;
  /** The state commit that the answer holds for. */
  revision: string;
  offline?: true;
  warnings?: string[];
}

export interface Written extends Reply {
  op_id: string;
  /** False when there was nothing to write, or the operation had been done before. */
  changed: boolean;
}

/** @internal What a session needs from code that builds on it. src/open.ts supplies this. */
export interface Services {
  followUp(session: Session, tx: Draft): Promise<string[]>;
  forge(session: Session): Promise<Forge>;
}

/**
 * One caller in one work tree. Every use case takes a session first. Programs may rely on `with`, `reopen`, `now`,
 * `options` and `config`. The members that are marked as internal serve the use cases, and may change.
 */
export class Session {
  /** @internal */
  readonly identity: Identity;
  /** @internal */
  readonly local: LocalFiles;
  readonly config: Config;

  private constructor(
    readonly options: SessionOptions,
    /** @internal */
    readonly repo: Repo,
    private readonly services: Services,
    private readonly loaded: LoadedConfig,
    /** Shared by the sessions that are made from this one. The store is opened when it is first needed. */
    private readonly state: { location: StateLocation; store?: Store },
  ) {
    this.config = loaded.config;
    this.local = new LocalFiles(repo);
    this.identity = new Identity(this.local, options.env, options);
  }

  /** @internal */
  static async open(given: SessionOptions, services: Services): Promise<Session> {
    const options = { ...given, env: withUsualPathName(given.env) };
    const silenceMs = durationMs(options.env.LOOPX_GIT_TIMEOUT || (options.interactive ? '2m' : '30s'));
    const repo = await openRepo(
      new Git(resolve(options.cwd), options.env, { silenceMs, interactive: options.interactive }),
    );
    const loaded = options.pinnedConfig ?? (await loadConfig(repo));
    return new Session(options, repo, services, loaded, { location: await findStateLocation(repo, loaded.config) });
  }

  /** The same work tree with other options. Bindings are read again. */
  with(options: CallOptions & { cwd?: string }): Session {
    return new Session(
      { ...this.options, ...options },
      this.repo,
      this.services,
      options.pinnedConfig ?? this.loaded,
      this.state,
    );
  }

  /** @internal The same in another work tree of this clone. Both share one store, and so their pushes. */
  inWorkTree(repo: Repo, options: CallOptions = {}): Session {
    const all = { ...this.options, ...options, cwd: repo.top ?? this.options.cwd };
    return new Session(all, repo, this.services, options.pinnedConfig ?? this.loaded, {
      ...this.state,
      store: this.store,
    });
  }

  /** The same, with git's settings and the config file read again too. A long-lived caller does this before each step. */
  reopen(options: Partial<SessionOptions> = {}): Promise<Session> {
    return Session.open({ ...this.options, ...options }, this.services);
  }

  /** @internal */
  forge(): Promise<Forge> {
    return this.services.forge(this.with({ op_id: undefined, refs: undefined, precondition: undefined }));
  }

  /** @internal Does what the events of a write call for, such as telling people. Returns warnings. */
  followUp(tx: Draft): Promise<string[]> {
    const { refs, precondition } = this.options;
    const plain = refs || precondition ? this.with({ refs: undefined, precondition: undefined }) : this;
    return this.services.followUp(plain, tx);
  }

  /** @internal */
  get store(): Store {
    this.state.store ??= new Store(this.repo, authorityAt(this.repo, this.state.location));
    return this.state.store;
  }

  /** @internal */
  get launcher(): Launcher {
    const { env, sandbox, launchPolicy } = this.options;
    return new Launcher({ env, callersSandbox: sandbox, ...launchPolicy });
  }

  /** @internal For running the project's commands in this work tree. */
  get checkout(): Checkout {
    const { signal, newLog = (title) => this.local.writeText(`logs/${logName(title)}`, '') } = this.options;
    return { repo: this.repo, config: this.config, launcher: this.launcher, signal, newLog };
  }

  now(): string {
    const { clock, env } = this.options;
    return clock?.() ?? (env.LOOPX_NOW ? parseTime(env.LOOPX_NOW) : new Date().toISOString());
  }

  /** @internal */
  context(): Context {
    return {
      now: this.now(),
      actor: this.options.actor ?? this.identity.actor(this.repo),
      random: Math.random,
      checks: new Map(this.loaded.digests),
    };
  }

  /** @internal The Goal that is named, bound or the only open one. The acting agent must be one of its agents. */
  goal(tx: Draft, id = this.identity.goalId): GoalState {
    const g = healthyGoal(tx.state, selectGoalId(tx.state, id, this.options.command));
    actingAgent(tx, g);
    return g;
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

  /** @internal */
  operation(command: string, input: unknown): Operation {
    const { actor } = this.context();
    const opId = this.options.op_id ?? randomId('op', Math.random, 12);
    if (!/^[A-Za-z0-9][\w.:/@+=-]{0,127}$/.test(opId))
      throw invalid(
        'invalid_op_id',
        'An operation id is up to 128 letters, digits and . _ : / @ + = -, and starts with a letter or digit.',
      );
    const asked = [input, this.identity.goalId, actor.kind === 'agent' && actor.id];
    return {
      opId,
      command,
      input: asked,
      author: this.identity.author(this.repo),
      context: () => this.context(),
      refs: this.options.refs,
      asPerson: this.options.as_person && !this.options.actor,
      // An agent that a runner started has the user's keys, and nobody reads what it writes before it is pushed.
      secrets: this.options.env.LOOPX_TURN_ID ? secretValuesIn(this.options.env) : [],
    };
  }

  /** @internal Whether this session's `op_id` has been used, so that a repeat can skip its checks and go straight to the first result. */
  async isRepeat(): Promise<boolean> {
    const { op_id } = this.options;
    return op_id !== undefined && (await this.store.history(await this.store.head())).receipt(op_id) !== undefined;
  }

  /**
   * @internal One transition. `decide` is pure, runs again after a lost race, and returns a few ids for the receipt.
   * `present` builds the answer from those and the state after it, for a first run and a repeat alike.
   */
  async write<R extends object, T extends object = R>(
    command: string,
    input: unknown,
    decide: (tx: Draft) => R,
    present?: (tx: Draft, result: R) => T,
  ): Promise<Written & T> {
    const op = this.operation(command, input);
    const { transition } = await import('../../store/transition.ts');
    const settled = (tx: Draft) =>
      settledAround(tx, () => {
        this.options.precondition?.(tx);
        return decide(tx);
      });
    const { revision, tx, result, effect } = await transition(this.store, op, settled, {
      repeatable: this.options.op_id !== undefined,
    });

    const warnings = unique([...tx.warnings, ...(effect === 'written' ? await this.followUp(tx) : [])]);
    const answer = present ? present(tx, result) : (result as object as T);
    return {
      ok: true,
      revision,
      op_id: op.opId,
      changed: effect === 'written',
      ...answer,
      warnings: warnings.length ? warnings : undefined,
    };
  }

  /** @internal A transition within the session's Goal, which must not be closed. */
  change<R extends object, T extends object = R>(
    command: string,
    input: unknown,
    decide: (tx: Draft, g: GoalState) => R,
    present?: (tx: Draft, g: GoalState, result: R) => T,
  ): Promise<Written & T & { goal_id: string }> {
    const decideIn = (tx: Draft) => {
      const g = this.goal(tx);
      requireUnclosed(g);
      return { goal_id: g.goal.id, ...decide(tx, g) };
    };
    return this.write(command, input, decideIn, (tx, result) => ({
      goal_id: result.goal_id,
      ...(present ? present(tx, healthyGoal(tx.state, result.goal_id), result) : (result as object as T)),
    }));
  }
}
