/** The section of a hand-over with all that a person asked for, and what became of each. */

import type { Draft } from '../draft.ts';
import { type ItemVerdict, isAudited, itemVerdicts } from '../goal/verdict.ts';
import type { GoalState, SteeringRequest, Todo } from '../model.ts';
import { oneLine, plural } from '../text.ts';
import { currentTodo } from '../todo/find.ts';
import { type DraftSection, type Line, someOf } from './fit.ts';

/** What was asked for is the last to be shortened, since the rest is judged by it. */
const WEIGHT = { request: 3, item: 2 };

const MOST_TITLES = 2;

function standingOf({ name, trustedCheck, finding }: ItemVerdict, auditStands: boolean): Line {
  const saw = finding ? [' Auditor: ', { words: finding.saw }] : [];
  if (finding?.met === false) return ['not met.', ...saw];
  if (!auditStands) return ['not audited yet.'];
  if (trustedCheck) return [`your check ${trustedCheck} passed.`];
  if (finding?.met) return ['met.', ...(name === 'request' ? saw : [{ aside: ' Auditor: ', words: finding.saw }])];
  return [finding ? 'NOT VERIFIED.' : 'NOT VERIFIED, the auditor gave no verdict.', ...saw];
}

/** Where some Todos stand now. One that was replaced counts as its successor. */
const todosNow = (tx: Draft, g: GoalState, ids: string[] = []) =>
  ids.flatMap((id) => g.todos.get(id) ?? tx.finished(g, id) ?? []).map((todo) => currentTodo(tx, g, todo));

/** A clause on those of the Todos that have one of these statuses, if there are any. */
function clause(opening: string, todos: Todo[], ...statuses: Todo['status'][]): Line[] {
  const titles = todos.filter(({ status }) => statuses.includes(status)).map(({ title }) => title);
  return titles.length ? [[`${opening} `, ...someOf(titles, MOST_TITLES)]] : [];
}

/** What it lost is named, since the screen has that nowhere else. */
function acceptanceClause({ acceptance_added: added, acceptance_removed: removed }: SteeringRequest): Line[] {
  if (!removed) return added ? [['the acceptance gained ', ...someOf(added, 1)]] : [];
  return [['the acceptance lost ', ...someOf(removed, 1), added && `, and gained ${plural(added.length, 'item')}`]];
}

const UNDER_WAY = ['open', 'deferred', 'in_review'] as const;

function outcomeOf(tx: Draft, g: GoalState, request: SteeringRequest): Line {
  if (!request.answer) return ['it waits for the planner.'];
  const [work, unwanted] = [todosNow(tx, g, request.todos), todosNow(tx, g, request.dropped)];
  const clauses = [
    ...clause('done in', work, 'done'),
    ...clause('still open in', work, ...UNDER_WAY),
    ...clause('dropped later:', work, 'dropped'),
    ...clause('took out', unwanted, 'dropped'),
    ...clause('not taken out:', unwanted, 'done', ...UNDER_WAY),
    ...acceptanceClause(request),
  ];
  return clauses.length
    ? [...clauses.flatMap((parts, index) => [index > 0 && '; ', ...parts]), '.']
    : ['nothing changed. Planner: ', { words: request.answer.text, weight: 1.5 }];
}

/** A request is named by its first paragraph, such as an issue's title. Headings and code do not fit on a line. */
const wordsOf = ({ name, text }: ItemVerdict) => (name === 'request' ? (text.trim().split(/\n\s*\n/)[0] ?? '') : text);

/** What is verified comes last, and is the first to be left out. */
export function askedSection(tx: Draft, g: GoalState): DraftSection {
  const auditStands = isAudited(g);
  const itemLine = (item: ItemVerdict): Line => [
    item.name === 'request' ? 'The request "' : '"',
    { words: wordsOf(item), weight: item.name === 'request' ? WEIGHT.request : WEIGHT.item },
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
        (each): Line => [
          `${oneLine(each.by, 40)} asked "`,
          { words: each.text, weight: WEIGHT.request },
          '": ',
          ...outcomeOf(tx, g, each),
        ],
      ),
      ...items.filter(mustBeSeen).map(itemLine),
    ],
    further: [
      ...items.filter((item) => !mustBeSeen(item)).map(itemLine),
      ...notes.map(({ by, text }): Line => [`${oneLine(by, 40)} noted "`, { words: text }, '"']),
    ],
  };
}
