/** What a Goal's work has changed, without what others did meanwhile wherever git can tell the two apart. */

import type { Draft } from '../../core/draft.ts';
import type { GoalDiff } from '../../core/goal/change.ts';
import { hasOwnBranch } from '../../core/landing/standing.ts';
import type { ChangedFile, Code, GoalState } from '../../core/model.ts';
import { shellWord } from '../../core/text.ts';
import { after } from '../../core/time.ts';
import { emptyTree } from '../../git/diff.ts';
import { isShallow, type Repo } from '../../git/repo.ts';

/** What is known of the code before the Goal. */
export interface GoalOrigin {
  /** When it began, and the first commit that it is known to have shared. */
  since?: string;
  first?: string;
  /** For a Goal with a branch of its own: the revisions that may name the branch that it is merged into. */
  bases?: string[];
  /** For a Goal that lands among other people's commits: its id, which each of its own has as a trailer. */
  goalId?: string;
}

export function originOf(tx: Draft, g: GoalState): GoalOrigin {
  const { id, into, base, remote, created_at } = g.goal;
  const [earliest] = tx
    .allFinished(g)
    .filter(({ status, code }) => status === 'done' && code)
    .sort((a, b) => Date.parse(a.finished_at ?? tx.now) - Date.parse(b.finished_at ?? tx.now));
  const code = earliest?.code;
  return {
    since: created_at,
    first: code?.merged ?? (code?.pushed ? code.commit : undefined),
    bases: hasOwnBranch(g.goal) ? [`refs/remotes/${remote ?? 'origin'}/${base}`, `refs/heads/${base}`] : undefined,
    goalId: into && into === base ? id : undefined,
  };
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

async function startOf(repo: Repo, { since, first, bases = [] }: GoalOrigin, commit: string) {
  for (const base of bases) {
    const shared = await repo.git.maybe(['merge-base', base, commit]);
    if (shared) return shared;
  }
  const start = (first && (await repo.git.maybe(['rev-parse', '-q', '--verify', `${first}^`]))) || commit;
  return since ? commitBefore(repo, start, since) : start;
}

const NUMSTAT = ['--numstat', '-z', '-M', '--no-ext-diff', '--no-textconv'];

/** A renamed file has an empty name, and then its old and its new one. A binary file has dashes for its counts. */
const NUMSTAT_ENTRY = /([\d-]+)\t([\d-]+)\t(?:\0[^\0]*\0)?([^\0]+)\0/g;

function filesIn(numstat: string): ChangedFile[] {
  const files = new Map<string, ChangedFile>();
  for (const [, added, removed, path = ''] of numstat.matchAll(NUMSTAT_ENTRY)) {
    const file = files.get(path) ?? { path, added: 0, removed: 0 };
    files.set(path, { path, added: file.added + (Number(added) || 0), removed: file.removed + (Number(removed) || 0) });
  }
  return [...files.values()];
}

/** The change from before the Goal to the audited code. Nothing, if that has no commit or a shallow clone lacks the start. */
export async function goalDiff(repo: Repo, origin: GoalOrigin, code: Code): Promise<GoalDiff | undefined> {
  const { git } = repo;
  if (!code.commit) return undefined;
  const older = await startOf(repo, origin, code.commit);
  if (!older && isShallow(repo)) return undefined;
  // Git knows the empty tree only by its full id.
  const from = older ? older.slice(0, 10) : await emptyTree(git);
  const isCommitted = (await git.maybe(['rev-parse', `${code.commit}^{tree}`])) === code.tree;
  const to = (isCommitted ? code.commit : code.tree).slice(0, 10);
  const own = [`--grep=^Loopx-Goal: ${origin.goalId}$`, `${from}..${to}`];
  const hasOthers =
    origin.goalId && older && isCommitted && (await git.maybe(['rev-list', '-1', '--invert-grep', ...own]));
  const numstat = await git.maybe(
    hasOthers ? ['log', '--format=', ...NUMSTAT, ...own] : ['diff-tree', '-r', ...NUMSTAT, from, to],
  );
  const words = hasOthers ? ['git', 'log', '-p', ...own] : ['git', 'diff', from, to];
  if (numstat === undefined) return undefined;
  return { files: filesIn(numstat), from: hasOthers ? undefined : older, command: words.map(shellWord).join(' ') };
}
