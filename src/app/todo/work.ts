import { checksOf, guardedChecks } from '../../core/checks.ts';
import { pendingEffects } from '../../core/condition/effects.ts';
import type { Draft } from '../../core/draft.ts';
import type { GoalState, Todo } from '../../core/model.ts';
import { kindOfFile } from '../../core/proof/kinds-of-file.ts';
import { MOST_FILES_KEPT } from '../../core/proof/proof.ts';
import { landedKey } from '../../core/todo/done.ts';
import { type Prerequisite, prerequisitesOf, type Work } from '../../core/todo/work.ts';
import { earliestVersions, type FileVersion } from '../../git/changes.ts';
import { unpushedSubmodules } from '../../git/changes-own.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import type { Repo } from '../../git/repo.ts';
import { codeOf, pathsBetween, readWorkTree } from '../../git/worktree.ts';
import type { Observed } from '../condition/observe.ts';
import type { Session } from '../session/session.ts';
import { changesOf } from './changes.ts';
import type { JudgedRecord } from './work-record.ts';

/** What the state says about a Todo that git must be asked about. */
export const briefOn = (tx: Draft, g: GoalState, todo: Todo) => ({
  goal: g.goal,
  todo,
  agentId: tx.actor.kind === 'agent' ? tx.actor.id : undefined,
  checks: checksOf(g, todo),
  guarded: guardedChecks(g, todo),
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

/** What git found. It is plain data, so it can be kept until the state can be reached. */
export interface Inspection {
  work: Work;
  record: JudgedRecord;
  observed: Observed;
}

/** The changes that a proof in another clone will need. Tests and their settings come first, in case not all fit. */
export function keptForProof({ guarded }: Brief, before: FileVersion[]): FileVersion[] | undefined {
  if (guarded.length === 0) return undefined;
  const ofChecks = before.filter(({ path }) => ['test', 'config', 'manifest'].includes(kindOfFile(path)));
  return earliestVersions(ofChecks, before).slice(0, MOST_FILES_KEPT);
}

/** Asks git what the agent did, and whether the code remote has it. */
export async function inspectWork(session: Session, brief: Brief): Promise<Inspection> {
  const { repo } = session;
  const { goal, todo, agentId, prerequisites } = brief;
  const seen = await readWorkTree(repo);
  const infer = todo.write_scope.length > 0 || brief.guarded.length > 0;
  const [own, uncommitted, missing, unshared, submodules] = await Promise.all([
    changesOf(session, goal.id, todo, { seen, infer }),
    pathsBetween(repo, seen.committed, seen.tree),
    missingFrom(repo, seen.commit, prerequisites),
    seen.commit && repo.git.text(['rev-list', '-1', seen.commit, '--not', '--remotes']),
    unpushedSubmodules(repo.git),
  ]);
  const { hasBase: base, record } = own;
  const isFetchable = uncommitted.length === 0 && submodules.length === 0;
  const code = codeOf(seen);
  const observed: Observed = new Map();
  const named = CodeRemote.nameIn(repo, seen.branch);
  let hasEarlierCode = record.before.length > 0 || (!base && (uncommitted.length > 0 || (!!named && !!unshared)));
  if (goal.done_when === 'validated') code.pushed = (!!seen.commit && isFetchable && !unshared) || undefined;
  else {
    // With no record of where the work began, a branch that is ahead of the default one is taken to be it.
    hasEarlierCode ||= !!unshared || !!todo.branch || !!todo.pr;
    if (seen.commit && isFetchable && (own.changed || hasEarlierCode || todo.code || (!base && named))) {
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
      // A person answers for whatever they complete.
      outsideScope: agentId ? record.unjudged : [],
      missing,
      unpushedSubmodules: submodules,
      changedFiles: keptForProof(brief, record.before),
    },
    record,
    observed,
  };
}
