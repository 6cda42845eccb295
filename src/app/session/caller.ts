import { actingAgent } from '../../core/agent.ts';
import type { Context, Draft } from '../../core/draft.ts';
import { healthyGoal, selectGoalId } from '../../core/goal/select.ts';
import type { Config, GoalState } from '../../core/model.ts';
import { parseTime } from '../../core/time.ts';
import type { Repo } from '../../git/repo.ts';
import type { LoadedConfig } from '../config/loaded.ts';
import { Identity } from './identity.ts';
import { LocalFiles } from './local.ts';
import type { SessionOptions } from './options.ts';

/** @internal The work tree that a caller is in. */
export interface Place {
  repo: Repo;
  loaded: LoadedConfig;
}

/** Who calls, from which work tree, with which options, and at what time. */
export class Caller {
  readonly options: SessionOptions;
  /** @internal */
  readonly repo: Repo;
  /** @internal */
  readonly identity: Identity;
  /** @internal */
  readonly local: LocalFiles;
  readonly config: Config;
  /** @internal */
  protected readonly loaded: LoadedConfig;

  /** @internal */
  protected constructor(options: SessionOptions, { repo, loaded }: Place) {
    this.options = options;
    this.repo = repo;
    this.loaded = loaded;
    this.config = loaded.config;
    this.local = new LocalFiles(repo);
    this.identity = new Identity(this.local, options.env, options);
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
}
