import { actingAgent } from '../agent.ts';
import { checksOf, requirePinned } from '../checks.ts';
import { confirmEffects, isOwnEffect, pendingEffects } from '../condition/effects.ts';
import { deliveryOf } from '../delivery.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { type CheckRun, hasPassed, recordRun } from '../evidence.ts';
import { Frontier } from '../frontier.ts';
import { requireReviewable } from '../landing/review.ts';
import { awaitsLanding } from '../landing/standing.ts';
import type { GoalState, Todo } from '../model.ts';
import { byAgent } from '../people.ts';
import { askAboutCheckChanges, recordCheckChanges, takeRefusedChange } from '../proof/check-change.ts';
import { type Failure, failureOfRuns } from '../proof/failure.ts';
import { type Proof, recordProof, requireProof } from '../proof/proof.ts';
import { unlink } from '../pull/link.ts';
import { pullOf } from '../pull/standing.ts';
import { listed } from '../text.ts';
import { fenceTurns } from '../turn/open.ts';
import { requireNoOtherHolder } from './claim.ts';
import { addNote, summaryBeforeConflict } from './note.ts';
import { reopenTodo, retire } from './retire.ts';
import { hasCode, recordCode, requireInPlace, requireShipped, type Work } from './work.ts';

export type { Failure };

export interface Submission {
  summary: string;
  /** Whether the work is offered as complete. */
  done?: boolean;
  /** Refuse to complete on the caller's word alone. */
  strict?: boolean;
  work: Work;
  /** What the extra runs of the checks found. */
  proof?: Proof;
}

/** Every reason to turn work away that is known before a check has run. */
export function requireSubmittable(tx: Draft, g: GoalState, todo: Todo, { done, strict, work }: Submission) {
  requireNoOtherHolder(tx, todo);
  if (done) new Frontier(g, tx.now).requireUnblocked(todo, actingAgent(tx, g));
  const turn = actingAgent(tx, g)?.turn;
  if (done && turn?.todo === todo.id && turn.outdated) {
    const message = `Todo "${todo.id}" has changed since this turn began. Read its new words first.`;
    throw refused('turn_stopped', message, `loopx turn start --goal-id ${g.goal.id} --agent-id ${tx.actor.id}`);
  }
  if (done) requireReviewable(tx, g, todo);
  if (done && strict && checksOf(g, todo).length === 0) {
    throw refused(
      'no_checks',
      `Todo "${todo.id}" has no check, and --strict takes nobody's word.`,
      `loopx todo edit ${todo.id} --check NAME`,
    );
  }
  for (const name of checksOf(g, todo)) requirePinned(tx, g, name);
  requireInPlace(g, todo, work);
  if (done) requireShipped(g, todo, work);
}

/** Records the code and the runs, and completes the Todo if that was asked for and everything holds. */
export function submitWork(
  tx: Draft,
  g: GoalState,
  todo: Todo,
  submission: Submission,
  runs: CheckRun[],
): Failure | undefined {
  const { work, done, summary, proof } = submission;
  requireSubmittable(tx, g, todo, submission);
  if (hasCode(todo, work)) recordCode(g, todo, work);
  if (done) todo.unfinished = undefined;
  for (const run of runs) recordRun(tx, g, run, work.code, todo);
  const failure = failureOfRuns(runs);
  if (failure) return failure;
  requireProof(todo, proof, submission);
  if (proof) recordCheckChanges(tx, g, todo, proof);
  if (!done) return undefined;

  const unproven = checksOf(g, todo).find((name) => !hasPassed(todo, name, work.code));
  if (unproven)
    throw refused(
      'evidence_missing',
      `Check "${unproven}" has not passed on this code.`,
      `loopx evidence run ${unproven} --todo ${todo.id}`,
    );
  confirmEffects(tx, g);
  const owed = pendingEffects(g, todo).filter(isOwnEffect);
  if (owed.length)
    return { code: 'effect_pending', message: `${listed(owed.map((effect) => effect.condition))} did not read back.` };

  // A PR that merged before this code was offered cannot carry it.
  const pull = pullOf(g, todo);
  if (awaitsMerge(g, todo) && pull?.state === 'merged' && pull.head !== todo.code?.commit) unlink(g, todo);
  const turn = actingAgent(tx, g)?.turn;
  if (turn?.todo === todo.id && turn.state !== 'fenced') turn.state = 'completed';
  fenceTurns(g, todo, `"${todo.id}" was completed by "${tx.actor.id}"`);
  Object.assign(todo, {
    summary: summaryBeforeConflict(todo) ?? summary,
    status: 'in_review',
    waiting_since: tx.now,
    last_agent: todo.claim?.agent_id ?? todo.last_agent,
    claim: undefined,
  });
  todo.self_reported = checksOf(g, todo).length === 0 || undefined;
  recordProof(tx, g, todo, proof, work.code);
  askAboutCheckChanges(tx, g, todo);
  if (!completeIfLanded(tx, g, todo))
    tx.emit(g, 'todo_submitted', { todo: todo.id, text: todo.title, lands: g.goal.into ? true : undefined });
  return undefined;
}

/** Under `done_when: merged`, whether the Todo's code has yet to reach the default branch. */
export const awaitsMerge = (g: GoalState, todo: Todo) =>
  deliveryOf(g.goal) === 'pull_request' && !!todo.code && !todo.code.merged;

/** The key under which a reader reports that the default branch contains a commit. */
export const landedKey = (commit: string) => `landed:${commit}`;

/** The key under which a reader reports the commit that carries it there, which after a squash or a rebase is another. */
export const landedAsKey = (commit: string, carrier: string) => `${landedKey(commit)}:${carrier}`;

function carrierOf(tx: Draft, commit: string): string {
  const start = landedAsKey(commit, '');
  return [...tx.observed.keys()].find((key) => key.startsWith(start))?.slice(start.length) ?? commit;
}

/** Whether only git or a person can say that a Todo in review was merged, since no pull request would. */
export const awaitsHandMerge = (g: GoalState, todo: Todo) =>
  todo.status === 'in_review' && awaitsMerge(g, todo) && !pullOf(g, todo);

/** Completes such a Todo. A merge that changed the work cannot be recognised, and takes a person's word. */
export function confirmMerge(tx: Draft, g: GoalState, todo: Todo, word: { summary: string; defaultTip?: string }) {
  if (awaitsHandMerge(g, todo) && completeIfLanded(tx, g, todo)) return;
  if (!todo.code || !awaitsHandMerge(g, todo) || !tx.actor.confirmed || byAgent(tx.actor))
    return new Frontier(g, tx.now).requireUnblocked(todo, undefined);
  todo.code.merged = word.defaultTip ?? todo.code.commit;
  addNote(tx, g, todo, `Merged, on the word of ${tx.actor.id}: ${word.summary}`);
  completeIfLanded(tx, g, todo);
}

/** Completes a Todo in review once nothing outside holds it back. */
export function completeIfLanded(tx: Draft, g: GoalState, todo: Todo): boolean {
  const refusedChange = takeRefusedChange(g, todo);
  if (refusedChange) {
    reopenTodo(tx, g, todo, refusedChange);
    return false;
  }
  const { code } = todo;
  if (code?.commit && awaitsMerge(g, todo)) {
    const pull = pullOf(g, todo);
    if (pull?.state === 'merged') code.merged = pull.merge_commit;
    else if (tx.observed.get(landedKey(code.commit)) === 'met') code.merged = carrierOf(tx, code.commit);
  }
  if (awaitsMerge(g, todo) || awaitsLanding(g, todo) || pendingEffects(g, todo).length) return false;
  if (new Frontier(g, tx.now).gates.of(todo).length) return false;
  tx.emit(g, 'todo_completed', { todo: todo.id, text: todo.title });
  for (const change of todo.check_changes ?? []) change.final = true;
  retire(tx, g, todo, 'done');
  if (code) {
    const todos = [...(g.progress.unpushed?.todos ?? []), todo.id].slice(-20);
    g.progress.unpushed = code.pushed ? undefined : { todos, tree: code.tree };
  }
  return true;
}
