/** The section of a hand-over with all that a person asked for, and what became of each. */

import type { Draft } from '../draft.ts';
import { type ItemVerdict, isAudited, itemVerdicts } from '../goal/verdict.ts';
import type { GoalState, SteeringRequest } from '../model.ts';
import { listed, oneLine } from '../text.ts';
import { currentTodo } from '../todo/find.ts';
import type { DraftSection, Line } from './fit.ts';

function standingOf({ trustedCheck, finding }: ItemVerdict, auditStands: boolean): Line {
  const saw = finding ? [' Auditor: ', { words: finding.saw }] : [];
  if (finding?.met === false) return ['not met.', ...saw];
  if (!auditStands) return ['not audited yet.'];
  if (trustedCheck) return [`your check ${trustedCheck} passed.`];
  if (finding?.met) return ['met.', ...saw];
  return [finding ? 'NOT VERIFIED.' : 'NOT VERIFIED, the auditor gave no verdict.', ...saw];
}

/** Where the Todos of a request stand now. One that was replaced counts as its successor. */
function workFor(tx: Draft, g: GoalState, ids: string[]): string[] {
  const todos = ids
    .flatMap((id) => g.todos.get(id) ?? tx.finished(g, id) ?? [])
    .map((todo) => currentTodo(tx, g, todo));
  const named = (words: string, ...statuses: string[]) => {
    const some = todos.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);
    return some.length ? [`${words} ${listed(some, 3)}`] : [];
  };
  return [
    ...named('done in', 'done'),
    ...named('still open in', 'open', 'deferred', 'in_review'),
    ...named('dropped with', 'dropped'),
  ];
}

function outcomeOf(tx: Draft, g: GoalState, request: SteeringRequest): Line {
  const { answer, todos = [], dropped = [], acceptance_added, acceptance_removed } = request;
  if (!answer) return ['it waits for the planner.'];
  const isOut = (id: string) => !g.todos.has(id) && tx.finished(g, id)?.status !== 'done';
  const [out, stillIn] = [dropped.filter(isOut), dropped.filter((id) => !isOut(id))];
  const changes = [
    ...workFor(tx, g, todos),
    ...(out.length ? [`took out ${listed(out, 3)}`] : []),
    ...(stillIn.length ? [`${listed(stillIn, 3)} not taken out`] : []),
    ...(acceptance_added || acceptance_removed ? ['the acceptance changed'] : []),
  ];
  return changes.length
    ? [`${changes.join('; ')}.`]
    : ['nothing changed. Planner: ', { words: answer.text, weight: 1.5 }];
}

/** What is verified comes last, and is the first to be left out. */
export function askedSection(tx: Draft, g: GoalState): DraftSection {
  const auditStands = isAudited(g);
  const itemLine = (item: ItemVerdict): Line => [
    item.name === 'request' ? 'The request "' : '"',
    { words: item.text },
    '": ',
    ...standingOf(item, auditStands),
  ];
  const [request, ...items] = itemVerdicts(g);
  const mustBeSeen = ({ isVerified, finding }: ItemVerdict) => !isVerified && (auditStands || finding?.met === false);
  const notes = (g.goal.notes ?? []).filter(({ by }) => !g.agents.has(by));
  return {
    name: 'asked',
    title: 'What was asked for. The auditor is a model',
    lines: [
      ...(request ? [itemLine(request)] : []),
      ...(g.goal.requests ?? []).map(
        (each): Line => [`${oneLine(each.by, 40)} asked "`, { words: each.text }, '": ', ...outcomeOf(tx, g, each)],
      ),
      ...items.filter(mustBeSeen).map(itemLine),
    ],
    further: [
      ...items.filter((item) => !mustBeSeen(item)).map(itemLine),
      ...notes.map(({ by, text }): Line => [`${oneLine(by, 40)} noted "`, { words: text }, '"']),
    ],
  };
}
