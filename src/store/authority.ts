import { existsSync } from 'node:fs';
import { EXIT, LoopxError, refused } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { shellWord } from '../core/text.ts';
import { gitMessage } from '../git/git.ts';
import { clearRefLock, STALE_REF_LOCK_MS } from '../git/ref-lock.ts';
import { branchRefused, localUpdateLines, type RefUpdate } from '../git/ref-update.ts';
import { RefReader, type Repo, readRefs } from '../git/repo.ts';
import { storageError } from '../system/storage-error.ts';

export const BRANCH = 'loopx/state';
export const STATE_REF = `refs/heads/${BRANCH}`;

/** The copy of the state branch that counts: a remote's or this clone's own. A write is real once that copy has moved. */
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

export const branchNameConflict = (where: string) =>
  refused(
    'branch_name_conflict',
    `A branch named "loopx" or "${BRANCH}/…" ${where} makes the branch ${BRANCH} impossible. Rename it.`,
    'git branch -m loopx loopx-work',
  );

export const isNameConflict = (said: string) =>
  /' exists; cannot create '|refname conflict|non-empty directory/.test(said);

export class LocalAuthority implements Authority {
  private checkedOutIn = '';

  private readonly branch: RefReader;

  constructor(private readonly repo: Repo) {
    this.branch = new RefReader(repo, STATE_REF);
  }

  known() {
    return this.branch.read();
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
    const locked = await clearRefLock(result.stderr, this.repo.commonDir);
    const other = refs.find(({ ref }) => result.stderr.includes(`'${ref}'`));
    if (other && result.stderr.includes('but expected')) return false;
    if (other && !locked) throw branchRefused(undefined, other.ref, gitMessage(result.stderr));
    if (isNameConflict(result.stderr)) throw branchNameConflict('in this clone');
    const head = await this.fresh();
    if (head !== from) return !!head && git.contains(head, to);
    // `git gc --prune=now` deletes a commit that no ref holds yet.
    if (locked || !(await git.has(to))) return false;
    throw storageError(gitMessage(result.stderr));
  }
}

export const notInitialized = (remote?: string) =>
  new LoopxError(
    'not_initialized',
    `${remote ? `The remote ${redacted(remote)}` : 'This repository'} has no ${BRANCH} branch yet.`,
    {
      exit: EXIT.input,
      next: ['loopx init'],
    },
  );
