import { EXIT, LoopxError } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { folderOf } from '../git/address.ts';
import { ownWords, QUIET_FETCH, unreachable, WHOLE_HISTORY } from '../git/fetch.ts';
import { clearLocksOf, type Pushed, push, type RefUpdate, wasBusy, wordsAbout } from '../git/push.ts';
import { clearRefLock, STALE_REF_LOCK_MS } from '../git/ref-lock.ts';
import {
  BUSY_TRIES,
  branchRefused,
  outcomeUnknown,
  pushRefs,
  refToBlame,
  remoteTips,
  stillToDo,
  withoutRefusedDeletions,
} from '../git/ref-update.ts';
import { isShallow, RefReader, type Repo, readRefs, withAllFiles } from '../git/repo.ts';
import { type Authority, BRANCH, branchNameConflict, isNameConflict, STATE_REF } from './authority.ts';
import { noteLocation, requireOneRepository, trackingRef } from './location.ts';

/** The last head that was accepted. It lies where the user's own `fetch --prune` cannot move it. */
export const SEEN_REF = 'refs/loopx/seen';
/** What the last fetch brought, before it is known to descend from that. */
export const FETCHED_REF = 'refs/loopx/fetched';
/** Where a repair keeps the commit that it replaces, so that nothing is lost. */
export const SET_ASIDE = 'refs/loopx/set-aside/';

export class RemoteAuthority implements Authority {
  private readonly tracking: string;
  private readonly seen: RefReader;
  /** How often in a row a push on one head has failed. */
  private failures: { from?: string; count: number } = { count: 0 };
  private lacksAtomic = false;

  constructor(
    protected readonly repo: Repo,
    readonly remote: string,
  ) {
    this.seen = new RefReader(repo, SEEN_REF);
    this.tracking = trackingRef(repo.remotes.includes(remote) ? remote : '-');
  }

  /** A bare clone has no tracking refs, and holds its copy as a branch. */
  async known() {
    const seen = await this.seen.read();
    if (seen) return seen;
    const refs = await readRefs(this.repo, [this.tracking, STATE_REF]);
    return refs.get(this.tracking) ?? refs.get(STATE_REF);
  }

  /** Brings the remote's head to `FETCHED_REF`, whatever it descends from. Returns whether the branch exists. */
  async fetch(...flags: string[]): Promise<boolean> {
    flags.push(...withAllFiles(this.repo));
    for (let tries = 0; ; tries++) {
      const result = await this.repo.git.run(
        [...QUIET_FETCH, ...flags, '--', this.remote, `+${STATE_REF}:${FETCHED_REF}`],
        { network: true },
      );
      if (result.ok || /couldn't find remote ref/.test(result.stderr)) return result.ok;
      const raced =
        (await clearRefLock(ownWords(result.stderr), this.repo.commonDir)) ||
        /but expected|old value|already exists|temporary file: No such/.test(result.stderr);
      if (!raced || tries > 3) throw unreachable(this.remote, result);
    }
  }

  async fresh() {
    const { git } = this.repo;
    const look = async (...flags: string[]) => {
      const exists = await this.fetch(...flags);
      const refs = await readRefs(this.repo, [SEEN_REF, FETCHED_REF, this.tracking]);
      return { refs, head: exists ? refs.get(FETCHED_REF) : undefined };
    };
    let { refs, head } = await look();
    const seen = refs.get(SEEN_REF) ?? refs.get(this.tracking);
    const descends = async () => !seen || (!!head && (await git.contains(head, seen)));
    if (!(await descends())) {
      // `seen` may have moved on during the fetch, or the user's own shallow fetch may hide the commits between.
      ({ refs, head } = await look(...(isShallow(this.repo) ? [WHOLE_HISTORY] : [])));
      if (!(await descends())) throw this.rewritten(seen as string, head);
    }
    if (head && head !== refs.get(SEEN_REF)) await this.remember(head);
    else if (head) await noteLocation(this.repo, this.remote);
    return head;
  }

  /** The write stands even if this note of it fails; the next fetch makes it again. */
  async remember(head: string) {
    const update = () => this.repo.git.run(['update-ref', SEEN_REF, head]);
    if (await clearRefLock((await update()).stderr, this.repo.commonDir).catch(() => false)) await update();
    await noteLocation(this.repo, this.remote);
  }

  async move(from: string | undefined, to: string, refs: RefUpdate[] = []): Promise<boolean> {
    const { repo, remote } = this;
    requireOneRepository(repo, remote);
    if (refs.length > 0 && this.lacksAtomic) {
      // The other refs cannot be taken back, so they move only for a write that was decided on the true head.
      if ((await this.fresh()) !== from) return false;
      await pushRefs(repo, remote, refs);
      return this.move(from, to);
    }
    const state = { ref: STATE_REF, from: from ?? null, to };
    const began = Date.now();
    // Where the remote has no tracking refs, as in a private clone, the push itself notes the new head.
    const tracks = repo.remotes.includes(remote) && !remote.includes('=') && !repo.config.has(`remote.${remote}.fetch`);
    const noting = tracks ? [`remote.${remote}.fetch=+${STATE_REF}:${SEEN_REF}`] : [];
    const pushed = await push(repo, remote, [...refs, state], refs.length > 0 ? ['--atomic'] : [], noting);
    // In a folder on this machine, another writer may have taken the lock of so slow a push for stale.
    const slow = Date.now() - began >= STALE_REF_LOCK_MS && folderOf(repo, remote);
    if (pushed.ok && !slow) {
      // Git also moves its tracking ref, and only complains if that is locked.
      await clearLocksOf(repo, remote, pushed);
      await (tracks && (await this.seen.read()) === to ? noteLocation(repo, remote) : this.remember(to));
      return true;
    }
    if (refs.length === 0 || !pushed.lacksAtomic) return this.afterDoubtfulPush(pushed, from, to, refs);
    this.lacksAtomic = true;
    return this.move(from, to, refs);
  }

  /**
   * Once anything was sent, no failure is taken at its word: the reply may be lost, and a refusal may answer a second
   * copy of a push that landed, since HTTP clients resend. So it is read back.
   */
  private async afterDoubtfulPush(pushed: Pushed, from: string | undefined, to: string, refs: RefUpdate[]) {
    const { repo, remote } = this;
    const { sent, denied, rejected } = pushed;
    const locked = await clearLocksOf(repo, remote, pushed);
    this.failures = { from, count: this.failures.from === from ? this.failures.count + 1 : 1 };
    if (!sent && rejected.get(STATE_REF)?.includes('stale info') && this.failures.count === 1) return false;
    if (!sent && rejected.size === 0 && !pushed.timedOut) {
      if (!(await repo.git.has(to))) return false;
      throw denied ? this.refused(wordsAbout(pushed, STATE_REF)) : unreachable(remote, pushed);
    }
    const head = await this.fresh().catch((error: unknown) => {
      throw sent ? outcomeUnknown(remote, pushed) : error;
    });
    if (head !== from) return !!head && repo.git.contains(head, to);
    // `git gc --prune=now` deletes a commit that no ref holds yet.
    if (!(await repo.git.has(to))) return false;
    if (rejected.size === 0 && !denied) throw outcomeUnknown(remote, pushed);

    const open = refs.length > 0 ? stillToDo(refs, await remoteTips(repo, remote, refs)) : [];
    if (open.length < refs.length) return this.move(from, to, open);
    const ref = refToBlame([...refs, { ref: STATE_REF }], pushed);
    const said = wordsAbout(pushed, ref);
    if (ref === STATE_REF && isNameConflict(said)) throw branchNameConflict(`on ${redacted(remote)}`);
    // The winner of a race may hold the ref's lock without having moved the ref yet.
    if ((locked || wasBusy(said)) && this.failures.count <= BUSY_TRIES) return false;
    const rest = withoutRefusedDeletions(refs, pushed);
    if (rest.length < refs.length) return this.move(from, to, rest);
    this.failures.count = 0;
    throw ref === STATE_REF ? this.refused(said) : branchRefused(remote, ref, said);
  }

  private rewritten(seen: string, head: string | undefined) {
    const what = head
      ? `is at ${head.slice(0, 10)}, which does not descend from ${seen.slice(0, 10)}`
      : `is gone, though it was at ${seen.slice(0, 10)}`;
    return new LoopxError(
      'history_rewritten',
      `${BRANCH} on ${redacted(this.remote)} ${what}. This clone still holds that state.`,
      { exit: EXIT.refused, next: ['loopx doctor', 'loopx status --offline'], facts: { seen, head } },
    );
  }

  private refused(said: string) {
    return new LoopxError(
      'push_refused',
      `The remote ${redacted(this.remote)} refused the push to ${BRANCH}, and nothing was written: ${said}`,
      {
        exit: EXIT.unreachable,
        next: ['loopx doctor', 'loopx proposal open PLAN.yaml --name NAME --branch BRANCH'],
        facts: { ref: STATE_REF },
      },
    );
  }
}
