/** When loopx may merge a pull request. Each obstacle is a clause that says why not. */

import type { Draft } from '../draft.ts';
import { coversTodo, openGates } from '../gate/blocking.ts';
import { unverifiedInWords } from '../goal/verdict.ts';
import { awaitedHandover, isGoalPull } from '../landing/standing.ts';
import { type GoalState, type Pull, type Todo, unique } from '../model.ts';
import { changedChecks } from '../proof/check-change.ts';
import { openRequests } from '../steering/requests.ts';
import { listed, quotedIds } from '../text.ts';
import type { PullReading } from './record.ts';
import { linkedTodos, objectors } from './standing.ts';

export type MergePolicy = 'approved' | 'green';

/** What a merge needs to know, fresh from GitHub. */
export interface MergeFacts
  extends Pick<PullReading, 'number' | 'state' | 'head' | 'base' | 'target' | 'draft' | 'conflict' | 'reviews'> {
  /** `none`: no CI has taken the commit up. Unset, it could not be read. */
  ci?: 'none' | 'pending' | 'passed' | 'failed';
}

const todosBehind = (tx: Draft, g: GoalState, pull: Pull): Todo[] =>
  isGoalPull(g, pull) ? [...g.todos.values()] : linkedTodos(tx, g, pull);

/** Since when the PR's head has been the commit that passed the checks, and the audit where there is one. */
export function judgedSince(tx: Draft, g: GoalState, pull: Pull, head: string): string | undefined {
  if (isGoalPull(g, pull)) return awaitedHandover(g)?.commit === head ? awaitedHandover(g)?.since : undefined;
  const offered = todosBehind(tx, g, pull).find(({ code, status }) => code?.commit === head && status !== 'open');
  return offered && (offered.waiting_since ?? offered.finished_at);
}

/** What stops even a maintainer's `/loopx merge`. */
export function mergeObstacle(tx: Draft, g: GoalState, pull: Pull, facts: MergeFacts): string | undefined {
  if (facts.state !== 'open') return `it is ${facts.state} already`;
  if (facts.draft) return 'it is a draft';
  if (facts.base !== facts.target) return `it would be merged into ${facts.base}, and not into ${facts.target}`;
  if (facts.conflict) return `it conflicts with ${facts.base}`;
  // Either of the two may be the newer, where syncs overlap.
  const objecting = unique([...objectors(pull), ...objectors(facts)]);
  if (objecting.length) return `a request for changes by ${listed(objecting)} stands`;
  const todos = todosBehind(tx, g, pull).filter(({ id }) => g.todos.has(id));
  const unfinished = todos.filter(({ status }) => status !== 'in_review').map(({ id }) => id);
  if (unfinished.length) return `work on ${quotedIds(unfinished)} is not finished`;
  const gates = openGates(g).filter(
    (gate) =>
      isGoalPull(g, pull) ||
      gate.blocks_goal ||
      gate.pr === Number(pull.id) ||
      todos.some((todo) => coversTodo(gate, todo)),
  );
  if (gates.length) return `Gate ${quotedIds(gates.map(({ id }) => id))} is open`;
  if (isGoalPull(g, pull) && !awaitedHandover(g))
    return openRequests(g).length
      ? 'a request to change the work has not been dealt with yet'
      : 'the work has changed, and its new audit has not ended yet';
  if (!judgedSince(tx, g, pull, facts.head))
    return `its head, ${facts.head.slice(0, 7)}, is not the commit that was judged`;
  if (isGoalPull(g, pull) && g.progress.handover?.withdrawn) return `it fails the checks together with ${facts.base}`;
  if (facts.ci === 'failed') return 'CI has failed';
  if (facts.ci === 'pending') return 'CI has not finished';
  return facts.ci ? undefined : 'its CI could not be read';
}

/** What else stops a policy, which merges with nobody looking. */
export function policyObstacle(
  tx: Draft,
  g: GoalState,
  pull: Pull,
  facts: MergeFacts,
  policy: MergePolicy,
): string | undefined {
  const obstacle = mergeObstacle(tx, g, pull, facts);
  if (obstacle) return obstacle;
  if (g.goal.status !== 'active') return 'the Goal is paused';
  if (facts.ci !== 'passed') return 'no CI has passed on it';
  const changed = changedChecks(tx, g).filter(({ todo }) => isGoalPull(g, pull) || pull.todos.includes(todo));
  if (changed.length) return `${quotedIds(unique(changed.map(({ todo }) => todo)))} changed a check`;
  if (isGoalPull(g, pull) && g.progress.failing_base) return `${facts.base} fails the checks by itself`;
  const unverified = isGoalPull(g, pull) && unverifiedInWords(g);
  if (unverified) return unverified;
  const isApproved = facts.reviews.some(({ verdict, commit }) => verdict === 'approved' && commit === facts.head);
  return policy === 'approved' && !isApproved ? 'nobody with write access has approved this commit' : undefined;
}

/** A policy also waits until a run has tried the Goal's work with the tip that it would be merged into. */
export const isTriedWith = (g: GoalState, baseTip: string | undefined) =>
  !!baseTip && baseTip === g.progress.handover?.tried_base;
