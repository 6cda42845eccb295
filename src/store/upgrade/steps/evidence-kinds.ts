import type { Fields } from '../../../core/protected.ts';
import { mappingsIn, type Step } from '../step.ts';

/** Only loopx records validated evidence, or evidence on no Todo, so nobody else's words can be taken for these. */
function addKind(evidence: Fields, isOnTodo: boolean) {
  const { kind, tier, check, summary } = evidence;
  if (kind || check || typeof summary !== 'string') return;
  if (tier === 'validated' && summary.includes(' answered Gate ')) evidence.kind = 'answer';
  else if (!isOnTodo && /^Audit of ".*"\. Not met: /.test(summary)) evidence.kind = 'unmet_finding';
}

/** An answer, and an audit's finding that an item is not met, were known by the wording of their evidence. */
export const evidenceKinds: Step = {
  record: {
    evidence: (evidence) => addKind(evidence, !!evidence.todo),
    todos(todo) {
      for (const reference of mappingsIn(todo.evidence)) addKind(reference, true);
    },
  },
};
