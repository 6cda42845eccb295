import type { ErrorCode } from '../error-codes.ts';
import { EXIT, invalid, LoopxError, refused } from '../errors.ts';
import { typedId } from '../ids.ts';
import { describeProblem, type GoalState, type State, unique } from '../model.ts';
import { clip, listed } from '../text.ts';

const START_EXAMPLE =
  'loopx start-goal --goal-id ID --objective "WHAT TO ACHIEVE" --host-surface shell --agent-id NAME';

export const brokenGoalIds = (state: State) => unique(state.problems.flatMap(({ goal }) => goal ?? []));

export const openGoalIds = (state: State) =>
  [
    ...[...state.goals.values()].flatMap(({ goal }) => (goal.status === 'closed' ? [] : goal.id)),
    ...brokenGoalIds(state),
  ].sort();

/** A read-only refusal that lists the choices, with the exact command for each. */
export const selectionGate = (
  code: ErrorCode,
  action: string,
  message: string,
  choices: { id: string; command: string }[],
) =>
  new LoopxError(code, message, {
    exit: EXIT.refused,
    action,
    next: choices.map(({ command }) => command),
    facts: { choices },
  });

/** The Goal that was named, or the only one there is. `command` is the caller's, to be repeated with each choice. */
export function selectGoalId(state: State, typed: string | undefined, command = 'loopx status'): string {
  const all = [...state.goals.keys(), ...brokenGoalIds(state)];
  if (typed !== undefined) {
    if (all.includes(typedId(typed))) return typedId(typed);
    throw invalid(
      'unknown_goal',
      `There is no Goal "${clip(typed, 80)}".${all.length ? ` There is ${listed(all, 10)}.` : ''}`,
      'loopx goal list',
    );
  }
  const open = openGoalIds(state);
  const [first, ...others] = open.length ? open : all;
  if (first === undefined)
    throw invalid(
      'no_goal',
      'There is no Goal yet.',
      'loopx goal apply PLAN.yaml',
      START_EXAMPLE,
      'loopx run "WHAT TO ACHIEVE"',
    );
  if (others.length === 0) return first;
  const choices = [first, ...others].map((id) => ({ id, command: `${command} --goal-id ${id}` }));
  throw selectionGate(
    'goal_selection_gate',
    'select_goal',
    `There are ${choices.length} ${open.length ? 'open' : 'closed'} Goals. Name one with --goal-id.`,
    choices,
  );
}

export function healthyGoal(state: State, id: string): GoalState {
  const g = state.goals.get(id);
  if (g) return g;
  const problem = state.problems.find(({ goal }) => goal === id);
  throw new LoopxError(
    'blocked_health',
    `The state of Goal "${id}" is invalid. ${problem ? describeProblem(problem) : ''}`,
    {
      exit: EXIT.refused,
      next: ['loopx doctor'],
      facts: { file: problem?.file, line: problem?.line, commit: problem?.commit },
    },
  );
}

export function requireUnclosed({ goal }: GoalState) {
  if (goal.status === 'closed')
    throw refused('goal_closed', `Goal "${goal.id}" is closed, and a closed Goal does not change.`, START_EXAMPLE);
}

export function requireActive(g: GoalState) {
  requireUnclosed(g);
  if (g.goal.status === 'paused')
    throw refused('goal_inactive', `Goal "${g.goal.id}" is paused.`, `loopx goal resume --goal-id ${g.goal.id}`);
}

/** Whether a Goal has this id, even one whose records are invalid. */
export const goalExists = (state: State, id: string) => state.goals.has(id) || brokenGoalIds(state).includes(id);
