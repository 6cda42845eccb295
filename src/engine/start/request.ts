/** Which Goal a command line means, and what it says about that Goal. */

import { resolve } from 'node:path';
import { readPlan } from '../../app/goal/goal.ts';
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid, refused } from '../../core/errors.ts';
import { applyPlan, withoutSteeredParts } from '../../core/goal/apply.ts';
import { createGoal } from '../../core/goal/edit.ts';
import { goalExists, healthyGoal, selectGoalId } from '../../core/goal/select.ts';
import { chosenId } from '../../core/ids.ts';
import { goalIdFor } from '../../core/landing/prepare.ts';
import { unlessRaised } from '../../core/limits/questions.ts';
import type { GoalPlan, GoalState, Plan } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import { plural, required } from '../../core/text.ts';
import type { RunContext } from '../supervisor/context.ts';
import { commandLine } from './input.ts';

export interface GoalRequest {
  /** The Goal's id in a state. It may be one that is yet to be made. */
  idIn(tx: Draft): string;
  /** Finds or makes the Goal, and applies the plan to it. */
  apply(tx: Draft, id: string): GoalState;
  hasOwnQuota: boolean;
  /** The plan's files and folders that agents must be able to read. */
  documents: string[];
  /** Puts the file and line on an error that the plan caused. */
  locate(error: unknown): unknown;
}

/** The Goal with this objective, an open one first and then the newest, or else a new id. So the same command never makes a second Goal. */
function idForObjective(tx: Draft, objective: string, suggested?: string): string {
  const same = [...tx.state.goals.values()].map(({ goal }) => goal).filter((goal) => goal.objective === objective);
  const newestFirst = same.sort((a, b) => (b.created_at ?? '').localeCompare(a.created_at ?? ''));
  const known = newestFirst.find(({ status }) => status !== 'closed') ?? newestFirst[0];
  return known?.id ?? goalIdFor(suggested ?? objective, (id) => goalExists(tx.state, id));
}

function findOrCreate(tx: Draft, id: string, plan: GoalPlan, typedObjective?: string): GoalState {
  if (!goalExists(tx.state, id)) return createGoal(tx, { ...plan, id });
  const g = healthyGoal(tx.state, id);
  if (typedObjective === undefined || typedObjective === g.goal.objective) return g;
  throw refused(
    'goal_selection_gate',
    `Goal "${id}" has another objective. Carry on with it, or give the new Goal an id of its own.`,
    `loopx run --goal-id ${id}`,
    'loopx run "OBJECTIVE" --goal-id NEW',
  );
}

export async function readRequest(
  { input, hooks }: Pick<RunContext, 'input' | 'hooks'>,
  user: Session,
  notice: (text: string) => void,
): Promise<GoalRequest> {
  const named = user.identity.declared.goal_id;
  const typed = input.objective === undefined ? undefined : required(input.objective, 'The objective');
  const other =
    input.plan && input.plan !== '-' ? await hooks.readOtherPlan?.(resolve(user.options.cwd, input.plan)) : undefined;
  const file = input.plan && !other ? await readPlan(user, { file: input.plan }) : undefined;
  const plan: Plan = file?.value ?? {};
  const objective = typed ?? plan.goal?.objective?.trim() ?? other?.objective;
  if (named && plan.goal?.id && named !== plan.goal.id)
    throw invalid(
      'goal_mismatch',
      `The plan is for Goal "${plan.goal.id}", and --goal-id names "${named}".`,
      commandLine(input),
    );

  /** A closed Goal takes no new items, and a run that ended at once would leave them undone without a word. */
  function requireRoomForItems(tx: Draft, id: string): string {
    const g = tx.state.goals.get(id);
    const count = g?.goal.status === 'closed' && other?.unfinishedNotIn(tx, g);
    if (!count) return id;
    throw refused(
      'goal_closed',
      `Goal "${id}" is closed, and the plan has ${plural(count, 'new item')}. Mark in the file what is done, and give the rest a new Goal.`,
      commandLine(
        input,
        goalIdFor(id, (each) => goalExists(tx.state, each)),
      ),
    );
  }

  let isReported = false;
  return {
    hasOwnQuota: !!plan.goal?.quota,
    documents: other?.documents ?? [],
    locate: (error) => file?.locate(error) ?? error,
    idIn(tx) {
      const id = named ?? plan.goal?.id;
      if (objective !== undefined)
        return requireRoomForItems(
          tx,
          id ? chosenId(id) : idForObjective(tx, objective, typed ? undefined : other?.name),
        );
      if (tx.state.goals.size + tx.state.problems.length > 0) return selectGoalId(tx.state, id, commandLine(input));
      throw invalid(
        'no_goal',
        'There is no Goal yet. Say what you want done.',
        commandLine({ ...input, objective: 'WHAT TO ACHIEVE' }, named),
      );
    },
    apply(tx, id) {
      const g = findOrCreate(tx, id, { ...plan.goal, objective }, typed);
      if (g.goal.status === 'closed') return g;
      // A prepared Goal keeps its `into` and `done_when`, and loses no check, so that the same plan can be given again.
      const fixed = g.goal.config
        ? {
            into: undefined,
            done_when: undefined,
            budget_usd: unlessRaised(g, plan.goal?.budget_usd),
            checks: plan.goal?.checks && unique([...g.goal.checks, ...plan.goal.checks]),
          }
        : {};
      if (file) applyPlan(tx, g, withoutSteeredParts(g, { ...plan, goal: { ...plan.goal, objective, ...fixed } }));
      const report = other?.addTo(tx, g) ?? [];
      // The plan is applied several times: to try it, to write it, and again after a lost race.
      if (!isReported) for (const line of report) notice(line);
      isReported = true;
      return g;
    },
  };
}

/** The request for a Goal that `--all` has found. */
export const requestFor = (id: string): GoalRequest => ({
  idIn: () => id,
  apply: (tx) => healthyGoal(tx.state, id),
  hasOwnQuota: false,
  documents: [],
  locate: (error) => error,
});
