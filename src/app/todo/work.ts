import { checksOf } from '../../core/checks.ts';
import { pendingEffects } from '../../core/condition/effects.ts';
import type { Draft } from '../../core/draft.ts';
import type { GoalState, Todo } from '../../core/model.ts';
import { pathsOutside } from '../../core/scope.ts';
import { landedKey } from '../../core/todo/done.ts';
import { type Prerequisite, prerequisitesOf, type Work } from '../../core/todo/work.ts';
import { ownChanges } from '../../git/changes-own.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import type { Repo } from '../../git/repo.ts';
import { codeOf, pathsBetween, readWorkTree } from '../../git/worktree.ts';
import type { Observed } from '../condition/observe.ts';
import type { Session } from '../session/session.ts';
import { readMemo } from '../turn/memo.ts';

/** What the state says about a Todo that git must be asked about. */
export const briefOn = (tx: Draft, g: GoalState, todo: Todo) => ({
  goal: g.goal,
  todo,
  agentId: tx.actor.kind === 'agent' ? tx.actor.id : undefined,
  checks: checksOf(g, todo),
  effects: pendingEffects(g, todo).map(({ condition }) => condition),
  prerequisites: prerequisitesOf(tx, g, todo),
});

export type Brief = ReturnType<typeof briefOn>;

export async function missingFrom(
  { git }: Repo,
  head: string | undefined,
  prerequisites: Prerequisite[],
): Promise<Prerequisite[]> {
  if (prerequisites.length === 0 || !head) return prerequisites;
  const history = new Set((await git.text(['rev-list', head])).split('\n'));
  return prerequisites.filter(({ commits }) => !commits.some((commit) => history.has(commit)));
}

/** Asks git what the agent did, and whether the code remote has it. */
export async function inspectWork(
  session: Session,
  { goal, todo, agentId, prerequisites }: Brief,
): Promise<{ work: Work; observed: Observed }> {
  const { repo } = session;
  const memo = agentId ? readMemo(session, goal.id, agentId) : undefined;
  const base = memo?.todo === todo.id ? memo.base : undefined;
  const seen = await readWorkTree(repo);
  const [own, uncommitted, missing, unshared] = await Promise.all([
    base ? ownChanges(repo, base, seen) : { changed: false, before: [] },
    pathsBetween(repo, seen.committed, seen.tree),
    missingFrom(repo, seen.commit, prerequisites),
    seen.commit && repo.git.text(['rev-list', '-1', seen.commit, '--not', '--remotes']),
  ]);
  const code = codeOf(seen);
  const observed: Observed = new Map();
  const named = CodeRemote.nameIn(repo, seen.branch);
  let hasEarlierCode = !base && (uncommitted.length > 0 || (!!named && !!unshared));
  if (goal.done_when === 'validated')
    code.pushed = (!!seen.commit && uncommitted.length === 0 && !unshared) || undefined;
  else {
    // With no record of where the work began, a branch that is ahead of the default one is taken to be it.
    hasEarlierCode ||= !!unshared || !!todo.branch || !!todo.pr;
    if (seen.commit && uncommitted.length === 0 && (own.changed || hasEarlierCode || todo.code || (!base && named))) {
      const remote = await CodeRemote.read(repo, seen.branch);
      const branch = await remote.branchWith(seen.commit, seen.branch);
      const landed = await remote.holds(remote.defaultBranch, seen.commit);
      if (branch) Object.assign(code, { pushed: true, branch: code.branch ?? branch });
      if (landed) observed.set(landedKey(seen.commit), 'met');
      hasEarlierCode ||= !base && !landed;
    }
  }
  return {
    work: {
      code,
      remote: named ?? 'origin',
      changed: own.changed,
      hasEarlierCode,
      uncommitted,
      outsideScope: pathsOutside(
        todo.write_scope,
        own.before.map(({ path }) => path),
      ),
      missing,
    },
    observed,
  };
}
