import type { Draft } from './draft.ts';
import { invalid, refused } from './errors.ts';
import type { Code, Evidence, GoalState, Todo } from './model.ts';
import { oneLine, required } from './text.ts';
import { updateTodo } from './todo/find.ts';

export type EvidenceInput = Omit<Evidence, 'id' | 'todo' | 'by' | 'at'>;

/** One run of a check by loopx itself. */
export interface CheckRun {
  check: string;
  result: 'passed' | 'failed';
  summary: string;
  digest: string;
  url?: string;
  /** Of a failure: the lines of output that name it, without credentials. */
  output?: string;
  /** Of a failure: the log's path on the machine that ran it. */
  log?: string;
}

const OTHERS_KEPT = 3;

/** Appends evidence and points the Todo at it. Only loopx's own readers may call this with the upper tiers. */
export function recordEvidence(tx: Draft, g: GoalState, input: EvidenceInput, todo?: Todo): Evidence {
  const record = { ...input, id: tx.newId('e', () => false, 10), todo: todo?.id, by: tx.actor.id, at: tx.now };
  tx.evidence.push({ goal: g.goal.id, record });
  if (todo) {
    const { id, tier, kind, check, result, proves, tree, commit, url } = record;
    const checks = todo.evidence.filter((ref) => (ref.proves ? !proves : ref.check && ref.check !== check));
    const others = todo.evidence.filter((ref) => !ref.check && !ref.proves).slice(-OTHERS_KEPT);
    todo.evidence = [
      ...checks,
      ...others,
      { id, tier, kind, check, result, proves, summary: oneLine(record.summary, 200), tree, commit, url },
    ];
    updateTodo(tx, g, todo);
  }
  return record;
}

export function recordRun(tx: Draft, g: GoalState, run: CheckRun, { tree, commit }: Code, todo?: Todo) {
  const { check, result, summary, digest, url } = run;
  return recordEvidence(tx, g, { check, result, summary, digest, url, tier: 'validated', tree, commit }, todo);
}

/** Evidence on the caller's word. */
export function stateEvidence(
  tx: Draft,
  g: GoalState,
  todo: Todo,
  input: { text: string; tier?: string; url?: string },
  code?: Code,
) {
  const tier = input.tier?.toLowerCase() ?? 'observation';
  if (tier === 'validated' || tier === 'readback') {
    throw refused(
      'tier_reserved',
      `Only loopx itself records ${tier} evidence. Have it run the check.`,
      `loopx evidence run CHECK --todo ${todo.id}`,
    );
  }
  if (tier !== 'proposal' && tier !== 'observation')
    throw invalid('invalid_input', 'The tier must be proposal or observation.');
  const summary = required(input.text, 'The evidence');
  tx.emit(g, 'evidence_stated', { todo: todo.id, tier, text: summary });
  return recordEvidence(tx, g, { tier, summary, url: input.url, tree: code?.tree, commit: code?.commit }, todo);
}

/** Evidence is stale for any code but the code that it saw. Evidence that names no code is never fresh or stale. */
export function isFresh(
  seen: { tree?: string; commit?: string },
  code: { tree?: string; commit?: string } | undefined,
) {
  if (seen.tree) return code?.tree === undefined ? undefined : seen.tree === code.tree;
  return seen.commit && code?.commit ? seen.commit === code.commit : undefined;
}

/** Evidence from CI goes stale by a push to its PR, whatever code is at hand. */
export function isCurrent(g: GoalState, evidence: Evidence, code: Parameters<typeof isFresh>[1]) {
  const pull = g.pulls.get(String(evidence.pr));
  return pull?.head
    ? [pull.head, pull.merge_commit].some((commit) => commit && commit === evidence.commit)
    : isFresh(evidence, code);
}

export const hasPassed = (todo: Todo, check: string, code: Code) =>
  todo.evidence.some(
    (ref) => ref.check === check && ref.tier === 'validated' && ref.result === 'passed' && isFresh(ref, code),
  );
