import { invalid, refused } from '../core/errors.ts';
import { SETTINGS_PATH } from '../core/layout.ts';
import { FORMAT } from '../core/model.ts';
import { redacted } from '../core/secrets.ts';
import { BRANCH, LocalAuthority, STATE_REF } from '../store/authority.ts';
import { RemoteAuthority, SEEN_REF } from '../store/remote.ts';
import { defaultRemote, readRefs } from '../store/repo.ts';
import { Store } from '../store/store.ts';
import { commitWithReceipt } from '../store/transition.ts';
import { authorityOf, type Session, type Written } from './session.ts';

const README = `# loopx state

This branch holds the Goals, Todos, Gates, evidence and receipts that git-loopx keeps for this repository.
Each commit is one transition, so \`git log\` reads as the story of the work.

There is no need to check it out. Run \`loopx status\` in any clone, and change the plan with \`loopx\` or by a
pull request against this branch. Nothing here is ever executed. Do not force-push or delete the branch.
`;

export interface InitInput {
  /** Keep the state in this clone alone. */
  local?: boolean;
  /** The remote that holds the state. State that was local until now is published there. */
  remote?: string;
}

export interface Initialized extends Written {
  /** `local`, or the remote. */
  authority: string;
  result: 'created' | 'adopted' | 'published';
}

function chooseAuthority({ repo, config }: Session, { local, remote }: InitInput) {
  if (local && remote) throw invalid('invalid_input', 'Give --local or --remote, not both.', 'loopx init --help');
  if (remote !== undefined && !repo.remotes.includes(remote)) {
    throw invalid(
      'unknown_remote',
      `This clone has no remote named ${redacted(remote)}.`,
      'git remote -v',
      'git remote add NAME URL',
    );
  }
  return local ? new LocalAuthority(repo) : remote ? new RemoteAuthority(repo, remote) : authorityOf(repo, config);
}

/** Creates the state branch, or adopts the one that exists. It never makes a second root. */
export async function init(session: Session, input: InitInput = {}): Promise<Initialized> {
  const { repo } = session;
  const store = new Store(repo, chooseAuthority(session, input));
  const { remote } = store.authority;
  const origin = repo.config.get('loopx.remote') ?? defaultRemote(repo);
  const refs = await readRefs(repo, [STATE_REF, SEEN_REF, `refs/remotes/${origin}/${BRANCH}`]);
  const shared = refs.get(SEEN_REF) ?? refs.get(`refs/remotes/${origin}/${BRANCH}`);
  if (!remote && shared && repo.remotes.length && repo.config.get('loopx.local') !== 'true') {
    throw refused('state_is_shared', `A remote already holds ${BRANCH}, and a local copy would fork it.`, 'loopx init');
  }
  const own = refs.get(STATE_REF);
  const op_id = session.options.op_id ?? 'init';

  const outcome = await store.advance<Pick<Initialized, 'revision' | 'result'>>(async (head) => {
    const ahead = own && own !== head && !(head && (await repo.git.contains(head, own)));
    if (ahead && head && repo.config.get('loopx.local') === 'true') {
      throw refused(
        'state_diverged',
        `This clone and ${remote} each hold a state of their own. Nothing was changed.`,
        'loopx export --help',
        'loopx doctor',
      );
    }
    if (head) return { value: { revision: head, result: 'adopted' } };
    if (own) return { commit: own, value: { revision: own, result: 'published' } };
    const files = new Map([
      ['README.md', README],
      [SETTINGS_PATH, `format: ${FORMAT}\n`],
    ]);
    const op = { ...session.operation('init', input), opId: op_id };
    const commit = await commitWithReceipt(store, op, {
      parents: [],
      files,
      events: [{ text: 'Create the state branch' }],
      context: op.context(),
    });
    return { commit, value: { revision: commit, result: 'created' } };
  });

  const [set, unset] = remote
    ? [input.remote && ['loopx.remote', remote], 'loopx.local']
    : [['loopx.local', 'true'], 'loopx.remote'];
  if (set) await repo.git.text(['config', ...set]);
  if (repo.config.has(unset)) await repo.git.text(['config', '--unset', unset]);
  // The branch is read once, so that one which only bears the name is found out now.
  await store.view(await store.snapshot(outcome.revision), session.context(), () => undefined);
  return {
    ok: true,
    op_id,
    changed: outcome.result !== 'adopted',
    authority: remote ? redacted(remote) : 'local',
    ...outcome,
  };
}
