/** What the extra runs of a Todo's checks found, and the refusals that follow from it. */

import type { Draft } from '../draft.ts';
import { EXIT, LoopxError } from '../errors.ts';
import { recordEvidence } from '../evidence.ts';
import type { CheckChange, Code, GoalState, Todo } from '../model.ts';
import { unique } from '../model.ts';
import { listed } from '../text.ts';

/** A check that passes as the work left it, and fails with its old files. */
export interface WeakenedCheck extends Omit<CheckChange, 'reason' | 'gate' | 'final'> {
  /** The lines of output that name the failure. */
  output: string;
  /** It fails in a scratch tree with its new files too, so the failure says nothing about the old ones. */
  failsInScratch?: boolean;
}

/** It is plain data, so it can be kept until the state can be reached. */
export interface Proof {
  weakened: WeakenedCheck[];
  /** The agent's reason for changing the files of a check. */
  reason?: string;
  /** The files of checks that the work added. */
  addedTests?: string[];
  /** Under `prove`: the check that fails over the old code. */
  failsWithout?: string;
  /** Under `prove`: the output of a check that fails in a scratch tree over the new code too. */
  scratchFailure?: string;
}

/** The most paths that a Todo's record holds in one list. */
export const MOST_FILES_KEPT = 500;

const ADD_SETUP = 'A person can add a "setup" command, such as npm ci, to .loopx/config.yaml.';

/** The reason that the agent gives now, or gave in an earlier turn for this very change. */
export const reasonFor = (todo: Todo, { digest }: WeakenedCheck, proof: Proof) =>
  proof.reason ?? todo.check_changes?.find((change) => change.digest === digest)?.reason;

function weakenedError({ check, paths, output, failsInScratch }: WeakenedCheck, command: string) {
  const finding = failsInScratch
    ? `Check "${check}" fails in a fresh copy of this code, so the change to ${listed(paths)} cannot be tested. ${ADD_SETUP} Until then, restore those files`
    : `Check "${check}" passes only because ${listed(paths)} changed. With the old version it fails. Restore that and mend the code`;
  const message = `${finding}, or give a reason for the change, which a person will read.\n${output}`;
  return new LoopxError('check_weakened', message.trimEnd(), {
    exit: EXIT.refused,
    next: [`${command} --check-change "REASON"`],
    facts: { check, paths },
  });
}

function notProvedError(todo: Todo, proof: Proof | undefined) {
  const message = proof?.scratchFailure
    ? `Todo "${todo.id}" cannot be proved, since its check fails in a fresh copy of the new code too. ${ADD_SETUP}\n${proof.scratchFailure}`
    : `Todo "${todo.id}" must be proved, and no check fails without this work. Add a test that fails on the old code and passes on the new. It counts only if it is among the check's "files".`;
  const next = [`loopx gate open 'May Todo "${todo.id}" be done without proof?' --blocks ${todo.id}`];
  return new LoopxError('not_proved', message, { exit: EXIT.refused, next });
}

/** Refuses a check that was weakened with no reason given, and finished work that had to be proved and was not. */
export function requireProof(todo: Todo, proof: Proof | undefined, offer: { done?: boolean; outsideTurn?: boolean }) {
  const unexplained = proof?.weakened.find((weakened) => !reasonFor(todo, weakened, proof));
  const finish = `loopx turn finish${offer.done ? ' --done' : ''}`;
  const command = `${offer.outsideTurn ? `loopx todo done ${todo.id}` : finish} --summary "SUMMARY"`;
  if (unexplained) throw weakenedError(unexplained, command);
  if (offer.done && todo.prove && !proof?.failsWithout) throw notProvedError(todo, proof);
}

/** Records the proof of work that is offered as complete. What was proved of earlier code no longer counts. */
export function recordProof(tx: Draft, g: GoalState, todo: Todo, proof: Proof | undefined, { tree, commit }: Code) {
  const added = unique([...(todo.added_tests ?? []), ...(proof?.addedTests ?? [])]).slice(0, MOST_FILES_KEPT);
  todo.added_tests = added.length ? added : undefined;
  todo.evidence = todo.evidence.filter(({ proves }) => !proves);
  if (!proof?.failsWithout) return;
  const summary = `check ${proof.failsWithout} fails without this work`;
  recordEvidence(tx, g, { tier: 'validated', summary, proves: true, tree, commit }, todo);
}
