import { EXIT, invalid, LoopxError, refused } from '../../core/errors.ts';
import type { StateEvent } from '../../core/events/events.ts';
import { FORMAT } from '../../core/format.ts';
import { SETTINGS_PATH } from '../../core/layout.ts';
import { redacted } from '../../core/secrets.ts';
import { shellWord } from '../../core/text.ts';
import { addressOf } from '../../git/address.ts';
import { defaultRemote, type Repo, readRefs } from '../../git/repo.ts';
import { isOn } from '../../git/settings.ts';
import { type Authority, BRANCH, LocalAuthority, STATE_REF } from '../../store/authority.ts';
import { chooseRemote, hasHeldState, locationUnclear, STATE_URL, staleBranch } from '../../store/location.ts';
import { FETCHED_REF, RemoteAuthority, SEEN_REF } from '../../store/remote.ts';
import { type Attempt, Store } from '../../store/store.ts';
import { commitWithReceipt } from '../../store/transition.ts';
import { CONFIG_PATH } from '../config/loaded.ts';
import type { Session, Written } from '../session/session.ts';
import { authorityAt, findStateLocation, type StateLocation } from '../session/state-location.ts';
import { consentRequired, isPublic } from './public.ts';

const README = `# loopx state

This branch holds the Goals, Todos, Gates, evidence and receipts that git-loopx keeps for this repository.
Each commit is one transition, so \`git log\` reads as the story of the work.

There is no need to check it out. Run \`loopx status\` in any clone, and change the plan with \`loopx\` or by a
pull request against this branch. Nothing here is ever executed. Do not force-push or delete the branch.
`;

/**
 * An edit by hand on Windows must not turn the line ends of a whole file. As a fifth entry, this also makes the top
 * tree large enough for git to store it as a delta, which saves 80 bytes in every transition.
 */
const ATTRIBUTES = '* text eol=lf\n';

export interface InitInput {
  /** Keep the state in this clone alone. */
  local?: boolean;
  /** The remote that holds the state, by name or URL. State that was local, or on another remote, is published there. */
  remote?: string;
  /** The person agrees that the state goes to a repository that anybody can read. */
  public?: boolean;
}

export interface Initialized extends Written {
  /** `local`, or the remote. */
  authority: string;
  result: 'created' | 'adopted' | 'published';
}

type Outcome = Pick<Initialized, 'revision' | 'result'> & { warnings: string[] };

/** A remote that is not the authority yet. What this clone saw elsewhere does not bind it, and looking records nothing. */
class NewRemote extends RemoteAuthority {
  override async known() {
    return undefined;
  }

  override async fresh() {
    return (await this.fetch()) ? (await readRefs(this.repo, [FETCHED_REF])).get(FETCHED_REF) : undefined;
  }
}

const looksLikeUrl = (remote: string) => /[:/\\]/.test(remote);

async function chooseAuthority(repo: Repo, location: StateLocation, { local, remote }: InitInput): Promise<Authority> {
  if (local && remote) throw invalid('invalid_input', 'Give --local or --remote, not both.', 'loopx init --help');
  if (local) return new LocalAuthority(repo);
  if (remote === undefined) return authorityAt(repo, location);
  if (!repo.remotes.includes(remote) && !looksLikeUrl(remote)) {
    throw invalid(
      'unknown_remote',
      `This clone has no remote named ${redacted(remote)}.`,
      'git remote -v',
      'git remote add NAME URL',
    );
  }
  return (await hasHeldState(repo, remote)) && remote === location.remote
    ? new RemoteAuthority(repo, remote)
    : new NewRemote(repo, remote);
}

/** The newest state of the authority that is being left: what it holds or, out of reach, what was last seen of it. */
async function stateLeftBehind(repo: Repo, remote: string | undefined): Promise<string | undefined> {
  if (remote) {
    const store = new Store(repo, new RemoteAuthority(repo, remote));
    return store.head().catch((error) => (error.code === 'not_initialized' ? undefined : store.authority.known()));
  }
  const refs = await readRefs(repo, [STATE_REF, SEEN_REF]);
  return (!isOn(repo.config.get('loopx.local')) && refs.get(SEEN_REF)) || refs.get(STATE_REF);
}

/** A forge makes the first branch that it gets the default, and runs workflows only from that. */
async function requireCodeBranch(repo: Repo, remote: string) {
  const code = defaultRemote(repo);
  if (!code || addressOf(repo, code) !== addressOf(repo, remote)) return;
  if ((await repo.git.maybe(['ls-remote', '--heads', '--', remote], { network: true })) !== '') return;
  const message = `${redacted(remote)} has no branch yet, so ${BRANCH} would become its default branch. Push your code first. Nothing was changed.`;
  throw refused('remote_empty', message, `git push -u ${shellWord(code)} HEAD`, 'loopx init');
}

async function firstCommit(session: Session, store: Store, input: InitInput, opId: string) {
  const files = new Map([
    ['.gitattributes', ATTRIBUTES],
    ['README.md', README],
    [SETTINGS_PATH, `format: ${FORMAT}\n`],
  ]);
  const op = { ...session.operation('init', input), opId };
  const warnings: string[] = [];
  const events: StateEvent[] = [{ kind: 'branch_created' }];
  const commit = await commitWithReceipt(store, op, { parents: [], files, events, context: op.context(), warnings });
  return { commit, value: { revision: commit, result: 'created' as const, warnings } };
}

/** Records the choice in git's config. Once a remote has the state, a local branch could only be pushed over it. */
async function recordChoice(repo: Repo, remote: string | undefined, input: InitInput, head: string) {
  const { git, config } = repo;
  const [set, unset] = remote
    ? [input.remote && ['loopx.remote', remote], ['loopx.local', ...(input.remote ? [STATE_URL] : [])]]
    : [['loopx.local', 'true'], ['loopx.remote']];
  if (set) await git.text(['config', '--', ...set]);
  for (const key of unset) if (config.has(key)) await git.run(['config', '--unset', key]);
  const stale = remote && (await staleBranch(repo, head));
  if (stale) await git.run(['update-ref', '-d', STATE_REF, stale]);
}

/** Creates the state branch, or adopts the one that exists. It never makes a second root, and never drops a write. */
export async function init(session: Session, { public: isAgreed, ...input }: InitInput = {}): Promise<Initialized> {
  const { repo } = session;
  const location = await findStateLocation(repo, session.config);
  const authority = await chooseAuthority(repo, location, input);
  const store = new Store(repo, authority);
  const { remote } = authority;
  const before =
    location.remote && (repo.remotes.includes(location.remote) || looksLikeUrl(location.remote))
      ? location.remote
      : undefined;
  const moves = !remote || authority instanceof NewRemote;
  const earlierState = moves ? await stateLeftBehind(repo, before) : undefined;
  if (!remote && before && earlierState) {
    const message = `${redacted(before)} already holds ${BRANCH}, and a local copy would fork it.`;
    throw refused('state_is_shared', message, 'loopx init', 'loopx status --offline');
  }
  const op_id = session.options.op_id ?? 'init';

  const requireConsent = async () => {
    if (!remote || isAgreed || session.options.agrees_to_public) return;
    if (await isPublic(session, remote, remote === location.remote)) throw consentRequired(remote, !!input.remote);
  };

  const attempt = async (head: string | undefined): Promise<Attempt<Outcome>> => {
    const own = earlierState ?? (head ? undefined : (await readRefs(repo, [STATE_REF])).get(STATE_REF));
    const adopt = head && (!own || (await repo.git.contains(head, own)));
    const revision = adopt ? head : own;
    // The branch is read once, so that one which only bears the name is found out now.
    if (revision) await store.view(await store.snapshot(revision), session.context(), () => undefined);
    if (adopt) return { value: { revision: head, result: 'adopted', warnings: [] } };
    if (!head && remote) await requireCodeBranch(repo, remote);
    if (!own) return requireConsent().then(() => firstCommit(session, store, input, op_id));
    const there = remote ? redacted(remote) : `its branch ${BRANCH}`;
    if (head && !(await repo.git.contains(own, head))) {
      const message = `This clone and ${there} each hold a state of their own. Nothing was changed.`;
      const follow = remote ? [`git config loopx.remote ${shellWord(there)} && loopx doctor --accept-rewrite`] : [];
      throw refused('state_diverged', message, 'loopx export --help', 'loopx doctor', ...follow);
    }
    if (remote && !input.remote) {
      const error = locationUnclear(`This clone has a branch ${BRANCH}, and ${there} has none.`, [remote]);
      error.next.unshift('loopx init --local');
      throw error;
    }
    if (!head) await requireConsent();
    const warnings =
      remote && !head ? [`${there} did not have the state. Everyone who can read it now sees the whole history.`] : [];
    return { commit: own, value: { revision: own, result: 'published', warnings } };
  };
  const { warnings, ...outcome } = await store.advance(attempt).catch((error: unknown) => {
    if (error instanceof LoopxError && error.exit === EXIT.unknown)
      error.next.push(`${input.remote ? chooseRemote(input.remote) : 'loopx init'}${isAgreed ? ' --public' : ''}`);
    throw error;
  });

  if (authority instanceof NewRemote) await authority.remember(outcome.revision);
  await recordChoice(repo, remote, input, outcome.revision);
  if (before && before !== remote && earlierState && outcome.result === 'published')
    warnings.push(`Other clones go on using ${redacted(before)} until they run loopx init --remote too.`);
  if (before && remote && before !== remote && outcome.result === 'created')
    warnings.push(
      `Other clones look for the state on ${redacted(before)}. Run loopx init --remote in each, or commit its URL as state.url in ${CONFIG_PATH}.`,
    );
  return {
    ok: true,
    op_id,
    changed: outcome.result !== 'adopted',
    authority: remote ? redacted(remote) : 'local',
    ...outcome,
    ...(warnings.length > 0 ? { warnings: [warnings.join(' ')] } : {}),
  };
}
