/** Where the code is, and the git steps that an agent must take itself. */

import type { Draft } from '../../draft.ts';
import type { GoalState, Todo, Turn } from '../../model.ts';
import { listed, quotedIds, shellWord } from '../../text.ts';
import type { Prerequisite } from '../../todo/work.ts';
import { branchFor, dependenciesOf, prerequisitesIn } from '../../todo/work.ts';
import type { Place } from './place.ts';

export const MOST_DEPENDENCIES = 30;

export const nearDependencies = (tx: Draft, g: GoalState, todo: Todo) =>
  dependenciesOf(tx, g, { ...todo, depends_on: todo.depends_on.slice(-MOST_DEPENDENCIES) });

/** The finished Todos whose code a turn builds on. */
export function foundationOf(tx: Draft, g: GoalState, turn: Turn): Todo[] {
  const todo = g.todos.get(turn.todo ?? '');
  const finished = todo ? nearDependencies(tx, g, todo) : turn.kind === 'audit' ? tx.allFinished(g) : [];
  return finished.filter(({ status, code }) => status === 'done' && code);
}

/** Pushed work, whether or not the Goal demands that it is. */
const pushedIn = (g: GoalState, todos: Todo[]) =>
  prerequisitesIn({ ...g, goal: { ...g.goal, done_when: 'pushed' } }, todos);

/** What git must be asked about: the commits of pushed work, and the trees of work that was not pushed. */
export function codeToFind(tx: Draft, g: GoalState, turn: Turn): { commits: string[]; trees: string[] } {
  const foundation = foundationOf(tx, g, turn);
  const own = g.todos.get(turn.todo ?? '')?.code;
  return {
    commits: [
      ...pushedIn(g, foundation).flatMap(({ commits }) => commits),
      ...(own?.pushed && own.commit ? [own.commit] : []),
    ],
    trees: [own, ...foundation.map(({ code }) => code)].flatMap((code) => (code && !code.pushed ? code.tree : [])),
  };
}

const isInHead = ({ inHead }: Place, commits: (string | undefined)[]) =>
  commits.some((commit) => commit && inHead?.includes(commit));

const isLost = ({ inClone, tree }: Place, { code }: Todo) =>
  !!code && !code.pushed && !!inClone && code.tree !== tree && !inClone.includes(code.tree);

const merges = (lacking: Prerequisite[]) =>
  lacking.map(({ todo, commits }) => `git merge --no-edit ${commits[0]}  # the work of "${todo}"`);

/** Lost work is done again on the branch that it was on, so that a fresh clone does not push it to the default branch. */
function branchToWorkOn(g: GoalState, todo: Todo, place: Place): string | undefined {
  const named = g.goal.done_when !== 'validated' ? branchFor(g, todo) : undefined;
  return named ?? (isLost(place, todo) ? todo.code?.branch : undefined);
}

/** The git commands that bring in what the work tree lacks. */
export function checkoutSteps(g: GoalState, todo: Todo | undefined, foundation: Todo[], place: Place): string[] {
  if (place.way === 'edits' || !place.remote) return [];
  const fetch = `git fetch ${shellWord(place.remote)}`;
  if (!todo && g.goal.done_when === 'merged') return [`${fetch} HEAD && git switch --detach FETCH_HEAD`];
  const branch = todo && branchToWorkOn(g, todo, place);
  const switches = !!branch && branch !== place.branch;
  const own = todo?.code?.pushed && todo.code.commit ? [{ todo: todo.id, commits: [todo.code.commit] }] : [];
  const lacking = [...own, ...pushedIn(g, foundation)].filter(({ commits }) => switches || !isInHead(place, commits));
  const steps = [
    ...(switches ? [`git switch ${shellWord(branch)} || git switch -c ${shellWord(branch)}`] : []),
    ...merges(lacking),
  ];
  return steps.length ? [fetch, ...steps] : [];
}

/** Says so where finished work never left the machine that made it. */
export function lostWork(foundation: Todo[], place: Place): string[] {
  const lost = foundation.filter((todo) => isLost(place, todo)).map(({ id }) => id);
  return lost.length
    ? [
        `- The code of ${quotedIds(lost)} was not pushed, and this clone has no record of it. If the files lack it, it is missing: ask a person for it.`,
      ]
    : [];
}

function earlierWork(todo: Todo, place: Place): string[] {
  const { code } = todo;
  if (!code || place.way === 'edits') return [];
  if (isLost(place, todo))
    return ['- Earlier work on this Todo was not pushed, and is missing from this clone. Do it again from the notes.'];
  if (code.tree === place.tree || (code.pushed && isInHead(place, [code.commit])))
    return ['- Earlier work on this Todo is in this work tree.'];
  const where = `${code.branch ? `branch ${code.branch}` : 'a detached HEAD'} at ${code.commit?.slice(0, 10) ?? 'no commit'}`;
  return [
    code.pushed
      ? `- Earlier work on this Todo is pushed, on ${where}.`
      : `- Earlier work on this Todo was not pushed. It was left in this clone, on ${where}.`,
  ];
}

export const codeLines = (todo: Todo, foundation: Todo[], place: Place): string[] => [
  ...earlierWork(todo, place),
  ...(todo.unfinished && place.way === 'edits'
    ? ['- Earlier work does not count as done yet. If you find that nothing is missing, say so with "outcome: done".']
    : []),
  ...(place.changed?.length ? [`- Changed so far: ${listed(place.changed.map(shellWord), 12)}`] : []),
  ...lostWork(foundation, place),
];

/** How the agent shares its code. A runner does that for it. */
export function sharingRule({ goal }: GoalState, { way, remote }: Place): string[] {
  const isDemanded = goal.done_when !== 'validated';
  if (way === 'edits' || (!isDemanded && !remote)) return [];
  const push = `- Before you end the turn, finished or not: commit, then git push -u ${shellWord(remote ?? 'origin')} HEAD`;
  if (!isDemanded) return [`${push} (unless the user said not to; no other clone can go on without it)`];
  return [goal.done_when === 'merged' ? `${push}, and open a PR` : `${push} (if refused, git pull --no-rebase first)`];
}
