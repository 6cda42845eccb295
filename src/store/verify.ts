import { join } from 'node:path';
import { Draft } from '../core/draft.ts';
import { LoopxError } from '../core/errors.ts';
import { assemble, locate, recordPath } from '../core/layout.ts';
import { type StateProblem, unique } from '../core/model.ts';
import { brokenRule } from '../core/proposal/links.ts';
import { type Audit, auditCommits } from './audit.ts';
import { readCache, writeCache } from './cache.ts';
import { cutAt, fetchPast } from './deepen.ts';
import { mainline, type StateCommit } from './mainline.ts';
import { problemsOf } from './snapshot.ts';
import type { Store } from './store.ts';

/** Runs a reader of history, which throws at a bad document. */
function collect(problems: StateProblem[], read: () => unknown) {
  try {
    read();
  } catch (error) {
    if (!(error instanceof LoopxError) || !error.facts.file) throw error;
    const [file, line] = [String(error.facts.file), Number(error.facts.line)];
    problems.push({ goal: locate(file)?.goal, file, line, message: error.message.replace(/^\S+ /, '') });
  }
}

/** The schemas and rules that the records at one revision break. With `past`, all of history is read too. */
export async function problemsAt(store: Store, revision: string, { past = false } = {}): Promise<StateProblem[]> {
  const [snapshot, history] = [await store.snapshot(revision, { keep: false }), await store.history(revision)];
  const state = assemble(snapshot.records, problemsOf(snapshot));
  const tx = new Draft(state, revision, history, { now: '', actor: { kind: 'ci', id: 'verify' }, random: () => 0 });
  const problems = [...state.problems];
  for (const [goal, g] of state.goals) {
    collect(problems, () => {
      const rule = brokenRule(tx, g);
      if (rule) problems.push({ goal, file: recordPath(rule.kind, goal, rule.id), line: 1, message: rule.message });
    });
    if (past) for (const read of [history.allFinished, history.allEvidence]) collect(problems, () => read(goal));
  }
  if (past) collect(problems, history.allReceipts);
  return problems;
}

export const touches = ({ changes }: StateCommit, goal: string | undefined) =>
  [...changes.keys()].some((file) => locate(file)?.goal === goal);

/** The hand commit since which a Goal has broken a rule. Of two edits that make a cycle, it is the second. */
export async function firstToBreak(store: Store, goal: string | undefined, byHand: StateCommit[]) {
  for (const commit of byHand.toReversed()) {
    if (!commit.parent || !touches(commit, goal)) continue;
    if (!(await problemsAt(store, commit.parent)).some((problem) => problem.goal === goal)) return commit.revision;
  }
  return undefined;
}

/** Deletions that only take back records which were added by hand since their Goal broke a rule, as `git revert` does. */
async function takenBack(store: Store, { problems, byHand }: Audit): Promise<Set<StateProblem>> {
  const excused = new Set<StateProblem>();
  for (const [at, { revision, parent, changes }] of byHand.entries()) {
    const deletions = problems.filter(({ file, commit }) => commit === revision && !changes.get(file)?.after);
    const broken = parent && deletions.length ? await problemsAt(store, parent) : [];
    for (const goal of unique(broken.map((problem) => problem.goal))) {
      const first = await firstToBreak(store, goal, byHand.slice(0, at));
      const run = first
        ? byHand.slice(
            byHand.findIndex((commit) => commit.revision === first),
            at,
          )
        : [];
      for (const problem of deletions.filter((each) => each.goal === goal)) {
        const edits = run.flatMap((commit) => commit.changes.get(problem.file) ?? []);
        if (!edits[0]?.before && edits.at(-1)?.after === changes.get(problem.file)?.before) excused.add(problem);
      }
    }
  }
  return excused;
}

export interface Verified extends Audit {
  commits: number;
  /** Set when this clone's history starts here, and no more could be fetched. */
  cut?: string;
}

interface Scope {
  /** Judge only the commits after this one. */
  base?: string;
  /** Commits that came from a proposal. */
  proposed?: string[];
  /** Read finished Todos, evidence and receipts too. */
  past?: boolean;
  offline?: boolean;
  /** Start after the last revision that this clone found sound. */
  resume?: boolean;
}

/** Checks every record at a revision, and every commit since `base`. A problem names the commit that is to blame. */
export async function verifyRevision(store: Store, revision: string, scope: Scope = {}): Promise<Verified> {
  const soundFile = join(store.repo.home, 'sound');
  const sound = scope.resume ? readCache(soundFile) : undefined;
  const resumed = sound && (await store.repo.git.contains(revision, sound)) ? sound : undefined;
  const { base = resumed, past = !resumed, proposed, offline } = scope;
  if (!offline) await fetchPast(store, revision, { files: !base });
  const cut = base ? undefined : await cutAt(store.repo, revision);
  const commits = await mainline(store.repo.git, revision, (base ?? cut) ? [`^${base ?? cut}`] : []);
  const audit = await auditCommits(store.repo.git, commits, proposed);
  const excused = await takenBack(store, audit);
  audit.problems = audit.problems.filter((problem) => !excused.has(problem));
  const blamed = new Set(audit.problems.map(({ file }) => file));
  const standing = (await problemsAt(store, revision, { past })).filter(({ file }) => !blamed.has(file));
  for (const goal of unique(standing.map((problem) => problem.goal))) {
    const commit = await firstToBreak(store, goal, audit.byHand);
    for (const problem of standing) if (problem.goal === goal) audit.problems.push({ ...problem, commit });
  }
  if (!scope.base && !cut && audit.problems.length === 0) writeCache(soundFile, revision);
  return { ...audit, commits: commits.length, cut };
}
