import { EXIT, LoopxError, refused } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { QUIET_FETCH, unreachable } from '../git/fetch.ts';
import { gitMessage } from '../git/git.ts';
import { push } from '../git/push.ts';
import { branchMoved } from '../git/ref-update.ts';
import { readRefs, withAllFiles } from '../git/repo.ts';
import { STATE_REF } from './authority.ts';
import { requireOneRepository } from './location.ts';
import type { Store } from './store.ts';

/** Branches of the repository that holds the state: the remote, or else this clone. */

export const PROPOSALS = 'refs/heads/loopx/proposal/';
const MIRROR = 'refs/loopx/proposals/';
const SCRATCH = 'refs/loopx/proposed';

async function fetch({ repo }: Store, remote: string, refspec: string): Promise<boolean> {
  const flags = ['--prune', '--no-prune-tags', ...withAllFiles(repo)];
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

/** Creates, moves or deletes a branch, if it is still at `from`. */
export async function moveBranch(store: Store, ref: string, from: string | undefined, to: string | undefined) {
  const { repo, authority } = store;
  const { remote } = authority;
  const branch = ref.replace('refs/heads/', '');
  if (remote) requireOneRepository(repo, remote);
  const folder = !remote && from && (await repo.git.text(['for-each-ref', '--format=%(worktreepath)', ref]));
  if (folder) throw refused('branch_in_use', `The branch ${branch} is checked out in ${folder}.`, 'git worktree list');
  const result = await (remote
    ? push(repo, remote, [{ ref, to, from: from ?? null }])
    : repo.git.run(['update-ref', ...(to ? [ref, to] : ['-d', ref]), from ?? '']));
  if (result.ok) return;
  const head = await headOf(store, ref);
  if (head === to) return;
  if (head !== from) throw branchMoved(ref, head);
  const said = `${/^!.*\t(.*)/m.exec(result.stdout.toString())?.[1] ?? ''} ${gitMessage(result.stderr)}`.trim();
  const message = `${remote ? `The remote ${redacted(remote)}` : 'Git'} refused to ${to ? 'write' : 'delete'} ${branch}: ${said}`;
  throw new LoopxError('push_refused', message, {
    exit: EXIT.unreachable,
    next: [to && ref !== STATE_REF ? 'loopx proposal open PLAN.yaml --name NAME --branch BRANCH' : 'loopx doctor'],
  });
}
