/** A plan, and what became of a request, as a person reads them. */

import { byAge, type GoalState, type SteeringRequest } from '../model.ts';
import { listed, oneLine, plural, quotedIds } from '../text.ts';

const MOST_LINES = 40;

const block = (title: string, lines: string[]) =>
  lines.length
    ? [
        title,
        ...lines.slice(0, MOST_LINES).map((line) => `  ${line}`),
        ...(lines.length > MOST_LINES ? [`  and ${lines.length - MOST_LINES} more`] : []),
      ]
    : [];

/** The work that remains, how it will be judged, and what the planner took for granted. */
export function planInWords({ goal, todos }: GoalState): string {
  const rows = [...todos.values()].sort(byAge).map(({ id, title, depends_on }) => {
    const after = depends_on.filter((other) => todos.has(other));
    return `${id}: ${oneLine(title, 120)}${after.length ? ` (after ${listed(after)})` : ''}`;
  });
  const bullets = (texts: string[]) => texts.map((text) => `- ${oneLine(text, 300)}`);
  return [
    ...block(`The plan has ${plural(rows.length, 'open Todo')}:`, rows),
    ...block('It is accepted when:', bullets(goal.acceptance.map(({ text }) => text))),
    ...block('The planner assumes:', bullets(goal.assumptions ?? [])),
  ].join('\n');
}

/** What became of a request. The changes are loopx's own record, and only the last sentence is the planner's word. */
export function outcomeInWords(request: SteeringRequest): string {
  const { answer, todos, dropped, acceptance_added, acceptance_removed } = request;
  if (!answer) return 'It waits for the planner.';
  const items = (texts: string[]) => listed(texts.map((text) => `"${oneLine(text, 100)}"`));
  const changes = [
    todos && `Added or changed ${quotedIds(todos, 10)}.`,
    dropped && `Dropped ${quotedIds(dropped, 10)}.`,
    acceptance_removed && `The acceptance lost ${items(acceptance_removed)}.`,
    acceptance_added && `The acceptance gained ${items(acceptance_added)}.`,
  ].filter(Boolean);
  const said = answer.text && `${oneLine(answer.by, 40)} said: ${oneLine(answer.text, 400)}`;
  return [...(changes.length ? changes : ['No Todo or acceptance item changed.']), ...(said ? [said] : [])].join(' ');
}
