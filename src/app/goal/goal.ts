import { resolve } from 'node:path';
import { pinCheck, pinConfig } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid } from '../../core/errors.ts';
import { applyPlan as apply, todosNotIn } from '../../core/goal/apply.ts';
import { createGoal, editGoal as edit, type GoalEdit } from '../../core/goal/edit.ts';
import { changesBetween } from '../../core/goal/preview.ts';
import { brokenGoalIds, healthyGoal, requireUnclosed } from '../../core/goal/select.ts';
import { pauseGoal as pause, resumeGoal as resume } from '../../core/goal/status.ts';
import { typedId } from '../../core/ids.ts';
import { byAge, type GoalState, type Plan, unique } from '../../core/model.ts';
import { readUserFile } from '../../system/user-file.ts';
import { withCheckFileWarnings } from '../evidence/check-warnings.ts';
import type { Session } from '../session/session.ts';

const shown = (_: Draft, g: GoalState) => ({ goal: g.goal });

export const listGoals = (session: Session) =>
  session.read(({ state }) => ({
    goals: [
      ...[...state.goals.values()].map(({ goal, todos, progress }) => ({
        id: goal.id,
        goal_id: goal.id,
        status: goal.status as string,
        objective: goal.objective,
        open: todos.size,
        done: progress.done,
      })),
      ...brokenGoalIds(state).map((id) => ({
        id,
        goal_id: id,
        status: 'blocked_health',
        objective: '',
        open: 0,
        done: 0,
      })),
    ].sort(byAge),
  }));

export const showGoal = (session: Session, input: { id?: string } = {}) =>
  session.read((tx) => shown(tx, session.goal(tx, input.id)));

/** `pin` takes the session's definition of those checks as the one that counts, and `config` names their commit. */
export const editGoal = (session: Session, input: Omit<GoalEdit, 'id'> & { pin?: string[]; config?: string }) =>
  session
    .change(
      'goal edit',
      input,
      (tx, g) => {
        edit(tx, g, input);
        if (input.config) pinConfig(tx, g, input.config);
        for (const name of input.pin ?? []) pinCheck(tx, g, typedId(name));
        tx.emit(g, 'goal_edited', { pinned: input.pin });
        return {};
      },
      shown,
    )
    .then((answer) => withCheckFileWarnings(session, answer));

export const pauseGoal = (session: Session, input: { reason?: string } = {}) =>
  session.change('goal pause', input, (tx, g) => pause(tx, g, input.reason) ?? {}, shown);

export const resumeGoal = (session: Session) =>
  session.change('goal resume', {}, (tx, g) => resume(tx, g) ?? {}, shown);

/** A plan from a file (`-` is standard input), from YAML text, or as a value. */
export type PlanSource = { file: string } | { text: string } | { plan: Plan };

export async function readPlan(session: Session, source: PlanSource) {
  const [{ TypedFile }, format] = await Promise.all([
    import('../input/typed-file.ts'),
    import('../../generated/plan.ts'),
  ]);
  const name = 'file' in source && source.file !== '-' ? source.file : 'plan';
  const read = (file: string) => readUserFile(file === '-' ? 0 : resolve(session.options.cwd, file), name);
  const text =
    'file' in source ? read(source.file) : 'text' in source ? source.text : JSON.stringify(source.plan, null, 1);
  const file = new TypedFile(format.default, name, text, 'invalid_plan');
  if (Object.keys(file.value).length === 0)
    throw invalid(
      'invalid_plan',
      `${name}:1: the plan is empty. It needs goal, todos or gates.`,
      'loopx goal apply --help',
    );
  return file;
}

/** Applies a plan within a draft: to the Goal that it names, which is created if it is new, or else to the session's. */
export function applyPlanTo(session: Session, tx: Draft, plan: Plan) {
  const declared = session.identity.declared.goal_id;
  const id = plan.goal?.id ?? session.identity.goalId;
  if (declared && declared !== id)
    throw invalid(
      'goal_mismatch',
      `The plan is for Goal "${id}", and --goal-id names "${declared}".`,
      `loopx goal apply PLAN.yaml --goal-id ${id}`,
    );
  const known = [...tx.state.goals.keys(), ...brokenGoalIds(tx.state)];
  const created = id === undefined ? known.length === 0 : !known.includes(id);
  const g = created ? createGoal(tx, { ...plan.goal, id }) : session.goal(tx, id);
  const applied = apply(tx, g, plan);
  if (applied.added + applied.changed > 0) requireUnclosed(g);
  return { goal_id: g.goal.id, created, applied };
}

const afterPlan = (g: GoalState, plan: Plan) => ({ goal: g.goal, not_in_plan: todosNotIn(g, plan) });

/** Creates or updates a Goal in one commit. Applying the same plan again changes nothing. */
export async function applyPlan(session: Session, source: PlanSource) {
  const file = await readPlan(session, source);
  return session
    .write(
      'goal apply',
      file.value,
      (tx) => applyPlanTo(session, tx, file.value),
      (tx, result) => ({ ...result, ...afterPlan(healthyGoal(tx.state, result.goal_id), file.value) }),
    )
    .then((answer) => withCheckFileWarnings(session, answer))
    .catch((error: unknown) => Promise.reject(file.locate(error)));
}

/** What `applyPlan` would do. It is refused for the same reasons, and writes nothing. */
export async function previewPlan(session: Session, source: PlanSource) {
  const file = await readPlan(session, source);
  return session
    .read((tx) => {
      const before = structuredClone(tx.state.goals);
      const result = applyPlanTo(session, tx, file.value);
      const g = healthyGoal(tx.state, result.goal_id);
      const changes = changesBetween(before.get(g.goal.id), g);
      const warnings = tx.warnings.length ? { warnings: unique(tx.warnings) } : {};
      return { dry_run: true, changed: false, ...result, ...afterPlan(g, file.value), changes, ...warnings };
    })
    .then((answer) => withCheckFileWarnings(session, answer))
    .catch((error: unknown) => Promise.reject(file.locate(error)));
}
