import { EXIT, LoopxError, refused } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { QUIET_FETCH, unreachable } from '../git/fetch.ts';
import { gitMessage } from '../git/git.ts';
import { isPartial, type Repo, readRefs } from '../git/repo.ts';
import { STATE_REF } from './authority.ts';
import type { Store } from './store.ts';

/** Branches of the repository that holds the state: the remote, or else this clone. */

export const PROPOSALS = 'refs/heads/loopx/proposal/';
const MIRROR = 'refs/loopx/proposals/';
const SCRATCH = 'refs/loopx/proposed';

async function fetch({ repo }: Store, remote: string, refspec: string): Promise<boolean> {
  const flags = ['--prune', '--no-prune-tags', ...(isPartial(repo) ? ['--no-filter'] : [])];
  const result = await repo.git.run([...QUIET_FETCH, ...flags, '--', remote, refspec], { network: true });
  if (result.ok || /couldn't find remote ref/.test(result.stderr)) return result.ok;
  throw unreachable(remote, result);
}

/** The head of each proposal, by name. */
export async function proposalHeads(store: Store, { offline = false } = {}): Promise<Map<string, string>> {
  const { remote } = store.authority;
  if (remote && !offline) await store.locked(() => fetch(store, remote, `+${PROPOSALS}*:${MIRROR}*`));
  const folder = remote ? MIRROR : PROPOSALS;
  const refs = [...(await readRefs(store.repo, [folder]))].filter(([ref]) => ref);
  return new Map(refs.map(([ref, head]) => [ref.slice(folder.length), head]));
}

/** The commit at a ref, such as `refs/pull/7/head`, with its objects brought here. */
export async function headOf(store: Store, ref: string): Promise<string | undefined> {
  const { repo, authority } = store;
  const { remote } = authority;
  if (!ref.startsWith('refs/') || !(await repo.git.run(['check-ref-format', ref])).ok) return undefined;
  if (!remote) return (await readRefs(repo, [ref])).get(ref);
  return store.locked(async () =>
    (await fetch(store, remote, `+${ref}:${SCRATCH}`)) ? (await readRefs(repo, [SCRATCH])).get(SCRATCH) : undefined,
  );
}

/** Pushes one refspec and nothing else, whatever the user's settings add to a push. */
export function push({ git, config }: Repo, remote: string, refspec: string, flag: string) {
  const mirror = `remote.${remote}.mirror`;
  const settings = config.has(mirror) ? ['-c', `${mirror}=false`] : [];
  const flags = ['--porcelain', '--progress', '--no-verify', '--no-follow-tags', '--no-signed', '--no-thin', flag];
  return git.run([...settings, 'push', ...flags, '--recurse-submodules=no', '--', remote, refspec], { network: true });
}

/** Creates, moves or deletes a branch, if it is still at `from`. */
export async function moveBranch(store: Store, ref: string, from: string | undefined, to: string | undefined) {
  const { repo, authority } = store;
  const { remote } = authority;
  const branch = ref.replace('refs/heads/', '');
  const folder = !remote && from && (await repo.git.text(['for-each-ref', '--format=%(worktreepath)', ref]));
  if (folder) throw refused('branch_in_use', `The branch ${branch} is checked out in ${folder}.`, 'git worktree list');
  const result = await (remote
    ? push(repo, remote, `${to ?? ''}:${ref}`, `--force-with-lease=${ref}:${from ?? ''}`)
    : repo.git.run(['update-ref', ...(to ? [ref, to] : ['-d', ref]), from ?? '']));
  if (result.ok) return;
  const head = await headOf(store, ref);
  if (head === to) return;
  if (head !== from)
    throw refused('branch_moved', `Someone else moved ${branch} just now, so it was left alone. Look again.`);
  const said = `${/^!.*\t(.*)/m.exec(result.stdout.toString())?.[1] ?? ''} ${gitMessage(result.stderr)}`.trim();
  const message = `${remote ? `The remote ${redacted(remote)}` : 'Git'} refused to ${to ? 'write' : 'delete'} ${branch}: ${said}`;
  throw new LoopxError('push_refused', message, {
    exit: EXIT.unreachable,
    next: [to && ref !== STATE_REF ? 'loopx proposal open PLAN.yaml --name NAME --branch BRANCH' : 'loopx doctor'],
  });
}
