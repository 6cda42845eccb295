// The code remote in memory. The bundle gives these functions to the real landing code in place of git's.

import { EXIT, LoopxError } from '../../../src/core/errors.ts';
import { offerMark, todoCommitMessage } from '../../../src/core/landing/messages.ts';

/** A tree is a list of changes. Two changes to one `file` conflict, and two different `side`s fail the checks together. */
export class SimulatedGit {
  commits = new Map();
  trees = new Map();
  refs = new Map();

  constructor(newId) {
    this.newId = newId;
  }

  addTree(changes) {
    const id = this.newId();
    this.trees.set(id, changes);
    return id;
  }

  addCommit(commit) {
    const id = this.newId();
    this.commits.set(id, { id, ...commit });
    return id;
  }

  /** A commit that adds one change to its parent. */
  commitOn(parent, change, message = '') {
    return this.addCommit({ tree: this.addTree([...this.changesIn(parent), change]), parents: [parent], message });
  }

  changesIn(commit) {
    return this.trees.get(this.commits.get(commit).tree);
  }

  passes(commit) {
    return new Set(this.changesIn(commit).flatMap(({ side }) => side ?? [])).size < 2;
  }

  /** Newest first. */
  history(tip) {
    const commit = this.commits.get(tip);
    return commit ? [commit, ...this.history(commit.parents[0])] : [];
  }

  /** Throws, as a push does, if a branch is not where an update expects it. */
  requireUnmoved(updates) {
    const moved = updates.find(({ ref, from }) => from !== undefined && this.refs.get(ref) !== from);
    if (moved) throw new LoopxError('branch_moved', `Someone else moved ${moved.ref}.`, { exit: EXIT.refused });
  }

  move(updates) {
    for (const { ref, to } of updates) to ? this.refs.set(ref, to) : this.refs.delete(ref);
  }

  has = (commit) => this.commits.has(commit);

  contains(tip, name) {
    const commit = name?.endsWith('^') ? this.commits.get(name.slice(0, -1)).parents[0] : name;
    return this.history(tip).some(({ id }) => id === commit);
  }

  /** `git ls-remote` */
  run = async () => ({ ok: true, stdout: [...this.refs].map(([ref, oid]) => `${oid}\t${ref}`).join('\n') });

  /** `git diff-tree --name-only`, for the change of the commit that is named last. */
  maybe = async (words) => this.changesIn(words.at(-1)).at(-1).file;

  /** `git log`, with each commit's id and the values of its trailers. */
  async text(words) {
    const [tip, excluded] = words.filter((word) => /^\^?[0-9a-f]{40}$/.test(word));
    return this.history(tip)
      .filter(({ id }) => !this.contains(excluded?.slice(1), id))
      .map(({ id, message }) => [id, ...trailersOf(message)].join(' '))
      .join('\n');
  }
}

/** The Goal, the Todo and the turn that a commit names. */
export const trailersOf = (message) => message.match(/(?<=^Loopx-\w+: ).+/gm) ?? [];

export function mergeTrees(git, ours, theirs) {
  const [left, right] = [git.changesIn(ours), git.changesIn(theirs)];
  const added = right.filter((change) => !left.includes(change));
  const conflicts = added.flatMap(({ file }) =>
    file && left.some((change) => change.file === file && !right.includes(change)) ? file : [],
  );
  return { tree: git.addTree([...left, ...added]), conflicts };
}

/** Only the commit's own change goes along. */
export function transplant(git, commit, onto) {
  const inherited = git.changesIn(git.commits.get(commit).parents[0]);
  const [own, there] = [git.changesIn(commit).filter((change) => !inherited.includes(change)), git.changesIn(onto)];
  const conflicts = own.flatMap(({ file }) =>
    file && there.some((change) => change.file === file && !inherited.includes(change)) ? file : [],
  );
  return { tree: git.addTree([...there, ...own]), conflicts };
}

export const commitTree = ({ git }, commit) => git.addCommit(commit);

export const landingMessage = (served, todo) => todoCommitMessage(served.id, todo, todo.summary, offerMark(todo));

export const treeOf = (git, commit) => git.commits.get(commit).tree;

export const readCommit = (git, commit) => git.commits.get(commit);

export const pushRefs = (repo, _, updates) => repo.push(updates);

export const tryCommit = (served, commit, checks) => served.runChecks(commit, checks);

/** The simulated checks fail only for the work, and never by chance. */
export const trySteadily = tryCommit;

export const requireWorkAtFault = () => undefined;

/** The simulated checks name no tests. */
export const findLostOnLanding = () => undefined;

/** The simulated repository has no hooks. */
export const ownCommit = (served, commit) => commitTree(served.session.repo, commit);

export const prePushRefusal = () => undefined;
