import type { Draft } from '../../core/draft.ts';
import type { GoalDiff } from '../../core/goal/confirmation.ts';
import type { Code, GoalState } from '../../core/model.ts';
import { after } from '../../core/time.ts';
import type { Git } from '../../git/git.ts';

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
 * The last commit up to `start` that is surely older than `time`, or else the first commit of all. Git keeps whole
 * seconds, so a commit from the same second may be work of the Goal, which its diff must not leave out.
 */
async function lastCommitBefore(git: Git, start: string, time: string): Promise<string | undefined> {
  const firstWith = (limit: string) => git.maybe(['rev-list', '-1', '--first-parent', limit, start]);
  return (await firstWith(`--before=${after(time, -1000)}`)) || firstWith('--max-parents=0');
}

/** The change from the last commit that is older than the Goal to the audited code. Nothing, if that has no commit. */
export async function goalDiff(git: Git, { since, first }: GoalOrigin, code: Code): Promise<GoalDiff | undefined> {
  if (!code.commit) return undefined;
  const start = (first && (await git.maybe(['rev-parse', '-q', '--verify', `${first}^`]))) || code.commit;
  const base = (since && (await lastCommitBefore(git, start, since))) || start;
  const [stat, committed] = await Promise.all([
    git.maybe(['diff-tree', '-r', '-M', '--stat=100,70,30', '--no-color', base, code.tree]),
    git.maybe(['rev-parse', `${code.commit}^{tree}`]),
  ]);
  const end = committed === code.tree ? code.commit : code.tree;
  return stat === undefined ? undefined : { stat, command: `git diff ${base.slice(0, 10)} ${end.slice(0, 10)}` };
}
