/** The code that the work on a Todo has changed, over all its turns. Write scopes, proof and packets all ask here. */

import type { Draft } from '../../core/draft.ts';
import { type GoalState, type Todo, unique } from '../../core/model.ts';
import { mayHoldTests } from '../../core/proof/kinds-of-file.ts';
import { pathsOutside } from '../../core/scope.ts';
import { currentTodo, findTodo } from '../../core/todo/find.ts';
import {
  earliestVersions,
  type FileVersion,
  filesOf,
  isAbsent,
  stillChanged,
  versionsBefore,
} from '../../git/changes.ts';
import { changesOnBranch, type OwnChanges, ownChanges } from '../../git/changes-own.ts';
import type { Repo } from '../../git/repo.ts';
import { pathsBetween, readWorkTree, type WorkTreeState } from '../../git/worktree.ts';
import type { Session } from '../session/session.ts';
import { takeOverLeftEdits } from './left-edits.ts';
import { beginWork, type JudgedRecord, lastJudgedTree, type WorkRecord, workRecords } from './work-record.ts';

export interface TodoChanges {
  /** Whether the code has changed since work on the Todo was last judged. */
  changed: boolean;
  /** Whether this work tree saw the work begin. */
  hasBase: boolean;
  /** What to remember once it has been judged. `before` has the changed files, and `unjudged` those outside the write scope. */
  record: JudgedRecord;
}

const pathsOf = (files: FileVersion[]) => files.map(({ path }) => path);

/** The records of this work tree that are of Todos which this one has replaced, each with its own write scope. */
const replacedBy = (tx: Draft, g: GoalState, todo: Todo, records: WorkRecord[]) =>
  records.flatMap((record) => {
    const old = g.todos.has(record.todo) ? undefined : tx.finished(g, record.todo);
    return old?.successor && currentTodo(tx, g, old).id === todo.id ? { record, scope: old.write_scope } : [];
  });

/** What tells this Todo's commits on a branch from those of other Todos. */
function boundsOf(tx: Draft, g: GoalState, todo: Todo, branch: string | undefined) {
  const all = tx.allTodos(g);
  const isOwn = (each: Todo) => currentTodo(tx, g, each).id === todo.id;
  const [own, others] = [all.filter(isOwn), all.filter((each) => !isOwn(each))];
  return {
    wasWorkedOn: own.some(({ epoch = 0, code, id }) => code || epoch > (id === todo.id ? 1 : 0)),
    isShared: others.some((each) => g.todos.has(each.id) && branch !== undefined && each.branch === branch),
    created: own.flatMap(({ created_at }) => created_at ?? []).sort()[0],
    judged: own.flatMap(({ code }) => code?.commit ?? []),
    others: others.flatMap(({ code }) => code?.commit ?? []),
  };
}

/** The changes since a record's base. With nobody at work on its Todo, other Todos' work may lie in between. */
async function latestChanges(
  repo: Repo,
  { base, agent }: Pick<WorkRecord, 'base' | 'agent'>,
  seen: WorkTreeState,
): Promise<OwnChanges> {
  const own = await ownChanges(repo, base, seen);
  const last = agent ? undefined : lastJudgedTree(repo);
  if (!last || last === base.tree) return own;
  const isOwn = new Set(pathsOf(own.before));
  const before = (await versionsBefore(repo.git, last, seen.tree)).filter(({ path }) => isOwn.has(path));
  return { changed: before.length > 0, before };
}

/** Changes that this work tree did not see being made: in another clone, or with neither a claim nor a turn. */
async function unseenChanges(session: Session, goalId: string, todo: Todo, seen: WorkTreeState, hasRecord: boolean) {
  const { repo } = session;
  const bounds = await session.peek((tx) => {
    const g = session.goal(tx, goalId);
    const mayHaveMoved = todo.code || (todo.epoch ?? 0) > 1 || g.progress.superseded > 0;
    return mayHaveMoved || !hasRecord ? boundsOf(tx, g, findTodo(tx, g, todo.id), seen.branch) : undefined;
  });
  if (!bounds || (hasRecord && (!bounds.wasWorkedOn || bounds.isShared))) return { before: [], unjudged: [] };
  const { created, others, judged } = bounds;
  // Git keeps whole seconds, and a commit of that very second may be the one that the Todo was written for.
  const since = created && new Date(Date.parse(created) + 1000).toISOString();
  const onBranch = (not: string[]) => changesOnBranch(repo, seen, { since, not, onDefaultToo: !hasRecord });
  const [before, fresh] = await Promise.all([
    onBranch(others),
    judged.length ? onBranch([...others, ...judged]) : undefined,
  ]);
  if (hasRecord) return { before, unjudged: pathsOf(fresh ?? before) };

  const uncommitted = seen.committed ? await versionsBefore(repo.git, seen.committed, seen.tree) : [];
  // What was here when other work was judged is not this Todo's.
  const last = lastJudgedTree(repo);
  const sinceLast = last ? await versionsBefore(repo.git, last, seen.tree) : undefined;
  const isNew = new Set(pathsOf([...(fresh ?? before), ...uncommitted]));
  const own = (sinceLast ?? earliestVersions(before, uncommitted)).filter(({ path }) => isNew.has(path));
  return { before: earliestVersions(fresh ? before : [], own), unjudged: pathsOf(own) };
}

/** `infer` also looks at history, which only a write scope or a proof makes worth the time. */
export async function changesOf(
  session: Session,
  goalId: string,
  todo: Todo,
  { seen, infer }: { seen: WorkTreeState; infer: boolean },
): Promise<TodoChanges> {
  const { repo } = session;
  const records = workRecords(repo, goalId);
  const own = records.find((record) => record.todo === todo.id);
  const replaced = records.some((record) => record !== own)
    ? await session.peek((tx) => replacedBy(tx, session.goal(tx, goalId), todo, records))
    : [];
  const [latest, unseen, ...ofReplaced] = await Promise.all([
    own && latestChanges(repo, own, seen),
    infer ? unseenChanges(session, goalId, todo, seen, !!own) : undefined,
    ...replaced.map(({ record }) => (record.agent ? ownChanges(repo, record.base, seen) : undefined)),
  ]);
  const inherited = replaced.map(({ record, scope }, index) => {
    const more = ofReplaced[index]?.before ?? [];
    return {
      before: [...record.before, ...more],
      unjudged: pathsOutside(scope, [...record.unjudged, ...pathsOf(more)]),
    };
  });
  const earlier = [...inherited, ...(own ? [own] : []), ...(unseen ? [unseen] : [])];
  const ofEarlierTurns = earliestVersions(todo.changed_files ?? [], ...earlier.map(({ before }) => before));
  const all = earliestVersions(ofEarlierTurns, latest?.before ?? []);
  const before = ofEarlierTurns.length ? await stillChanged(repo.git, all, seen.tree) : all;
  const changed = new Set(pathsOf(before));
  const toJudge = unique([...earlier.flatMap(({ unjudged }) => unjudged), ...pathsOf(latest?.before ?? [])]);
  return {
    changed: !!latest?.changed || !!own?.unjudged.some((path) => changed.has(path)),
    hasBase: !!own,
    record: {
      todo: todo.id,
      base: seen,
      before,
      unjudged: pathsOutside(
        todo.write_scope,
        toJudge.filter((path) => changed.has(path)),
      ),
      replaces: replaced.map(({ record }) => record.todo),
    },
  };
}

/** The files that the work on a Todo has changed and this work tree holds. */
export async function changedSoFar(session: Session, goalId: string, todo: Todo, seen?: WorkTreeState) {
  const now = seen ?? (await readWorkTree(session.repo));
  return pathsOf((await changesOf(session, goalId, todo, { seen: now, infer: !!todo.code })).record.before);
}

/** The files of checks that have changed since `base`. A new test weakens nothing, and may well be a person's. */
async function changedCheckFiles({ repo, config }: Session, base: WorkTreeState, seen: WorkTreeState) {
  const checks = Object.values(config.checks ?? {});
  const { before = [] } = checks.length ? await latestChanges(repo, { base }, seen) : {};
  if (before.length === 0) return [];
  const [{ filesOfCheck }, files] = await Promise.all([import('../../proof/change.ts'), filesOf(repo.git, seen.tree)]);
  const ofEach = checks.map((check) => filesOfCheck(repo.git, check, earliestVersions(before, files)));
  const ofChecks = before.filter(({ path }) => ofEach.some(({ has }) => has(path)));
  if (ofChecks.length === 0) return [];
  // A file that is back at its committed version was only put aside, as by `git stash`.
  const isEdited = new Set(await pathsBetween(repo, base.committed, seen.tree));
  return ofChecks.filter((old) => isEdited.has(old.path) && !(isAbsent(old) && mayHoldTests(old.path)));
}

/** Notes that an agent begins work here on a Todo that it has just been given. It may have been editing `since` earlier. */
export async function beginClaimedWork(
  session: Session,
  { goal_id, revision }: { goal_id: string; revision: string },
  work: { todo: string; agent: string },
  { seen, since }: { seen?: WorkTreeState; since?: WorkTreeState } = {},
) {
  const others = workRecords(session.repo, goal_id).filter(({ agent }) => agent && agent !== work.agent);
  const held = others.length
    ? await session.view(revision, (tx) => {
        const { todos } = session.goal(tx, goal_id);
        return others.flatMap(({ todo, agent }) => (todos.get(todo)?.claim?.agent_id === agent ? todo : []));
      })
    : [];
  const early = since && seen && (await changedCheckFiles(session, since, seen));
  await beginWork(session.repo, goal_id, work, { seen, early, isHeld: ({ todo }) => held.includes(todo) });
  await takeOverLeftEdits(session, goal_id, work.todo);
}
