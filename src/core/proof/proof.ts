/** What the judge found out about a piece of work, and the refusals and records that follow from it. */

import type { Draft } from '../draft.ts';
import { EXIT, LoopxError } from '../errors.ts';
import { recordEvidence } from '../evidence.ts';
import type { BrokenLines, CheckChange, Code, GoalState, Todo, TurnResult, UnnoticedLine, Untested } from '../model.ts';
import { given } from '../model.ts';
import { listed, oneLine, quotedIds } from '../text.ts';
import { findTodo, updateTodo } from '../todo/find.ts';

/** A check that passes as the work left it, though old tests are lost or its old files fail. */
export interface WeakenedCheck extends Omit<CheckChange, 'reason' | 'gate' | 'final' | 'added_by_goal'> {
  /** The lines of output that name the failure. */
  output: string;
  /** It fails in a scratch tree with its new files too, so the failure says nothing about the old ones. */
  failsInScratch?: boolean;
}

/**
 * Whether a test notices the work. If none is known to:
 * - `no_test`: a test that does is missing.
 * - `unknown`: the checks cannot tell, which is not the work's fault.
 * - `unbreakable`: a test needs the new code, and no line of it could be broken to see whether it checks anything.
 */
export type Tested =
  | { kind: 'proved'; check: string; tests: string[] }
  | { kind: 'no_test' | 'unknown' | 'unbreakable'; why: string; output?: string; unnoticed?: UnnoticedLine[] };

/** It is plain data, so it can be kept until the state can be reached. */
export interface Proof {
  weakened: WeakenedCheck[];
  flaky?: string[];
  /** The titles of the tests that it adds, and the paths of its new files of tests. */
  added?: string[];
  /** It changes more than docs, tests, manifests, config and styles. */
  changesCode?: boolean;
  tested?: Tested;
  brokenLines?: BrokenLines;
  /** The agent's reason for changing old tests. */
  reason?: string;
  /** The agent's reason for changing code with no test. */
  untested?: string;
}

/** The reasons that an offer may give: for changing old tests, and for changing code with no test. A person reads them. */
export type Reasons = Pick<TurnResult, 'check_change' | 'untested'>;

export const reasonsIn = ({ check_change, untested }: Reasons): Reasons => given({ check_change, untested });

/** The most paths that a Todo's record holds in one list. */
export const MOST_FILES_KEPT = 500;

const ADD_SETUP = 'A person can add a "setup" command, such as npm ci, to .loopx/config.yaml.';
const MOST_LINES_SHOWN = 8;

const BY_LOOPX = 'loopx';
const BY_PLAN = 'the plan';

/** The reason that the agent gives now, or gave in an earlier turn for this very change. A revert is its own reason. */
export const reasonFor = (todo: Todo, { digest }: WeakenedCheck, proof: Proof) =>
  proof.reason ??
  todo.check_changes?.find((change) => change.digest === digest)?.reason ??
  (todo.reverts && `The work of ${quotedIds(todo.reverts)} was taken out.`);

/** What a check has lost, to follow its name. */
export const lossInWords = ({ paths, lost_tests }: Pick<CheckChange, 'paths' | 'lost_tests'>) =>
  lost_tests?.length
    ? `has lost ${listed(lost_tests)}`
    : `passes only because ${listed(paths)} changed. With the old version it fails`;

export const unnoticedText = ({ file, line, change }: UnnoticedLine) => `${file}:${line}: ${change}`;

function weakenedText(weakened: WeakenedCheck): string {
  const { check, paths, output, failsInScratch } = weakened;
  const finding = failsInScratch
    ? `Check "${check}" fails in a fresh copy of this code, so the change to ${listed(paths)} cannot be tested. ${ADD_SETUP} Until then, restore those files`
    : `Check "${check}" ${lossInWords(weakened)}. Restore that and mend the code`;
  return `${finding}, or give a reason for the change, which a person will read.\n${output}`.trimEnd();
}

function notProvedText(todo: Todo, tested: Tested | undefined): string {
  const { why = 'It changes no file.', output, unnoticed = [] } = (tested?.kind !== 'proved' && tested) || {};
  const demand = todo.prove ? `Todo "${todo.id}" must be proved` : 'No test proves this work';
  const cure = output
    ? ADD_SETUP
    : `Add a test that fails on the old code and asserts what the new code does${todo.prove ? '' : ', or say why there is none, which a person will read'}.`;
  return [`${demand}. ${why} ${cure}`, ...unnoticed.slice(0, MOST_LINES_SHOWN).map(unnoticedText), output]
    .filter(Boolean)
    .join('\n');
}

/** Why no test proves the code that the work changes. A reason holds while the work goes back for another cause. */
function untestedOf(todo: Todo, { tested, untested }: Proof, by: string): Untested | undefined {
  if (untested) return { reason: oneLine(untested), by };
  if (todo.prove === false) return { reason: 'The Todo asks for no test.', by: BY_PLAN };
  if (todo.untested && ![BY_LOOPX, BY_PLAN].includes(todo.untested.by)) return todo.untested;
  if (!tested || tested.kind === 'proved' || tested.kind === 'no_test') return undefined;
  return { reason: oneLine(tested.why), by: BY_LOOPX };
}

/** The Todo that loopx adds where git cannot revert. One that replaces it may do more, and is judged like any other. */
export const isRemoval = ({ reverts, prove, labels }: Todo) =>
  !!reverts && prove === false && labels.includes('repair');

/** No test is expected to miss what a removal took out. */
export const unnoticedIn = (todo: Todo) => (isRemoval(todo) ? [] : (todo.broken_lines?.unnoticed ?? []));

/** Merging finished work adds no behaviour, and neither does taking work out. */
const addsBehaviour = (todo: Todo) => !todo.merges_base && todo.repair?.kind !== 'conflict' && !isRemoval(todo);

const leavesCodeUnproved = (todo: Todo, { changesCode, tested }: Proof) =>
  !!changesCode && tested?.kind !== 'proved' && addsBehaviour(todo);

function lacksTest(todo: Todo, proof: Proof | undefined): boolean {
  if (todo.prove) return proof?.tested?.kind !== 'proved' && proof?.tested?.kind !== 'unbreakable';
  return !!proof && leavesCodeUnproved(todo, proof) && !untestedOf(todo, proof, '');
}

/** Refuses lost tests and finished code with no test, unless a reason is given. One refusal names both. */
export function requireProof(todo: Todo, proof: Proof | undefined, offer: { done?: boolean; outsideTurn?: boolean }) {
  const weakened = proof?.weakened.find((each) => !reasonFor(todo, each, proof));
  const isUnproved = !!offer.done && lacksTest(todo, proof);
  if (!weakened && !isUnproved) return;
  const finish = `loopx turn finish${offer.done ? ' --done' : ''}`;
  const command = `${offer.outsideTurn ? `loopx todo done ${todo.id}` : finish} --summary "SUMMARY"`;
  const reasons = [...(weakened ? ['check_change'] : []), ...(isUnproved && !todo.prove ? ['untested'] : [])];
  const next = reasons.length
    ? [command, ...reasons.map((name) => `--${name.replace('_', '-')} "REASON"`)].join(' ')
    : `loopx gate open 'May Todo "${todo.id}" be done without proof?' --blocks ${todo.id}`;
  const message = [weakened && weakenedText(weakened), isUnproved && notProvedText(todo, proof?.tested)];
  throw new LoopxError(weakened ? 'check_weakened' : 'not_proved', message.filter(Boolean).join('\n'), {
    exit: EXIT.refused,
    next: [next],
    facts: { check: weakened?.check, paths: weakened?.paths, lost_tests: weakened?.lost_tests, reasons },
  });
}

/** What was proved of earlier code no longer counts. */
export function forgetProof(todo: Todo) {
  todo.evidence = todo.evidence.filter(({ proves }) => !proves);
  for (const key of ['proving_tests', 'flaky_tests', 'untested', 'broken_lines'] as const) delete todo[key];
}

/** Records the proof of work that is offered as complete. */
export function recordProof(tx: Draft, g: GoalState, todo: Todo, proof: Proof | undefined, { tree, commit }: Code) {
  const untested = proof && leavesCodeUnproved(todo, proof) ? untestedOf(todo, proof, tx.actor.id) : undefined;
  forgetProof(todo);
  if (untested) todo.untested = untested;
  if (proof?.flaky?.length) todo.flaky_tests = proof.flaky;
  if (proof?.brokenLines) todo.broken_lines = proof.brokenLines;
  if (proof?.tested?.kind !== 'proved') return;
  const { check, tests } = proof.tested;
  if (tests.length) todo.proving_tests = tests;
  const summary = `check ${check} fails without this work`;
  recordEvidence(tx, g, { tier: 'validated', summary, proves: true, tree, commit }, todo);
}

/** Adds the result of a search that ran beside the work, unless the Todo has been given other code since. */
export function recordBrokenLines(tx: Draft, g: GoalState, of: { todo: string; tree?: string }, found: BrokenLines) {
  const todo = findTodo(tx, g, of.todo);
  if (todo.broken_lines?.search !== 'pending' || todo.code?.tree !== of.tree) return;
  todo.broken_lines = { of: todo.broken_lines.of, ...found };
  updateTodo(tx, g, todo);
  tx.emit(g, 'lines_searched', { todo: todo.id, unnoticed: found.unnoticed?.length ?? 0 });
}
