import { guardedChecks } from '../../core/checks.ts';
import type { CheckConfig, Todo } from '../../core/model.ts';
import { usualCheckFiles } from '../../core/proof/check-files.ts';
import { listsDependencies } from '../../core/proof/dependency-files.ts';
import { type Proof, requireProof } from '../../core/proof/proof.ts';
import { matcherOf } from '../../core/scope.ts';
import { type FileVersion, filesOf, versionsBefore } from '../../git/changes.ts';
import { TreeManager } from '../../workspace/tree-manager.ts';
import { firstFailure, type LocalRun, runChecks } from '../evidence/checks.ts';
import type { Session } from '../session/session.ts';
import { addedFilesOf, type ChangedFiles, findWeakening } from './old-tests.ts';
import { Trials } from './trials.ts';

export interface CodeToJudge {
  /** The tree of the work. The session's work tree must hold it. */
  tree: string;
  /** The tree or commit before any work on the Todo, or else the earlier version of each file that the work changed. */
  base: string | FileVersion[];
  /** The work is offered as complete. */
  done?: boolean;
  /** It may be offered as complete afterwards, so `prove` is tried without being demanded. */
  mayBeOfferedLater?: boolean;
  /** The work is unfinished, so only the checks themselves are run. With `done` it counts for nothing. */
  wip?: boolean;
  /** The agent's reason for changing the files of a check. */
  check_change?: string;
  /** Checks that have passed on this tree already. */
  passed?: string[];
  /** The caller is `todo done`. */
  outsideTurn?: boolean;
  /** Keeps the trial tree for later calls. Otherwise it is removed. */
  trees?: TreeManager;
}

export interface Judgement {
  runs: LocalRun[];
  /** For the `Submission`. There is none if a check failed. */
  proof?: Proof;
}

interface Subject {
  goalId: string;
  todo: Todo;
  checks: string[];
}

type NamedCheck = [name: string, check: CheckConfig];

const testsAddedByGoal = (session: Session, goalId: string) =>
  session.peek((tx) => {
    const g = session.goal(tx, goalId);
    return new Set(tx.allTodos(g).flatMap((todo) => todo.added_tests ?? []));
  });

/** Looks for a check that fails over the old code. Dependencies stay new, or a missing one would pass for proof. */
async function tryOldCode(
  trials: Trials,
  checks: NamedCheck[],
  { before, now }: ChangedFiles,
): Promise<Partial<Proof>> {
  let scratchFailure: string | undefined;
  for (const [name, { run, files }] of checks) {
    const isOfCheck = matcherOf(files?.length ? files : usualCheckFiles(run, [...now.keys()]));
    const oldCode = before.filter(({ path }) => !isOfCheck(path) && !listsDependencies(path));
    if (oldCode.length === 0 || (await trials.run(name, oldCode, 'old-code')).ok) continue;
    scratchFailure = await trials.failureWithUnchangedWork(name);
    if (scratchFailure === undefined) return { failsWithout: name };
  }
  return { scratchFailure };
}

async function gatherProof(session: Session, subject: Subject, code: CodeToJudge): Promise<Proof> {
  const { git } = session.repo;
  const named = (names: string[]) =>
    Object.entries(session.config.checks ?? {}).filter(([name]) => names.includes(name));
  const isOffered = code.done || code.mayBeOfferedLater;
  const checks = named(
    isOffered
      ? await session.peek((tx) => guardedChecks(session.goal(tx, subject.goalId), subject.todo))
      : subject.checks,
  );
  const proof: Proof = { weakened: [], reason: code.check_change?.trim() || undefined };
  const proves = subject.todo.prove && isOffered;
  if (!proves && !checks.some(([, { files }]) => files?.length)) return proof;

  const before = typeof code.base === 'string' ? await versionsBefore(git, code.base, code.tree) : code.base;
  const paths = before.map(({ path }) => path);
  const touched = checks.filter(([, { files = [] }]) => paths.some(matcherOf(files)));
  if (!proves && touched.length === 0) return proof;

  const [files, addedByGoal] = await Promise.all([filesOf(git, code.tree), testsAddedByGoal(session, subject.goalId)]);
  const changed = { now: new Map(files.map((file) => [file.path, file])), before, addedByGoal };
  proof.addedTests = touched.flatMap(([, check]) => addedFilesOf(git, check, changed));
  const trees = code.trees ?? new TreeManager();
  const trials = new Trials(session, trees, code.tree, files);
  try {
    for (const check of touched) {
      const weakened = await findWeakening(git, trials, check, changed);
      // A check that is not this Todo's may still fail either way, since its work is yet to come.
      if (weakened && (!weakened.failsInScratch || subject.checks.includes(weakened.check)))
        proof.weakened.push(weakened);
    }
    return proves ? { ...proof, ...(await tryOldCode(trials, named(subject.checks), changed)) } : proof;
  } finally {
    trials.end();
    if (!code.trees) await trees.removeTrialTrees();
  }
}

/**
 * Runs a Todo's checks in the work tree and, if they pass, the extra runs that their `files` and `prove` call for.
 * Those take place in a scratch tree with its own `setup`, and with the session's launcher and `signal`.
 * A failed check is in the result. `check_weakened`, `not_proved` and `setup_failed` are thrown.
 */
export async function judgeCode(session: Session, subject: Subject, code: CodeToJudge): Promise<Judgement> {
  const runs = await runChecks(
    session,
    subject.checks.filter((name) => !code.passed?.includes(name)),
  );
  if (firstFailure(runs) || (code.wip && !code.done)) return { runs };
  const proof = await gatherProof(session, subject, code);
  requireProof(subject.todo, proof, code);
  return { runs, proof };
}
