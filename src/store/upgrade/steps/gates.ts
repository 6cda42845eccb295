/** Formats 1 and 2 kept what a rejection did in sentences: in its note, and in the reason of a replan or a pause. */

import type { GoalState } from '../../../core/model.ts';
import type { Fields } from '../../../core/protected.ts';
import { requestedReplan } from '../../../core/replan.ts';
import { oneLine } from '../../../core/text.ts';
import { mappingsIn, type Step } from '../step.ts';

const wasRejected = (id: string) => `Gate "${id}" was rejected`;

/** A rejection was a redirection if its note held the word "instead". */
function typeRedirection(answer: Fields) {
  const { choice, note, instead } = answer;
  if (choice !== 'reject' || instead !== undefined || typeof note !== 'string' || !/\binstead\b/i.test(note)) return;
  answer.instead = note;
  delete answer.note;
}

/** The first release put no quotes around the id. */
function quoteIds({ progress, agents }: GoalState) {
  for (const holder of [progress.replan, ...[...agents.values()].map(({ turn }) => turn)])
    if (holder?.reason) holder.reason = holder.reason.replace(/\bGate ([a-z0-9-]+) was rejected/g, wasRejected('$1'));
}

function typeReplan(g: GoalState) {
  const { replan } = g.progress;
  const before = replan?.reason;
  if (!replan || !before || replan.rejected) return;
  const rejected = [...g.gates.values()]
    .filter(({ id, answer }) => answer?.choice === 'reject' && before.includes(wasRejected(id)))
    .sort((a, b) => before.indexOf(wasRejected(a.id)) - before.indexOf(wasRejected(b.id)));
  if (rejected.length === 0) return;
  let others = `; ${before}`;
  for (const { id, question } of rejected)
    others = others.replace(`; ${wasRejected(id)}: ${oneLine(question, 120)}`, '');
  replan.rejected = rejected.map(({ id }) => id);
  replan.reason = others.replace(/^; /, '') || undefined;
  // A turn that began with these causes still settles them.
  for (const { turn } of g.agents.values()) if (turn?.reason === before) turn.reason = requestedReplan(g);
}

function typePause({ goal, gates, progress }: GoalState) {
  if (goal.status === 'paused')
    progress.paused_by_gate ??= [...gates.keys()].find((id) => goal.reason === wasRejected(id));
}

export const gates: Step = {
  record: {
    gates(gate) {
      for (const answer of [...mappingsIn([gate.answer]), ...mappingsIn(gate.replaced)]) typeRedirection(answer);
    },
  },
  goal(g) {
    quoteIds(g);
    typeReplan(g);
    typePause(g);
  },
};
