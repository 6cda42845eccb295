import { unique } from '../../core/model.ts';
import { pathsOutside } from '../../core/scope.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { Work } from '../../core/todo/work.ts';
import { recordCode } from '../../core/todo/work.ts';
import { failTurn, isJudged } from '../../core/turn/finish.ts';
import { earliestVersions, stillChanged } from '../../git/changes.ts';
import { CODE_REMOTE } from '../../workspace/clone/remotes.ts';
import { delivererOf } from '../delivery/deliverers.ts';
import { staysInUserTree } from './in-chat.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import type { CapturedWork, Offered, PlacedWork } from './stages.ts';

export async function changesOfTodo({ served }: JobTurn, placed: PlacedWork, { tree, changes }: CapturedWork) {
  const { changedBefore = [] } = placed;
  const latest = changes.map(({ path, oldMode, oldOid }) => ({ path, mode: oldMode, oid: oldOid }));
  return changedBefore.length ? stillChanged(served.git, earliestVersions(changedBefore, latest), tree) : latest;
}

export function workOf(
  { job, todo, placed, captured, before }: Pick<Offered, 'job' | 'todo' | 'placed' | 'captured' | 'before'>,
  hasChangedFiles: boolean,
): Work {
  const changed = new Set(before.map(({ path }) => path));
  const toJudge = unique([...(placed.unjudged ?? []), ...captured.changes.map(({ path }) => path)]);
  return {
    code: delivererOf(job).keptCode(job, todo, placed, captured),
    remote: CODE_REMOTE,
    changed: hasChangedFiles && !!captured.commit,
    hasEarlierCode: !!captured.commit || before.length > 0,
    uncommitted: [],
    outsideScope: pathsOutside(
      todo.write_scope,
      toJudge.filter((path) => changed.has(path)),
    ),
    missing: [],
  };
}

/** Whether the Todo had code, and none is left: this machine cannot get it, or the agent has taken it all back. */
export function isWorkGone(
  { job, placed, captured, before }: Pick<Offered, 'job' | 'placed' | 'captured' | 'before'>,
  hasEdited: boolean,
): boolean {
  const isEmpty = before.length === 0 && (captured.changes.length === 0 || staysInUserTree(job));
  // The other side of a merge may hold the work.
  const isMerge = placed.parents.length > 1 || placed.conflicts.length > 0;
  return isEmpty && !isMerge && (hasEdited || !!placed.isEarlierWorkLost);
}

/** Adds to a conclusion whether the code is unfinished, so that a later turn that changes nothing cannot complete it. */
export function withUnfinished(
  { work, done, result }: Offered,
  conclusion: Conclusion,
  wasCutShort: boolean,
): Conclusion {
  const end: Conclusion['end'] = (tx, g, own) => {
    const { todo } = own;
    const earlier = todo?.unfinished;
    const ended = conclusion.end(tx, g, own);
    if (!todo || !['open', 'deferred'].includes(todo.status) || !work.hasEarlierCode) return ended;
    if (wasCutShort) todo.unfinished = work.changed ? 'cut_short' : earlier;
    else if (done && isJudged(tx, g, own)) todo.unfinished = undefined;
    else if (work.changed || result.wip) todo.unfinished = 'said';
    return ended;
  };
  return { ...conclusion, end };
}

/** Adds to a conclusion the record of where the work is kept. */
export function withKeptWork(offered: Offered, conclusion: Conclusion): Promise<Conclusion> {
  const { job, work, captured } = offered;
  const end: Conclusion['end'] = (tx, g, own) => {
    if (own.todo && captured.commit) recordCode(g, own.todo, work);
    return conclusion.end(tx, g, own);
  };
  return delivererOf(job).keep(offered, { ...conclusion, end });
}

/** Ends a turn whose work goes back to the agent, with the reason as a note. */
export function sentBack({ outcome, summary }: Offered, failure: Failure): Conclusion {
  return { outcome, end: (tx, g, own) => failTurn(tx, g, own, failure, { usage: outcome?.usage, agentSaid: summary }) };
}
