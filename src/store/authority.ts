import { EXIT, LoopxError, refused } from '../core/errors.ts';
import { gitSaid, storageError } from './git.ts';
import { clearRefLock } from './lock.ts';
import { type Repo, readRefs } from './repo.ts';

export const BRANCH = 'loopx/state';
export const STATE_REF = `refs/heads/${BRANCH}`;

/** When the ref did not move, another writer came first, and the command must be decided again on `head`. */
export type Move = { moved: true } | { moved: false; head: string | undefined };

/** The ref whose moving makes a write real. */
export interface Authority {
  /** The remote's name or URL. Unset when the local branch is the authority. */
  readonly remote?: string;
  /** The head as it was last seen, with no network. */
  known(): Promise<string | undefined>;
  /** The head as it is now. */
  fresh(): Promise<string | undefined>;
  /** Compare-and-swap. */
  move(from: string | undefined, to: string): Promise<Move>;
}

export const branchInTheWay = (where: string) =>
  refused(
    'branch_name_conflict',
    `A branch named "loopx" or "${BRANCH}/…" ${where} makes the branch ${BRANCH} impossible. Rename it.`,
    'git branch -m loopx loopx-work',
  );

export const isNameConflict = (said: string) =>
  /' exists; cannot create '|refname conflict|non-empty directory/.test(said);

export class LocalAuthority implements Authority {
  constructor(private readonly repo: Repo) {}

  known() {
    return this.fresh();
  }

  async fresh() {
    return (await readRefs(this.repo, [STATE_REF])).get(STATE_REF);
  }

  async move(from: string | undefined, to: string): Promise<Move> {
    const result = await this.repo.git.run(['update-ref', STATE_REF, to, from ?? '']);
    if (result.ok) return { moved: true };
    if (isNameConflict(result.stderr)) throw branchInTheWay('in this clone');
    const head = await this.fresh();
    if (head !== from || (await clearRefLock(result.stderr))) return { moved: false, head };
    throw storageError(gitSaid(result.stderr));
  }
}

export const notInitialized = (remote?: string) =>
  new LoopxError(
    'not_initialized',
    `${remote ? `The remote ${remote}` : 'This repository'} has no ${BRANCH} branch yet.`,
    {
      exit: EXIT.input,
      next: ['loopx init'],
    },
  );
