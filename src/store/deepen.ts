import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { QUIET_FETCH, unreachable, WHOLE_HISTORY } from '../git/fetch.ts';
import { isPartial, type Repo } from '../git/repo.ts';
import { STATE_REF } from './authority.ts';
import type { Store } from './store.ts';

/** The commit at which a shallow clone's copy of a history is cut off. It looks like a root that added every file. */
export async function cutAt({ git, commonDir }: Repo, head: string): Promise<string | undefined> {
  const file = join(commonDir, 'shallow');
  if (!existsSync(file)) return undefined;
  const root = await git.text(['rev-list', '--first-parent', '--max-parents=0', head, '--']);
  const listed = readFileSync(file, 'utf8').includes(root);
  return listed && /^tree \w+\nparent /.test(await git.text(['cat-file', 'commit', root])) ? root : undefined;
}

/**
 * Fetches what a shallow or partial clone lacks of the state's history, and nothing of the code's. Judging commits
 * needs their parents, and would otherwise fetch a partial clone's files one at a time.
 */
export async function fetchPast(
  { repo, authority: { remote } }: Store,
  head: string,
  { files = false, ref = STATE_REF } = {},
) {
  if (!remote) return;
  const partial = isPartial(repo);
  const listing = files && partial ? await repo.git.text(['rev-list', '--objects', '--missing=print', head, '--']) : '';
  const flags = [...((await cutAt(repo, head)) ? [WHOLE_HISTORY] : []), ...(/^\?/m.test(listing) ? ['--refetch'] : [])];
  if (flags.length === 0) return;
  const args = [...QUIET_FETCH, ...flags, ...(partial ? ['--no-filter'] : []), '--', remote, ref];
  const result = await repo.git.run(args, { network: true });
  if (!result.ok) throw unreachable(remote, result);
}
