import { existsSync } from 'node:fs';
import { EXIT, LoopxError, refused } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import { gitMessage } from '../git/git.ts';
import { clearRefLock, STALE_REF_LOCK_MS } from '../git/ref-lock.ts';
import { branchRefused, localUpdateLines, type RefUpdate } from '../git/ref-update.ts';
import { looseRef, type Repo, readRefs } from '../git/repo.ts';
import { storageError } from '../system/storage-error.ts';

export const BRANCH = 'loopx/state';
export const STATE_REF = `refs/heads/${BRANCH}`;

/** The ref whose moving makes a write real. */
export interface Authority {
  /** The remote's name or URL. Unset when the local branch is the authority. */
  readonly remote?: string;
  /** The head as it was last seen, with no network. */
  known(): Promise<string | undefined>;
  /** The head as it is now. */
  fresh(): Promise<string | undefined>;
  /**
   * Compare-and-swap. False when `to` did not land and never will: the command must be decided again on a fresh head.
   * `refs` move with it, and fail it as they would fail `pushRefs`.
   */
  move(from: string | undefined, to: string, refs?: RefUpdate[]): Promise<boolean>;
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
  private checkedOutIn = '';

  constructor(private readonly repo: Repo) {}

  async known() {
    return looseRef(this.repo, STATE_REF) ?? this.fresh();
  }

  async fresh() {
    const found = (await readRefs(this.repo, [STATE_REF], '%(objectname) %(worktreepath)')).get(STATE_REF);
    const [head, ...path] = found?.split(' ') ?? [];
    this.checkedOutIn = path.join(' ');
    return head;
  }

  async move(from: string | undefined, to: string, refs: RefUpdate[] = []) {
    const { git } = this.repo;
    if (this.checkedOutIn && existsSync(this.checkedOutIn)) {
      throw refused(
        'state_checked_out',
        `${BRANCH} is checked out in ${this.checkedOutIn}, where the next commit would undo this write. Nothing was written.`,
        `git -C ${shellWord(this.checkedOutIn)} switch --detach`,
      );
    }
    const others = await localUpdateLines(this.repo, refs);
    const lines = [`update ${STATE_REF} ${to} ${from ?? '0'.repeat(to.length)}`, ...others];
    const began = Date.now();
    const result = await git.run(['update-ref', '--stdin'], { input: `${lines.join('\n')}\n` });
    if (result.ok && Date.now() - began < STALE_REF_LOCK_MS) return true;
    const other = refs.find(({ ref }) => result.stderr.includes(`'${ref}'`));
    if (other && result.stderr.includes('but expected')) return false;
    if (other && !(await clearRefLock(result.stderr)))
      throw branchRefused(undefined, other.ref, gitMessage(result.stderr));
    if (isNameConflict(result.stderr)) throw branchInTheWay('in this clone');
    const head = await this.fresh();
    if (head !== from) return !!head && git.contains(head, to);
    // `git gc --prune=now` deletes a commit that no ref holds yet.
    if ((await clearRefLock(result.stderr)) || !(await git.has(to))) return false;
    throw storageError(gitMessage(result.stderr));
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
