import { refused } from '../../core/errors.ts';
import { describeProblem, type Problem } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { plural } from '../../core/text.ts';
import { REVERT } from '../../store/audit.ts';
import { headOf } from '../../store/branches.ts';
import { StoredHistory } from '../../store/history.ts';
import { filesAt } from '../../store/load.ts';
import { mainline, type StateCommit } from '../../store/mainline.ts';
import { commitWithReceipt, type Operation } from '../../store/transition.ts';
import { undoneFiles } from '../../store/undo.ts';
import { problemsAt, touches, type Verified, verifyRevision } from '../../store/verify.ts';
import type { Session } from '../session.ts';
import { publish } from './publish.ts';
import { indented } from './review.ts';

export interface Reverted {
  /** What was wrong. None, when the commits are sound. */
  problems: string[];
  /** The commit that took them back. */
  revert?: string;
  reverted: string[];
}

/** Builds the commit that takes back the `bad` commits, with as little else as leaves their Goals valid. */
async function revertCommit(session: Session, op: Operation, head: string, found: Verified, bad: StateCommit[]) {
  const { store, repo } = session;
  const problems = found.problems.filter(({ commit }) => bad.some(({ revision }) => revision === commit));
  const goals = [...new Set(problems.map(({ goal }) => goal))];
  // Later edits by hand may build on a bad one, and so may later transitions.
  const later = found.byHand
    .slice(found.byHand.indexOf(bad[0] as StateCommit))
    .filter((commit) => bad.includes(commit) || goals.some((goal) => touches(commit, goal)));
  const key = ({ file, message }: Problem) => `${file} ${message}`;
  const others = found.problems
    .filter((problem) => !problems.includes(problem) && !goals.includes(problem.goal))
    .map(key);
  let left: Problem[] = [];
  for (const [commits, keepNew] of [
    [bad, false],
    [bad, true],
    [later, false],
    [later, true],
  ] as const) {
    const files = undoneFiles(repo.git, head, commits, { keepNew });
    const read = filesAt(repo.git, head);
    const history = new StoredHistory((paths) =>
      read(paths).map((text, at) => (files.has(paths[at] ?? '') ? files.get(paths[at] ?? '') : text)),
    );
    const reverted = commits.map(({ revision }) => revision);
    const said = problems.slice(0, 19).map((problem) => redacted(describeProblem(problem)));
    const which = reverted.length === 1 ? reverted[0]?.slice(0, 10) : plural(reverted.length, 'commit');
    const events = [`Revert ${which}, which broke the rules of the state`, ...said].map((text) => ({ text }));
    const result = { reverts: reverted, problems: said };
    const commit = await commitWithReceipt(store, op, {
      parents: [head],
      files,
      history,
      events,
      context: op.context(),
      result,
    });
    left = (await problemsAt(store, commit)).filter((problem) => !others.includes(key(problem)));
    if (left.length === 0) return { commit, value: { problems: said, revert: commit, reverted } };
  }
  throw refused(
    'revert_failed',
    `Reverting would leave the state invalid, so nothing was written. Correct these files by hand:${indented(left.map(describeProblem))}`,
    'git log loopx/state',
    'loopx verify',
  );
}

const blamed = ({ byHand, problems }: Verified) =>
  byHand.filter(({ revision, parent }) => parent && problems.some(({ commit }) => commit === revision));

/** Finds every commit that breaks a rule, and takes them back in one new commit. The caller decides who may. */
export function revertBadCommits(session: Session): Promise<Reverted> {
  const op = session.operation(REVERT, {});
  return publish<Reverted>(session, op, async (head) => {
    const found = await verifyRevision(session.store, head);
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
  if (!/^[0-9a-f]{40,64}$/.test(input.commit) || !(await repo.git.contains(await store.head(), input.commit)))
    return sound;
  const { commits, proposed } = await commitsOfMerge(session, input.commit, input.ref);
  const [base, merged] = [commits[0]?.parent, commits.map(({ revision }) => revision)];
  if (!base) return sound;
  const op = { ...session.operation(REVERT, input.commit), opId: `revert-${input.commit.slice(0, 16)}` };
  return publish<Reverted>(session, op, async (head) => {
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
