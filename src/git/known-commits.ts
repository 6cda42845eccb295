/** What this process has learned about commits. An id stands for its content, so that holds in every repository. */

export interface CommitFacts {
  tree: string;
  parents: string[];
  message: string;
}

const MOST_KNOWN = 2000;
const MOST_STEPS = 200;

const known = new Map<string, CommitFacts>();

export const isOid = (name: string) => /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(name);

export const knownCommit = (commit: string) => known.get(commit);

export function rememberCommit(commit: string, facts: CommitFacts) {
  if (![commit, facts.tree, ...facts.parents].every(isOid)) return;
  known.set(commit, facts);
  if (known.size > MOST_KNOWN) known.delete(known.keys().next().value as string);
}

/** Follows first parents as far as they are known. False says nothing. */
export function isKnownAncestor(descendant: string, ancestor: string): boolean {
  let commit: string | undefined = descendant;
  for (let step = 0; commit && commit !== ancestor && step < MOST_STEPS; step++) commit = known.get(commit)?.parents[0];
  return commit === ancestor;
}
