import { EXIT, LoopxError } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { ownWords, QUIET_FETCH, unreachable } from '../git/fetch.ts';
import { type GitResult, gitMessage } from '../git/git.ts';
import { clearRefLock, STALE_REF_LOCK_MS } from '../git/ref-lock.ts';
import { isPartial, isShallow, type Repo, readRefs } from '../git/repo.ts';
import { type Authority, BRANCH, branchInTheWay, isNameConflict, STATE_REF } from './authority.ts';

/** The last head that was accepted. It lies where the user's own `fetch --prune` cannot move it. */
export const SEEN_REF = 'refs/loopx/seen';
/** What the last fetch brought, before it is known to descend from that. */
export const FETCHED_REF = 'refs/loopx/fetched';

/** The server turned the request away without acting on it. */
const DENIED =
  /(?:HTTP|returned error:) 4(?!08|99)\d\d|Authentication failed|could not read (?:Username|Password)|Permission.* denied/;

/** The whole history of the branch that is fetched. `--unshallow` would bring that of the user's code too. */
const WHOLE_HISTORY = `--depth=${2 ** 30}`;

export class RemoteAuthority implements Authority {
  private readonly tracking: string;
  /** The remote is a folder on this machine, so its syncing and its stale locks are ours to see to. */
  private readonly onDisk: boolean;
  /** How often in a row a push on one head has failed. */
  private failures: { from?: string; count: number } = { count: 0 };

  constructor(
    protected readonly repo: Repo,
    readonly remote: string,
  ) {
    const { config, remotes } = repo;
    const url = config.get(`remote.${remote}.pushurl`) ?? config.get(`remote.${remote}.url`) ?? remote;
    this.onDisk = /^(file:|\.{0,2}[/\\]|[A-Za-z]:[/\\])/.test(url);
    this.tracking = `refs/remotes/${remotes.includes(remote) ? remote : '-'}/${BRANCH}`;
  }

  /** A bare clone has no tracking refs, and holds its copy as a branch. */
  async known() {
    const refs = await readRefs(this.repo, [SEEN_REF, this.tracking, STATE_REF]);
    return refs.get(SEEN_REF) ?? refs.get(this.tracking) ?? refs.get(STATE_REF);
  }

  /** Brings the remote's head to `FETCHED_REF`, whatever it descends from. Returns whether the branch exists. */
  async fetch(...flags: string[]): Promise<boolean> {
    if (isPartial(this.repo)) flags.push('--no-filter');
    for (let tries = 0; ; tries++) {
      const result = await this.repo.git.run(
        [...QUIET_FETCH, ...flags, '--', this.remote, `+${STATE_REF}:${FETCHED_REF}`],
        { network: true },
      );
      if (result.ok || /couldn't find remote ref/.test(result.stderr)) return result.ok;
      const raced =
        (await clearRefLock(ownWords(result.stderr))) ||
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
    return head;
  }

  /** The write stands even if this note of it fails; the next fetch makes it again. */
  async remember(head: string) {
    const update = () => this.repo.git.run(['update-ref', SEEN_REF, head]);
    if (await clearRefLock((await update()).stderr).catch(() => false)) await update();
  }

  push(from: string | undefined, to: string): Promise<GitResult> {
    const { config, git } = this.repo;
    const mirror = `remote.${this.remote}.mirror`;
    const flags = [
      '--porcelain',
      '--progress',
      '--no-verify',
      '--no-follow-tags',
      '--no-signed',
      '--recurse-submodules=no',
      `--force-with-lease=${STATE_REF}:${from ?? ''}`,
    ];
    if (this.onDisk && !config.has(`remote.${this.remote}.receivepack`))
      flags.push('--receive-pack=git -c core.fsync=objects,reference receive-pack');
    if (isPartial(this.repo)) flags.push('--no-thin');
    const settings = config.has(mirror) ? ['-c', `${mirror}=false`] : [];
    return git.run([...settings, 'push', ...flags, '--', this.remote, `${to}:${STATE_REF}`], { network: true });
  }

  /**
   * Once anything was sent, no failure is taken at its word: the reply may be lost, and a refusal may answer a second
   * copy of a push that landed, since HTTP clients resend and a remote can have several addresses. So it is read back.
   */
  async move(from: string | undefined, to: string) {
    const { git } = this.repo;
    const began = Date.now();
    const result = await this.push(from, to);
    const slow = this.onDisk && Date.now() - began >= STALE_REF_LOCK_MS;
    const locked = await clearRefLock(this.onDisk ? result.stderr : ownWords(result.stderr)).catch(() => false);
    if (result.ok && !slow) {
      await this.remember(to);
      return true;
    }
    this.failures = { from, count: this.failures.from === from ? this.failures.count + 1 : 1 };
    const verdict = /^!.*\t(\[(?:remote )?rejected\].*)/m.exec(result.stdout.toString())?.[1];
    const sent = result.ok || /^(?:Enumerating objects|Total \d)/m.test(result.stderr);
    const denied = DENIED.test(result.stderr);
    const said = `${verdict ?? ''} ${gitMessage(result.stderr)}`.trim();
    if (!sent && verdict?.includes('stale info') && this.failures.count === 1) return false;
    if (!sent && !verdict && !result.timedOut) {
      if (!(await git.has(to))) return false;
      throw denied ? this.refused(said) : unreachable(this.remote, result);
    }
    const head = await this.fresh().catch((error: unknown) => {
      throw sent ? this.unknown(result) : error;
    });
    if (head !== from) return !!head && git.contains(head, to);
    // `git gc --prune=now` deletes a commit that no ref holds yet.
    if (!(await git.has(to))) return false;
    if (!verdict && !denied) throw this.unknown(result);
    if (isNameConflict(said)) throw branchInTheWay(`on ${redacted(this.remote)}`);
    // The winner of a race may hold the ref's lock without having moved the ref yet.
    const busy = locked || /cannot lock ref|failed to update ref|failed to lock|stale info/.test(said);
    if (busy && this.failures.count <= 5) return false;
    this.failures.count = 0;
    throw this.refused(said);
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
      },
    );
  }

  private unknown(result: GitResult) {
    const why = result.timedOut ? 'timed out' : `broke off (${gitMessage(result.stderr)})`;
    return new LoopxError(
      'outcome_unknown',
      `The push to ${redacted(this.remote)} ${why}. It did not read back, but it may still land.`,
      { exit: EXIT.unknown },
    );
  }
}
