/** Repairs a ref of ours that points at a commit which git no longer has, as after a crash or a careless prune. */
import { join } from 'node:path';
import type { Repo } from '../git/repo.ts';
import { STATE_REF } from '../store/authority.ts';
import { LATEST_REF } from '../store/commit.ts';
import { holdsState } from '../store/edits.ts';
import { cachedSnapshot } from '../store/snapshot.ts';

const OUR_REFS = ['refs/loopx/', STATE_REF, 'refs/remotes/*/loopx/state'];

/** Our refs whose commits are gone. */
export async function refsToLostCommits({ git }: Repo): Promise<string[]> {
  const listing = (await git.maybe(['for-each-ref', '--format=%(objectname) %(refname)', ...OUR_REFS])) ?? '';
  const refs = listing
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));
  const commits = git.blobs(refs.map(([commit = '']) => commit));
  return refs.flatMap(([, ref = ''], index) => (commits[index] === undefined ? ref : []));
}

/** Commits that were the head of the local branch, newest first, and then any other that may have been. */
async function* earlierHeads({ git, home }: Repo): AsyncGenerator<string> {
  for (let back = 1; ; back++) {
    const commit = await git.maybe(['rev-parse', '-q', '--verify', `${STATE_REF}@{${back}}`]);
    if (!commit) break;
    yield commit;
  }
  yield cachedSnapshot(join(home, 'cache'))?.revision ?? LATEST_REF;
  yield LATEST_REF;
  // With no reflog, the parent of the lost commit is a commit that nothing points at.
  const { stdout } = await git.run(['fsck', '--connectivity-only', '--no-reflogs', '--no-progress']);
  const dangling = stdout.toString().match(/(?<=^dangling commit )\w+/gm);
  if (dangling)
    yield* (await git.text(['rev-list', '--no-walk', '--stdin'], { input: `${dangling.join('\n')}\n` })).split('\n');
}

/** The last head of the local branch whose whole history is still here. */
async function lastWholeHead(repo: Repo): Promise<string | undefined> {
  for await (const commit of earlierHeads(repo)) {
    const whole = (await repo.git.run(['rev-list', '--objects', '--quiet', commit, '--'])).ok;
    if (whole && holdsState(repo.git, commit)) return repo.git.text(['rev-parse', commit]);
  }
  return undefined;
}

/**
 * A local state goes back to its last whole commit. Every other ref is only a note, or a copy of what the remote has,
 * and is deleted. Returns what was done, in words.
 */
export async function repairLostCommits(
  repo: Repo,
  refs: string[],
  { isLocal }: { isLocal: boolean },
): Promise<string> {
  const head = isLocal && refs.includes(STATE_REF) ? await lastWholeHead(repo) : undefined;
  for (const ref of refs)
    await repo.git.text(['update-ref', ...(head && ref === STATE_REF ? [ref, head] : ['-d', ref])]);
  return head
    ? `Put the state back to ${head.slice(0, 10)}, its last whole commit. Later writes are lost: see loopx log.`
    : `Deleted ${refs.join(', ')}, whose commit was gone.`;
}
