import { EXIT, invalid, LoopxError, refused } from '../../core/errors.ts';
import { FIRST_FORMAT } from '../../core/format.ts';
import { SETTINGS_PATH } from '../../core/layout.ts';
import { redacted } from '../../core/secrets.ts';
import { defaultRemote, type Repo, readRefs } from '../../git/repo.ts';
import { type Authority, BRANCH, LocalAuthority, STATE_REF } from '../../store/authority.ts';
import { FETCHED_REF, RemoteAuthority, SEEN_REF } from '../../store/remote.ts';
import { type Attempt, Store } from '../../store/store.ts';
import { commitWithReceipt } from '../../store/transition.ts';
import { authorityOf, type Session, type Written } from '../session/session.ts';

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
  /** The remote that holds the state. State that was local, or on another remote, is published there. */
  remote?: string;
}

export interface Initialized extends Written {
  /** `local`, or the remote. */
  authority: string;
  result: 'created' | 'adopted' | 'published';
}

/** A remote that is not the authority yet. What this clone saw elsewhere does not bind it, and looking records nothing. */
class Candidate extends RemoteAuthority {
  override async known() {
    return undefined;
  }

  override async fresh() {
    return (await this.fetch()) ? (await readRefs(this.repo, [FETCHED_REF])).get(FETCHED_REF) : undefined;
  }
}

/** The remote that has been the authority until now, if the clone still has it. */
function remoteSoFar({ repo, config }: Session): string | undefined {
  if (repo.config.get('loopx.local') === 'true') return undefined;
  const chosen = repo.config.get('loopx.remote');
  if (chosen) return repo.remotes.includes(chosen) ? chosen : undefined;
  return config.state?.url ?? defaultRemote(repo);
}

function chooseAuthority(session: Session, { local, remote }: InitInput): Authority {
  const { repo, config } = session;
  if (local && remote) throw invalid('invalid_input', 'Give --local or --remote, not both.', 'loopx init --help');
  if (remote !== undefined && !repo.remotes.includes(remote)) {
    throw invalid(
      'unknown_remote',
      `This clone has no remote named ${redacted(remote)}.`,
      'git remote -v',
      'git remote add NAME URL',
    );
  }
  if (local) return new LocalAuthority(repo);
  return remote && remote !== remoteSoFar(session) ? new Candidate(repo, remote) : authorityOf(repo, config);
}

/** The newest state of the authority that is being left: what it holds or, out of reach, what was last seen of it. */
async function stateLeftBehind(repo: Repo, remote: string | undefined): Promise<string | undefined> {
  if (remote) {
    const store = new Store(repo, new RemoteAuthority(repo, remote));
    return store.head().catch((error) => (error.code === 'not_initialized' ? undefined : store.authority.known()));
  }
  const refs = await readRefs(repo, [STATE_REF, SEEN_REF]);
  return (repo.config.get('loopx.local') !== 'true' && refs.get(SEEN_REF)) || refs.get(STATE_REF);
}

/** Creates the state branch, or adopts the one that exists. It never makes a second root, and never drops a write. */
export async function init(session: Session, input: InitInput = {}): Promise<Initialized> {
  const { repo } = session;
  const store = new Store(repo, chooseAuthority(session, input));
  const { authority } = store;
  const [remote, before] = [authority.remote, remoteSoFar(session)];
  const earlierState = remote && remote === before ? undefined : await stateLeftBehind(repo, before);
  if (!remote && before && earlierState) {
    const message = `${redacted(before)} already holds ${BRANCH}, and a local copy would fork it.`;
    throw refused('state_is_shared', message, 'loopx init', 'loopx status --offline');
  }
  const op_id = session.options.op_id ?? 'init';

  const attempt = async (head: string | undefined): Promise<Attempt<Pick<Initialized, 'revision' | 'result'>>> => {
    const own = earlierState ?? (head ? undefined : (await readRefs(repo, [STATE_REF])).get(STATE_REF));
    const adopt = head && (!own || (await repo.git.contains(head, own)));
    const revision = adopt ? head : own;
    // The branch is read once, so that one which only bears the name is found out now.
    if (revision) await store.view(await store.snapshot(revision), session.context(), () => undefined);
    if (adopt) return { value: { revision: head, result: 'adopted' } };
    if (own && head && !(await repo.git.contains(own, head))) {
      const message = `This clone and ${remote ? redacted(remote) : `its branch ${BRANCH}`} each hold a state of their own. Nothing was changed.`;
      throw refused('state_diverged', message, 'loopx export --help', 'loopx doctor');
    }
    if (own) return { commit: own, value: { revision: own, result: 'published' } };
    const files = new Map([
      ['.gitattributes', ATTRIBUTES],
      ['README.md', README],
      [SETTINGS_PATH, `format: ${FIRST_FORMAT}\n`],
    ]);
    const op = { ...session.operation('init', input), opId: op_id };
    const commit = await commitWithReceipt(store, op, {
      parents: [],
      files,
      events: [{ kind: 'branch_created' }],
      context: op.context(),
    });
    return { commit, value: { revision: commit, result: 'created' } };
  };
  const outcome = await store.advance(attempt).catch((error: unknown) => {
    if (error instanceof LoopxError && error.exit === EXIT.unknown)
      error.next.push(`loopx init${input.remote ? ` --remote ${input.remote}` : ''}`);
    throw error;
  });

  if (authority instanceof Candidate) await authority.remember(outcome.revision);
  const [set, unset] = remote
    ? [input.remote && ['loopx.remote', remote], 'loopx.local']
    : [['loopx.local', 'true'], 'loopx.remote'];
  if (set) await repo.git.text(['config', ...set]);
  if (repo.config.has(unset)) await repo.git.text(['config', '--unset', unset]);
  const left =
    before && earlierState && `Other clones go on using ${redacted(before)} until they run loopx init --remote too.`;
  return {
    ok: true,
    op_id,
    changed: outcome.result !== 'adopted',
    authority: remote ? redacted(remote) : 'local',
    ...outcome,
    ...(left ? { warnings: [left] } : {}),
  };
}
