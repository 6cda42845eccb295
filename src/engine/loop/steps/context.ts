import { timeoutOf } from '../../../core/checks.ts';
import { LoopxError } from '../../../core/errors.ts';
import { workBranchName } from '../../../core/landing/standing.ts';
import type { Goal, Todo, Turn } from '../../../core/model.ts';
import { oneLine } from '../../../core/text.ts';
import { branchFor, type Prerequisite, prerequisitesIn, prerequisitesOf } from '../../../core/todo/work.ts';
import { tailOf } from '../../../system/log-file.ts';
import type { Runner } from '../runner.ts';

/** What `before_turn` and `publish` know about a turn. */
export interface TurnContext {
  goal: Goal;
  turn: Turn;
  todo?: Todo;
  /** The branch that the work belongs on. */
  branch?: string;
  /** Finished work that HEAD must contain. */
  prerequisites: Prerequisite[];
}

export const turnContextOf = ({ session }: Runner, turn: Turn): Promise<TurnContext> =>
  session.peek((tx) => {
    const g = session.goal(tx);
    const todo = turn.todo ? (g.todos.get(turn.todo) ?? tx.finished(g, turn.todo)) : undefined;
    const prerequisites = todo ? prerequisitesOf(tx, g, todo) : prerequisitesIn(g, tx.allFinished(g));
    return {
      goal: g.goal,
      turn,
      todo,
      branch: todo && (branchFor(g, todo) ?? workBranchName(g.goal.id, todo.id)),
      prerequisites,
    };
  });

/** Runs the user's own command for a step. Text from the state reaches it in variables, never in its command line. */
export async function runStep(
  run: Runner,
  name: 'before_turn' | 'publish',
  context: TurnContext,
  signal: AbortSignal,
  more = {},
) {
  const { run: command = '', timeout } = run.config[name] ?? {};
  const { ok, how } = await run.session.launcher.run({
    role: 'step',
    run: command,
    cwd: run.session.repo.top as string,
    variables: {
      ...run.envOf(context.turn),
      LOOPX_TODO_TITLE: context.todo?.title.replaceAll('\0', '') ?? '',
      LOOPX_BRANCH: context.branch ?? '',
      LOOPX_COMMITS: context.prerequisites.map(({ commits }) => commits[0]).join(' '),
      ...more,
    },
    log: run.logOf(context.turn),
    timeoutMs: timeoutOf({ run: command, timeout }),
    signal,
  });
  if (ok) return;
  const said = oneLine(tailOf(run.logOf(context.turn), 3), 400);
  throw new LoopxError(`${name}_failed`, `The ${name} command ${how}${said ? `. The log ends: ${said}` : '.'}`);
}
