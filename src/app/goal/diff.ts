import type { Draft } from '../../core/draft.ts';
import type { GoalDiff } from '../../core/goal/confirmation.ts';
import type { Code, GoalState } from '../../core/model.ts';
import { after } from '../../core/time.ts';
import { emptyTree } from '../../git/diff.ts';
import { isShallow, type Repo } from '../../git/repo.ts';

/** What is known of the code before the Goal: when it began, and the first commit that it is known to have shared. */
export interface GoalOrigin {
  since?: string;
  first?: string;
}

export function originOf(tx: Draft, g: GoalState): GoalOrigin {
  const [earliest] = tx
    .allFinished(g)
    .filter(({ status, code }) => status === 'done' && code)
    .sort((a, b) => Date.parse(a.finished_at ?? tx.now) - Date.parse(b.finished_at ?? tx.now));
  const code = earliest?.code;
  return { since: g.goal.created_at, first: code?.merged ?? (code?.pushed ? code.commit : undefined) };
}

/**
 * The last commit up to `start` that is older than `time`. Git keeps whole seconds, so a commit from the same second
 * may be work of the Goal. Only a repository's first commit is then taken to be older, which a shallow clone cannot tell.
 */
async function commitBefore(repo: Repo, start: string, time: string): Promise<string | undefined> {
  const newest = (...limits: string[]) => repo.git.maybe(['rev-list', '-1', '--first-parent', ...limits, start]);
  const older = await newest(`--before=${after(time, -1000)}`);
  return older || isShallow(repo) ? older : newest('--max-parents=0', `--before=${time}`);
}

/** The change from before the Goal to the audited code. Nothing, if that has no commit or a shallow clone lacks the start. */
export async function goalDiff(repo: Repo, { since, first }: GoalOrigin, code: Code): Promise<GoalDiff | undefined> {
  const { git } = repo;
  if (!code.commit) return undefined;
  const start = (first && (await git.maybe(['rev-parse', '-q', '--verify', `${first}^`]))) || code.commit;
  const older = since ? await commitBefore(repo, start, since) : start;
  if (!older && isShallow(repo)) return undefined;
  const base = older || (await emptyTree(git));
  const [stat, committed] = await Promise.all([
    git.maybe(['diff-tree', '-r', '-M', '--stat=100,70,30', '--no-color', base, code.tree]),
    git.maybe(['rev-parse', `${code.commit}^{tree}`]),
  ]);
  const end = committed === code.tree ? code.commit : code.tree;
  // Git knows the empty tree only by its full id.
  const from = older ? older.slice(0, 10) : base;
  return stat === undefined ? undefined : { stat, command: `git diff ${from} ${end.slice(0, 10)}` };
}
