/** What follows from a forced push: to the Goal's branch, or to the branch that it is to be merged into. */

import type { Draft } from '../draft.ts';
import { ask, gatesAbout } from '../gate/ask.ts';
import type { Goal, GoalState, Todo } from '../model.ts';
import { listed, oneLine, plural, quotedIds } from '../text.ts';
import { findTodo, updateTodo } from '../todo/find.ts';
import { reopenTodo } from '../todo/retire.ts';
import { gitCommand } from './call.ts';
import { outdateHandover } from './handover.ts';

/** The finished Todos whose commits `into` should hold. */
export const landedTodos = (tx: Draft, g: GoalState): Todo[] =>
  tx.allFinished(g).filter(({ status, code }) => status === 'done' && code?.merged);

export interface Rewrite {
  tip: string;
  /** The new commits of the Todos that were rebased or squashed, by id. */
  moved: [id: string, commit: string][];
  /** The Todos whose work is gone. */
  removed: string[];
  /** The pinned config's commit is gone, and the tip has the same config. */
  movesConfig: boolean;
}

/** Whoever removed the work may not want it back, so it is not done again unasked. */
export function recordRewrite(tx: Draft, g: GoalState, { tip, moved, removed, movesConfig }: Rewrite) {
  const { into } = g.goal;
  if (movesConfig) g.goal.config = tip;
  for (const [id, commit] of moved) {
    const todo = findTodo(tx, g, id);
    if (todo.code?.merged) todo.code.merged = commit;
    updateTodo(tx, g, todo);
  }
  const gone = removed.map((id) => findTodo(tx, g, id)).filter(({ status }) => status === 'done');
  for (const todo of gone) {
    reopenTodo(tx, g, todo, `a forced push took its commit ${todo.code?.merged?.slice(0, 10)} off ${into}.`);
    Object.assign(todo, { check_changes: undefined, added_tests: undefined, landed_as: undefined });
  }
  if (gone.length === 0) return;
  const blocks = gone.map(({ id }) => id);
  const question = `A forced push took the work of ${quotedIds(blocks, 20)} off ${into}, so that is no longer done. Answer "redo" to have an agent do it again, "drop" to go on without it, or reject to have it replanned.`;
  ask(tx, g, { question, options: ['redo', 'drop'], blocks, origin: { kind: 'removed', key: tip } });
}

/** Commits that the base branch once had and has no more, and that `into` still has. Newest first. */
export type ForcedOff = { commit: string; subject: string }[];

const originOf = ([newest]: ForcedOff) => ({ kind: 'rewritten_base', key: newest?.commit ?? '' }) as const;

/** The commits that a person has allowed back, each with all that led to it. */
export const keptCommits = (g: GoalState) =>
  [...g.gates.values()].flatMap(({ origin, answer }) =>
    origin?.kind === 'rewritten_base' && answer?.choice === 'keep' ? origin.key : [],
  );

export const isRemovalWanted = (g: GoalState, lost: ForcedOff) =>
  gatesAbout(g, originOf(lost)).at(-1)?.answer?.choice === 'remove';

/** The commands that move the work by hand. They need no local copy of `into`, and touch none. */
function rebaseCommands({ base = '', into = '', remote }: Goal, newestLost: string) {
  const rebase = (onto: string) => gitCommand('rebase', '--onto', onto, newestLost.slice(0, 10));
  if (!remote) return [`${gitCommand('switch', into)} && ${rebase(base)}`];
  const start = [gitCommand('fetch', remote, base, into), gitCommand('switch', '--detach', `${remote}/${into}`)];
  return [
    [...start, rebase(`${remote}/${base}`)].join(' && '),
    gitCommand('push', '--force-with-lease', remote, `HEAD:refs/heads/${into}`),
  ];
}

/** Withdraws the call to merge, and asks. `obstacle` says why loopx has failed to take the commits out by itself. */
export function askAboutForcedOff(tx: Draft, g: GoalState, lost: ForcedOff, obstacle?: string) {
  const { base, into } = g.goal;
  const commits = listed(lost.map(({ commit, subject }) => `${commit.slice(0, 10)} "${oneLine(subject, 60)}"`));
  const facts = `A forced push took ${plural(lost.length, 'commit')} off ${base}, which merging ${into} would bring back: ${commits}.`;
  const origin = originOf(lost);
  const [rebase, push] = rebaseCommands(g.goal, origin.key);
  const question = obstacle
    ? `${facts}\nThe work cannot simply be moved onto the new ${base}, because ${obstacle}. To do it by hand, run "${rebase}" and finish the rebase${push ? `, then "${push}"` : ''}. The next run withdraws this question. Or answer "keep" to let them come back, or reject to pause the Goal.`
    : `${facts}\nAnswer "remove" to have ${into} rewritten without them, "keep" to let them come back, or reject to pause the Goal.`;
  outdateHandover(g);
  ask(tx, g, { question, options: obstacle ? ['keep'] : ['remove', 'keep'], origin });
}
