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

/** The commit and those before it, as far as they are known to form a line without merges. */
function lineFrom(commit: string): string[] {
  const line = [commit];
  for (let facts = known.get(commit); facts?.parents.length === 1 && line.length < MOST_STEPS; ) {
    line.push(...facts.parents);
    facts = known.get(line.at(-1) as string);
  }
  return line;
}

/** Whether one commit has another in its history. Gives nothing if what is known does not say. */
export function knownToContain(descendant: string, ancestor: string): boolean | undefined {
  const line = lineFrom(descendant);
  if (line.includes(ancestor) || known.get(line.at(-1) as string)?.parents.includes(ancestor)) return true;
  // The line has reached a commit from before `ancestor` without meeting it.
  return lineFrom(ancestor).some((earlier) => line.includes(earlier)) ? false : undefined;
}
