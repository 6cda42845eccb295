import { refused } from '../../core/errors.ts';
import type { StateEvent } from '../../core/events/events.ts';
import { describeProblem, type StateProblem, unique } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import { REVERT } from '../../store/audit.ts';
import { headOf } from '../../store/branches.ts';
import type { Files } from '../../store/commit.ts';
import { fetchPast } from '../../store/deepen.ts';
import { StoredHistory } from '../../store/history.ts';
import { filesAt } from '../../store/load.ts';
import { mainline, type StateCommit } from '../../store/mainline.ts';
import { commitWithReceipt, type Operation } from '../../store/transition.ts';
import { undoneFiles } from '../../store/undo.ts';
import { firstToBreak, problemsAt, touches, type Verified, verifyRevision } from '../../store/verify.ts';
import type { Session } from '../session/session.ts';
import { advanceState } from './advance.ts';
import { indented } from './review.ts';

export interface Reverted {
  /** What was wrong. None, when the commits are sound. */
  problems: string[];
  /** The commit that took them back. */
  revert?: string;
  reverted: string[];
}

/** The bad commits, with every hand commit to their Goals since those were last valid. One fault can hide another. */
async function withTheirRun(
  { store }: Session,
  { byHand }: Verified,
  bad: StateCommit[],
  goals: (string | undefined)[],
) {
  const run = new Set(bad);
  for (const goal of goals) {
    const own = byHand.filter((commit) => commit.parent && touches(commit, goal));
    const first = await firstToBreak(store, goal, own.slice(0, own.findIndex((commit) => bad.includes(commit)) + 1));
    for (const commit of own.slice(
      Math.max(
        0,
        own.findIndex(({ revision }) => revision === first),
      ),
    ))
      run.add(commit);
  }
  return byHand.filter((commit) => run.has(commit));
}

async function writeRevert(
  { store }: Session,
  op: Operation,
  head: string,
  files: Files,
  { reverted, problems }: Reverted,
) {
  const read = filesAt(store.repo.git, head);
  // The receipt goes at the end of its bucket as the revert leaves it.
  const history = new StoredHistory((paths) =>
    paths.map((path) => (files.has(path) ? files.get(path) : read([path])[0])),
  );
  const events: StateEvent[] = [
    { kind: 'commits_reverted', commits: reverted },
    ...problems.map((problem) => ({ kind: 'problem_reverted' as const, problem })),
  ];
  const result = { reverts: reverted, problems };
  return commitWithReceipt(store, op, { parents: [head], files, history, events, context: op.context(), result });
}

/** Builds the commit that takes back the `bad` commits, with as little else as leaves their Goals valid. */
async function revertCommit(session: Session, op: Operation, head: string, found: Verified, bad: StateCommit[]) {
  const own = found.problems.filter(({ commit }) => bad.some(({ revision }) => revision === commit));
  const problems = own.slice(0, 19).map((problem) => oneLine(redacted(describeProblem(problem))));
  const goals = unique(own.map(({ goal }) => goal));
  const elsewhere = found.problems.map(({ goal }) => goal).filter((goal) => !goals.includes(goal));
  let left: StateProblem[] = [];
  for (const commits of [bad, await withTheirRun(session, found, bad, goals)]) {
    for (const keepNew of [false, true]) {
      const outcome = { problems, reverted: commits.map(({ revision }) => revision) };
      const commit = await writeRevert(
        session,
        op,
        head,
        undoneFiles(session.repo.git, head, commits, { keepNew }),
        outcome,
      );
      left = (await problemsAt(session.store, commit)).filter(({ goal }) => !elsewhere.includes(goal));
      if (left.length === 0) return { commit, value: { ...outcome, revert: commit } };
    }
  }
  throw refused(
    'revert_failed',
    `Reverting would leave the state invalid, so nothing was written. Correct these files by hand:${indented(left.map(describeProblem))}`,
    'git clone -b loopx/state URL FOLDER',
    'loopx verify',
  );
}

const blamed = ({ byHand, problems }: Verified) =>
  byHand.filter(({ revision, parent }) => parent && problems.some(({ commit }) => commit === revision));

/** Finds every commit that breaks a rule, and takes them back in one new commit. The caller decides who may. */
export function revertBadCommits(session: Session): Promise<Reverted> {
  const op = session.operation(REVERT, {});
  return advanceState<Reverted>(session, op, async (head) => {
    const found = await verifyRevision(session.store, head, { resume: true });
    const bad = blamed(found);
    return bad.length ? revertCommit(session, op, head, found, bad) : { value: { problems: [], reverted: [] } };
  });
}

/**
 * The commits that a merge button made of a proposal: one, or for a rebase a copy of each. `proposed` are those whose
 * receipt, if they claim one, came with the proposal. Our own merge writes a receipt that the proposal never held.
 */
async function commitsOfMerge({ store, repo: { git } }: Session, commit: string, ref: string | undefined) {
  const tip = ref && (await headOf(store, ref));
  const own = tip ? await mainline(git, tip, [`^${commit}^`]) : [];
  const last = await mainline(git, commit, [`-${Math.max(own.length, 1)}`]);
  const label = (commits: StateCommit[]) => commits.map(({ author, subject }) => `${author} ${subject}`).join('\n');
  const commits = label(last) === label(own) ? last : last.slice(-1);
  const builtOn = tip && tip !== commit && (await git.contains(tip, commit));
  const brought = builtOn ? [] : own.map(({ op }) => op);
  return { commits, proposed: commits.flatMap(({ revision, op }) => (brought.includes(op) ? revision : [])) };
}

/**
 * Verifies what a forge's merge button put on the state branch, and reverts it if it breaks a rule. `commit` is the
 * merge, the squash or the last rebased commit, and `ref` the proposal. A later call gives the same answer.
 */
export async function revertBadMerge(session: Session, input: { commit: string; ref?: string }): Promise<Reverted> {
  const { store, repo } = session;
  const sound = { problems: [], reverted: [] };
  const now = await store.head();
  await fetchPast(store, now);
  if (!/^[0-9a-f]{40,64}$/.test(input.commit) || !(await repo.git.contains(now, input.commit))) return sound;
  const { commits, proposed } = await commitsOfMerge(session, input.commit, input.ref);
  const [base, merged] = [commits[0]?.parent, commits.map(({ revision }) => revision)];
  if (!base) return sound;
  const op = { ...session.operation(REVERT, input.commit), opId: `revert-${input.commit.slice(0, 16)}` };
  return advanceState<Reverted>(session, op, async (head) => {
    const found = await verifyRevision(store, head, { base, proposed, past: false });
    const revert = merged.map((revision) => found.reverts.get(revision)).find(Boolean);
    if (revert) {
      const [{ op: id = '' } = {}] = await mainline(repo.git, revert, ['-1']);
      const { problems = [], reverts = [] } = ((await store.history(revert)).receipt(id)?.result ?? {}) as Record<
        string,
        string[]
      >;
      return { value: { problems, revert, reverted: reverts } };
    }
    if (!blamed(found).some(({ revision }) => merged.includes(revision))) return { value: sound };
    const whole = found.byHand.filter(({ revision }) => merged.includes(revision));
    return revertCommit(session, op, head, found, whole);
  });
}
