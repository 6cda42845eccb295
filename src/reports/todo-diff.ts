import type { Session } from '../app/session/session.ts';
import type { GoalState, Todo } from '../core/model.ts';
import { shellWord } from '../core/text.ts';

export interface TodoDiff {
  /** Which code this is, as a sentence. */
  what: string;
  /** The command that shows all of it. */
  command: string;
  text?: string;
  isCut?: boolean;
}

type Comparison = [what: string, ...revisions: string[]];

const MOST_CHARACTERS = 100_000;
const GIT_DIFF_ARGS = ['-c', 'core.bigFileThreshold=1m', 'diff', '--no-color', '--no-ext-diff', '--no-textconv', '-M'];

/** The comparisons that may show a Todo's work, best first. Only a Goal with `into` knows exactly where it starts. */
function comparisonsOf({ goal, progress }: Pick<GoalState, 'goal' | 'progress'>, { code }: Todo): Comparison[] {
  const { commit, tree, merged } = code ?? {};
  if (goal.into && merged) return [[`The commit that landed on ${goal.into}.`, `${merged}^`, merged]];
  if (!commit || !tree) return [];
  if (goal.into)
    return [[`Its work, which has not landed on ${goal.into}.`, `${progress.tip ?? goal.into}...${commit}`]];
  const since = (start: string): Comparison => [`Its branch since it left ${start}.`, `${start}...${commit}`];
  return [
    ['What was uncommitted when it was checked. This may hold the work of earlier Todos too.', commit, tree],
    ...['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'].map(since),
    ['The last commit before it was checked.', `${commit}^`, commit],
  ];
}

/** What a Todo changed, from this clone or from one of `otherClones`. It fetches nothing. */
export async function todoDiff(
  { repo: { git } }: Session,
  g: Pick<GoalState, 'goal' | 'progress'>,
  todo: Todo,
  otherClones: string[],
): Promise<TodoDiff | undefined> {
  const comparisons = comparisonsOf(g, todo);
  const commandOf = (...words: string[]) => ['git', ...words].map(shellWord).join(' ');
  for (const clone of [[], ...otherClones.map((path) => [`--git-dir=${path}`])]) {
    for (const [what, ...revisions] of comparisons) {
      const args = [...clone, ...GIT_DIFF_ARGS, '--end-of-options', ...revisions, '--'];
      const text = await git.maybe(args, { env: { GIT_NO_LAZY_FETCH: '1' } });
      if (!text) continue;
      const command = commandOf(...clone, 'diff', ...revisions);
      return { what, command, text: text.slice(0, MOST_CHARACTERS), isCut: text.length > MOST_CHARACTERS };
    }
  }
  const [, ...revisions] = comparisons.at(-1) ?? [];
  if (revisions.length === 0) return undefined;
  const what = 'No change was found. Its commit may not have been fetched to this machine.';
  return { what, command: `git fetch && ${commandOf('diff', ...revisions)}` };
}
