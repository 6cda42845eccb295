/** Which two versions of the code show the work of a Goal, or of one Todo. */

import { trailerFormat } from '../../core/landing/messages.ts';
import { hasOwnBranch } from '../../core/landing/standing.ts';
import type { Goal, GoalState, Todo } from '../../core/model.ts';
import { shellWord } from '../../core/text.ts';
import { emptyTree } from '../../git/diff.ts';
import type { Versions } from './files.ts';
import type { CodeSource } from './source.ts';

export type GoalRecords = Pick<GoalState, 'goal' | 'progress'>;

export interface Comparison {
  /** Which code this is or, without `versions`, why there is none. */
  what: string;
  versions?: Versions;
  /** The command that shows it, or that fetches it. */
  command?: string;
  /** Only these files are the Goal's. */
  paths?: Set<string>;
}

export interface OwnCommit {
  commit: string;
  parent?: string;
  todos: string[];
}

const NOT_HERE: Comparison = {
  what: 'This code is not on this machine, and has not been fetched yet.',
  command: 'git fetch',
};

export const isNotHere = (comparison: Comparison) => comparison.what === NOT_HERE.what;

async function between(source: CodeSource, what: string, start: string | undefined, to: string): Promise<Comparison> {
  const from = start ?? (await emptyTree(source.git));
  // Git knows the empty tree only by its full id.
  return { what, versions: { from, to }, command: `git diff ${start?.slice(0, 10) ?? from} ${to.slice(0, 10)}` };
}

/** The commits that a Goal has put on `into`, oldest first. Nothing, if they are not on this machine. */
export async function ownCommits(source: CodeSource, { goal, progress }: GoalRecords) {
  const { tip, started_from } = progress;
  if (!tip || !(await source.obtain(tip, [goal.into, goal.base]))) return undefined;
  const format = `--format=%H%x09%P%x09${trailerFormat('Goal')}%x09${trailerFormat('Todo')}`;
  const range = ['--ignore-missing', tip, ...(started_from ? [`^${started_from}`] : []), '--'];
  // On a shared branch, the merge that a person's `git pull` makes has the Goal's commits behind its second parent.
  const walk = hasOwnBranch(goal) ? '--first-parent' : '--topo-order';
  const log = await source.maybe('log', walk, '--reverse', format, '--grep=^Loopx-Goal: ', ...range);
  return (log?.split('\n') ?? []).flatMap((line): OwnCommit | [] => {
    const [commit = '', parents = '', goals = '', todos = ''] = line.split('\t');
    const parent = parents.split(' ')[0] || undefined;
    return goals.split(',').includes(goal.id) ? { commit, parent, todos: todos.split(',') } : [];
  });
}

/** Where `into` last took the base branch in. A base branch that has merged the work no longer tells. */
async function partingOf(source: CodeSource, { goal, progress }: GoalRecords, tip: string) {
  const bases = [progress.started_from ?? [], await source.tipsOf(goal.base ?? '', goal.remote)].flat();
  const shared = await Promise.all(bases.map((base) => source.maybe('merge-base', tip, base)));
  const earlier = shared.flatMap((commit) => (commit && commit !== tip ? commit : []));
  return earlier.length ? source.maybe('merge-base', tip, ...earlier) : tip;
}

/** For a Goal that lands among other people's commits. */
async function amongOthers(source: CodeSource, { id, into }: Goal, commits: OwnCommit[]): Promise<Comparison> {
  const [first, last] = [commits[0], commits.at(-1)];
  if (!first || !last) return { what: `Nothing has landed on ${into} yet.` };
  if (commits.every(({ parent }, index) => index === 0 || parent === commits[index - 1]?.commit))
    return between(source, `All that the Goal has landed on ${into}.`, first.parent, last.commit);
  const input = `${commits.map(({ commit }) => commit).join('\n')}\n`;
  const list = ['diff-tree', '--stdin', '--root', '-r', '-z', '--name-only', '--no-commit-id'];
  const paths = new Set((await source.git.text(list, { ...source.options, input })).split('\0'));
  const what = `The files that the Goal has changed on ${into}. Other people's commits lie between its own, so their changes to these files show too. The view by Todo has only the Goal's.`;
  const range = [first.parent, last.commit].flatMap((commit) => commit?.slice(0, 10) ?? []).join('..');
  const command = `git log -p ${shellWord(`--grep=^Loopx-Goal: ${id}$`)} ${range}`;
  return { ...(await between(source, what, first.parent, last.commit)), command, paths };
}

export async function goalComparison(source: CodeSource, g: GoalRecords, commits?: OwnCommit[]): Promise<Comparison> {
  const { into, base } = g.goal;
  const { tip, change } = g.progress;
  if (into && !commits) return tip ? NOT_HERE : { what: `Nothing has landed on ${into} yet.` };
  if (change?.from && (!into || change.commit === tip)) {
    const commit = change.commit && (await source.obtain(change.commit, [into])) ? change.commit : undefined;
    const to = commit && (await source.resolve(`${commit}^{tree}`)) === change.tree ? commit : change.tree;
    const isHere = (await source.resolve(change.from)) && (await source.resolve(to));
    return isHere
      ? between(source, 'All that the Goal has changed, as the last audit saw it.', change.from, to)
      : NOT_HERE;
  }
  if (!into || !tip) return { what: 'The whole diff comes with the audit. Until then, the view by Todo has the work.' };
  if (!hasOwnBranch(g.goal)) return amongOthers(source, g.goal, commits ?? []);
  const from = await partingOf(source, g, tip);
  if (from === tip) return { what: `Nothing has landed on ${into} yet.` };
  return from ? between(source, `All that ${into} has now, and ${base} lacks.`, from, tip) : NOT_HERE;
}

async function landedComparisons(source: CodeSource, g: GoalRecords, todo: Todo, commits: OwnCommit[] = []) {
  const { into } = g.goal;
  const { commit, merged, branch } = todo.code ?? {};
  const own = commits.filter(({ todos }) => todos.includes(todo.id));
  if (merged && !own.some((each) => each.commit === merged)) {
    if (!(await source.resolve(merged))) return [NOT_HERE];
    own.push({ commit: merged, parent: await source.resolve(`${merged}^`), todos: [todo.id] });
  }
  const landed = own.map((each, index) => {
    const which = own.length > 1 ? `Commit ${index + 1} of the ${own.length}` : 'The commit';
    const gone = todo.reverted && todo.status !== 'done' ? ' It has been taken out again.' : '';
    return between(source, `${which} that landed on ${into}.${gone}`, each.parent, each.commit);
  });
  if (merged || !commit) return Promise.all(landed);
  const from =
    (await source.obtain(commit, [branch])) && (await source.maybe('merge-base', g.progress.tip ?? '', commit));
  const waiting = from ? between(source, `Its work, which has not landed on ${into}.`, from, commit) : NOT_HERE;
  return Promise.all([...landed, waiting]);
}

/** Oldest first. Only a Goal with `into` knows exactly where a Todo's work starts. */
export async function todoComparisons(
  source: CodeSource,
  g: GoalRecords,
  todo: Todo,
  commits?: OwnCommit[],
): Promise<Comparison[]> {
  if (g.goal.into) return landedComparisons(source, g, todo, commits);
  const { commit, tree, branch, pushed } = todo.code ?? {};
  if (!commit || !tree) return [];
  if (!(await (pushed ? source.obtain(commit, [branch]) : source.resolve(commit)))) return [NOT_HERE];
  if ((await source.resolve(`${commit}^{tree}`)) !== tree) {
    const what = 'What was uncommitted when it was checked. This may hold the work of earlier Todos too.';
    return [(await source.resolve(tree)) ? await between(source, what, commit, tree) : NOT_HERE];
  }
  for (const start of ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master']) {
    const from = await source.maybe('merge-base', start, commit);
    if (from && from !== commit) return [await between(source, `Its branch since it left ${start}.`, from, commit)];
  }
  return [await between(source, 'The last commit before it was checked.', await source.resolve(`${commit}^`), commit)];
}
