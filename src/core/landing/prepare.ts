/** Making a Goal one that `loopx run` serves. */

import { checksNamedIn, pinConfig, requirePinned } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { ask } from '../gate/ask.ts';
import { editGoal } from '../goal/edit.ts';
import { derivedId, isId } from '../ids.ts';
import { type Budget, isCeilingInUse, setBudget } from '../limits/ceiling.ts';
import { DEFAULT_MAX_TURNS } from '../limits/max-turns.ts';
import { unlessRaised } from '../limits/questions.ts';
import type { Config, GoalState } from '../model.ts';
import { same, unique } from '../model.ts';
import { byAgent, requirePerson } from '../people.ts';
import { DEFAULT_QUOTA, quotaFor } from '../quota.ts';
import { takeConfigLimits } from '../runner.ts';

/** What the command line and the config ask for. */
export interface RunSettings {
  jobs: number;
  budget_usd?: Budget;
  review?: boolean;
  approve_plan?: boolean;
  /** The checks that `--test` adds. */
  checks: string[];
}

export interface Preparation extends RunSettings {
  into: string;
  base: string;
  remote?: string;
  /** The tip of `into`, whose config is pinned. */
  commit: string;
  /** The newest commit of `base` that it holds. */
  onBase?: string;
  /** The paths of the user's uncommitted files of which it holds a copy. */
  copied?: string[];
  config: Config;
  /** The plan has set a quota of its own. */
  hasOwnQuota: boolean;
  /** Why the checks fail on the starting commit, unless they pass or the person has agreed to go on. */
  failure?: string;
}

/** The checks that every Todo must pass: those that the plan chose or, where it names none at all, every one. */
const goalChecksFor = (g: GoalState, config: Config, added: string[]) =>
  unique([...g.goal.checks, ...added, ...(checksNamedIn(g).length ? [] : Object.keys(config.checks ?? {}))]);

export function prepareGoal(tx: Draft, g: GoalState, how: Preparation) {
  const { goal, progress } = g;
  const { into, base, remote, commit, config } = how;
  // Another machine has prepared the Goal meanwhile.
  if (goal.config) return;
  if (into === base && byAgent(tx.actor)) requirePerson(tx, `land work straight on ${into}`);
  Object.assign(goal, { into, base, remote, done_when: 'pushed', checks: goalChecksFor(g, config, how.checks) });
  // Otherwise `applyRunSettings` sets it, which lets only a person raise it.
  const budget = isCeilingInUse(g) ? undefined : (goal.budget_usd ?? how.budget_usd);
  takeConfigLimits(tx, g, { max_turns: DEFAULT_MAX_TURNS, ...config });
  if (budget !== undefined) setBudget(goal, budget);
  if (config.approve_plan) goal.approve_plan ??= true;
  if (!how.hasOwnQuota && same(goal.quota, DEFAULT_QUOTA)) goal.quota = quotaFor(g.todos.size, how.jobs);
  Object.assign(progress, { tip: commit, started_from: how.onBase });
  if (how.copied?.length) progress.copied_files = how.copied;
  tx.emit(g, 'goal_prepared', { into });
  for (const name of Object.keys(goal.pins ?? {})) requirePinned(tx, g, name);
  pinConfig(tx, g, commit);
  if (!how.failure) return;
  const question = `The checks fail before any work is done: ${how.failure}\nApprove to go on, if mending them is part of the job, or reject to pause the Goal.`;
  ask(tx, g, { question, origin: { kind: 'start', key: commit } });
}

/** Applies the flags of a run to a Goal that may have been prepared before. */
export function applyRunSettings(tx: Draft, g: GoalState, { budget_usd, review, approve_plan, checks }: RunSettings) {
  // A plan that has been approved stays so, and the same command can be given again.
  const holdsPlan = approve_plan && g.goal.approve_plan === undefined;
  if (holdsPlan) g.goal.approve_plan = true;
  const turnsOnReview = review && !g.goal.review;
  if (turnsOnReview) g.goal.review = true;
  const changed = editGoal(tx, g, {
    budget_usd: unlessRaised(g, budget_usd),
    checks: unique([...g.goal.checks, ...checks]),
  });
  if (changed || turnsOnReview || holdsPlan) tx.emit(g, 'goal_edited', {});
}

/** An id from the first words of an objective. Every machine derives the same one. */
export function goalIdFor(objective: string, isTaken: (id: string) => boolean): string {
  const words =
    (objective.split(/[,;\n]|[.:] /)[0] ?? '')
      .normalize('NFKD')
      .toLowerCase()
      .replace(/\p{M}/gu, '')
      .match(/[a-z0-9]+/g) ?? [];
  const stem = words
    .slice(0, 4)
    .join('-')
    .slice(0, 30)
    .replace(/(-(an?|and|for|in|of|on|the|to|with))*-?$/, '');
  return isId(stem) && !isTaken(stem) ? stem : derivedId(stem || 'goal', objective);
}
