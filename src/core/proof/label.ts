/** How much stands behind a finished Todo or a piece of evidence. */

import type { Evidence, Todo, TodoReview } from '../model.ts';

export const PROOF_TEXT = {
  proved: 'the check fails without it',
  checks_pass: 'checks pass',
  no_change: 'no change',
  self_reported: 'self-reported',
};

export type ProofLabel = keyof typeof PROOF_TEXT;

/** Work that has not been offered as complete has none. */
export function todoLabel(todo: Todo): ProofLabel | undefined {
  if (todo.status !== 'done' && todo.status !== 'in_review') return undefined;
  if (todo.self_reported) return 'self_reported';
  if (todo.evidence.some(({ proves }) => proves)) return 'proved';
  return todo.code ? 'checks_pass' : 'no_change';
}

/** The label of a piece of evidence. A failure, a readback and a person's answer have none. */
export function evidenceLabel(
  { tier, check, result, proves }: Pick<Evidence, 'tier' | 'check' | 'result' | 'proves'>,
  todo?: Todo,
): ProofLabel | undefined {
  if (tier === 'proposal' || tier === 'observation') return 'self_reported';
  if (proves) return 'proved';
  if (tier !== 'validated' || !check || result !== 'passed') return undefined;
  return todo && todoLabel(todo) === 'no_change' ? 'no_change' : 'checks_pass';
}

export const reviewText = ({ verdict, by }: TodoReview) =>
  `${verdict === 'approve' ? 'approved' : 'changes requested'} by ${by} (a model's opinion)`;

/** The words for a piece of evidence, in place of its stored tier. */
export function evidenceText(evidence: Parameters<typeof evidenceLabel>[0], todo?: Todo): string {
  const label = evidenceLabel(evidence, todo);
  // Its summary says which check fails without the work.
  if (label === 'proved') return 'proved';
  if (label) return PROOF_TEXT[label];
  if (evidence.result === 'failed') return 'failed';
  if (evidence.tier === 'readback') return 'read back';
  return evidence.result ? PROOF_TEXT.checks_pass : "a person's word";
}
