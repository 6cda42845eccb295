import { EXIT, LoopxError } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { type Authority, BRANCH, branchInTheWay, isNameConflict, type Move, STATE_REF } from './authority.ts';
import { type GitResult, gitSaid, storageError } from './git.ts';
import { clearRefLock } from './lock.ts';
import { isPartial, type Repo, readRefs } from './repo.ts';

/** The last head that was accepted. It lies where the user's own `fetch --prune` cannot move it. */
export const SEEN_REF = 'refs/loopx/seen';
/** What the last fetch brought, before it is known to descend from that. */
export const FETCHED_REF = 'refs/loopx/fetched';

/** A fetch that moves none of the user's refs. */
export const QUIET_FETCH = [
  'fetch',
  '--progress',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-prune',
  '--no-recurse-submodules',
  '--no-write-commit-graph',
  '--refmap=',
];

export function unreachable(remote: string, result: GitResult): LoopxError {
  const said = result.timedOut ? 'it did not answer in time' : gitSaid(result.stderr);
  if (
    /Read-only file system|No space left|insufficient permission|\.lock': Permission denied/.test(said) &&
    !said.includes('remote:')
  )
    return storageError(said);
  return new LoopxError(
    'remote_unreachable',
    `The remote ${redacted(remote)} could not be reached, and nothing was written: ${said}`,
    {
      exit: EXIT.unreachable,
      next: ['git remote -v', 'loopx status --offline', 'loopx doctor'],
    },
  );
}

export class RemoteAuthority implements Authority {
  private readonly tracking: string;
  private refusals = 0;

  constructor(
    private readonly repo: Repo,
    readonly remote: string,
  ) {
    this.tracking = `refs/remotes/${repo.remotes.includes(remote) ? remote : '-'}/${BRANCH}`;
  }

  async known() {
    const refs = await readRefs(this.repo, [SEEN_REF, this.tracking]);
    return refs.get(SEEN_REF) ?? refs.get(this.tracking);
  }

  /** Brings the remote's head to `FETCHED_REF`, whatever it descends from. Returns whether the branch exists. */
  async fetch(): Promise<boolean> {
    const whole = isPartial(this.repo) ? ['--no-filter'] : [];
    for (let tries = 0; ; tries++) {
      const result = await this.repo.git.run(
        [...QUIET_FETCH, ...whole, '--', this.remote, `+${STATE_REF}:${FETCHED_REF}`],
        { network: true },
      );
      if (result.ok || /couldn't find remote ref/.test(result.stderr)) return result.ok;
      const raced = (await clearRefLock(result.stderr)) || /cannot lock ref .* but expected/.test(result.stderr);
      if (!raced || tries > 3) throw unreachable(this.remote, result);
    }
  }

  async fresh() {
    const exists = await this.fetch();
    const refs = await readRefs(this.repo, [SEEN_REF, FETCHED_REF, this.tracking]);
    const [head, seen] = [exists ? refs.get(FETCHED_REF) : undefined, refs.get(SEEN_REF) ?? refs.get(this.tracking)];
    if (seen && !(head && (await this.repo.git.contains(head, seen)))) {
      const what = head
        ? `is at ${head.slice(0, 10)}, which does not descend from ${seen.slice(0, 10)}`
        : `is gone, though it was at ${seen.slice(0, 10)}`;
      throw new LoopxError(
        'history_rewritten',
        `${BRANCH} on ${redacted(this.remote)} ${what}. This clone still holds that state.`,
        {
          exit: EXIT.refused,
          next: ['loopx doctor', 'loopx status --offline'],
          facts: { seen, head },
        },
      );
    }
    if (head && head !== refs.get(SEEN_REF)) await this.remember(head);
    return head;
  }

  /** The write stands even if this note of it fails; the next fetch makes it again. */
  async remember(head: string) {
    const update = () => this.repo.git.run(['update-ref', SEEN_REF, head]);
    if (await clearRefLock((await update()).stderr)) await update();
  }

  push(from: string | undefined, to: string): Promise<GitResult> {
    const { config, git } = this.repo;
    const url = config.get(`remote.${this.remote}.pushurl`) ?? config.get(`remote.${this.remote}.url`) ?? this.remote;
    const onDisk = /^(file:|\.{0,2}[/\\]|[A-Za-z]:[/\\])/.test(url) && !config.has(`remote.${this.remote}.receivepack`);
    const flags = [
      '--porcelain',
      '--progress',
      '--no-verify',
      '--no-follow-tags',
      '--no-signed',
      '--recurse-submodules=no',
      `--force-with-lease=${STATE_REF}:${from ?? ''}`,
    ];
    if (onDisk) flags.push('--receive-pack=git -c core.fsync=objects,reference receive-pack');
    if (isPartial(this.repo)) flags.push('--no-thin');
    return git.run(['push', ...flags, '--', this.remote, `${to}:${STATE_REF}`], { network: true });
  }

  /** Git's message does not tell a lost race from a refusal or a lost reply, so every failure is read back. */
  async move(from: string | undefined, to: string): Promise<Move> {
    const result = await this.push(from, to);
    if (result.ok) {
      this.refusals = 0;
      await this.remember(to);
      return { moved: true };
    }
    const verdict = /^!.*\[(?:remote )?rejected\].*/m.exec(result.stdout.toString())?.[0].split('\t').at(-1);
    const sent =
      !verdict && /^Total \d+/m.test(result.stderr.replaceAll('\r', '\n')) && !/HTTP 4\d\d/.test(result.stderr);
    const denied = /\b40[13]\b|Authentication failed|could not read Username|Permission.* denied/.test(result.stderr);
    const said = `${verdict ?? ''} ${gitSaid(result.stderr)}`.trim();
    if (!verdict && !sent && !result.timedOut) throw denied ? this.refused(said) : unreachable(this.remote, result);
    const head = await this.fresh().catch((error: unknown) => {
      throw sent ? this.unknown(result) : error;
    });
    if (head && head !== from)
      return !verdict && (await this.repo.git.contains(head, to)) ? { moved: true } : { moved: false, head };
    if (!verdict) throw this.unknown(result);
    if (isNameConflict(said)) throw branchInTheWay(`on ${this.remote}`);
    // The winner of a race may hold the ref's lock without having moved the ref yet.
    const busy =
      (await clearRefLock(result.stderr)) ||
      /cannot lock ref|failed to update ref|failed to lock|stale info/.test(said);
    if (busy && this.refusals++ < 5) return { moved: false, head };
    throw this.refused(said);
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
    const why = result.timedOut ? 'timed out' : `broke off (${gitSaid(result.stderr)})`;
    return new LoopxError(
      'outcome_unknown',
      `The push to ${redacted(this.remote)} ${why}. It did not read back, but it may still land.`,
      { exit: EXIT.unknown },
    );
  }
}
