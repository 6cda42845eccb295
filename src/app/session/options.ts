import type { Actor, Draft } from '../../core/draft.ts';
import type { RefUpdate } from '../../git/ref-update.ts';
import type { Env } from '../../system/env.ts';
import type { Declared } from './identity.ts';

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
  /** @internal Whether the person has said that what looks like a secret is none. Unset, `as_person` may say so. */
  not_secret?: boolean;
  /** @internal The person has agreed on a terminal that the state may be created in a public repository. */
  agrees_to_public?: boolean;
  /** @internal The caller posts to the forge itself, so its writes start no workflow. */
  postsToForge?: boolean;
  /** @internal Branches of the code that a write moves in the same push. They must be on the state's remote. */
  refs?: RefUpdate[];
  /** @internal Runs before each write decides, on the same state, and throws if the caller acted on an outdated view. */
  precondition?: (tx: Draft) => void;
}

export interface SessionOptions extends CallOptions {
  cwd: string;
  env: Env;
  /** Git may prompt for credentials. */
  interactive?: boolean;
}
