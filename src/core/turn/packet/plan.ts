/** The packet of a turn that makes or changes the plan. */

import type { Draft } from '../../draft.ts';
import { describeObstacle, Frontier } from '../../frontier.ts';
import { unmetSinceReplan } from '../../goal/audit.ts';
import type { GoalState, Todo, Turn } from '../../model.ts';
import { byAge } from '../../model.ts';
import { hasNoTodoYet, replanReason } from '../../replan.ts';
import { oneLine, quotedIds } from '../../text.ts';
import { wholeNote } from '../../todo/note.ts';
import { answersSection, checksSection, inheritedLessonsSection, lessonsSection } from './goal.ts';
import type { Section } from './layout.ts';
import type { Place } from './place.ts';
import { whereToRead } from './place.ts';
import { earlierDecisionsSection, newRequestsSection } from './steering.ts';
import { indented, quoted, said } from './words.ts';

const MOST_IN_FULL = 30;

/** A replan's reason is cut at 1,000 characters. If it was, the failed audit's findings are given in full. */
const cutFindings = (tx: Draft, g: GoalState, reason: string) =>
  reason.includes('…') ? unmetSinceReplan(tx, g).map((text) => `- ${indented(text)}`) : [];

export function planSections(tx: Draft, g: GoalState, turn: Turn, place: Place): Section[] {
  const frontier = new Frontier(g, tx.now);
  const row = (todo: Todo) => {
    const obstacle = frontier.obstacle(todo);
    const last = todo.notes.at(-1);
    const state = obstacle ? ` ${describeObstacle(todo, obstacle, quotedIds)}` : '';
    const note = last ? `\n  last note: ${said(wholeNote(last).text, last.quoted)}` : '';
    // A request may contradict any Todo, so its planner needs their words.
    const words = turn.requests && todo.body ? `${todo.title}\n${todo.body}` : oneLine(todo.title, 100);
    return `- "${todo.id}"${state}: ${said(words, todo.quoted)}${note}`;
  };
  const live = [...g.todos.values()].sort((a, b) => (b.strikes ?? 0) - (a.strikes ?? 0) || byAge(a, b));
  const more = whereToRead(place, 'todos');
  const always = g.goal.checks.length ? ` (${quotedIds(g.goal.checks)} applies to every Todo already)` : '';
  // A failed audit adds the output of its checks, on further lines.
  const [reason = '', ...output] = (replanReason(g) ?? 'a replan was begun').split('\n');
  return [
    {
      title: 'Why',
      items: [reason, ...(output.length ? [quoted(output.join('\n'))] : []), ...cutFindings(tx, g, reason)],
      more: whereToRead(place, 'goal'),
      weight: 'urgent',
    },
    newRequestsSection(g, turn, place),
    answersSection(g, place),
    { title: 'First', items: (place.advice ?? []).map(indented), more: 'git status' },
    checksSection(`Checks that a Todo can name${always}`, Object.keys(place.checks ?? {}), place),
    lessonsSection(g, place),
    inheritedLessonsSection(tx),
    {
      title: 'Assumed so far',
      items: (g.goal.assumptions ?? []).map((text) => `- ${indented(text)}`),
      more: whereToRead(place, 'goal'),
    },
    { title: 'Open Todos', items: live.map((todo, index) => (index < MOST_IN_FULL ? row(todo) : todo.id)), more },
    {
      title: 'Finished lately',
      items: g.progress.recent.map(({ id, title, status }) => `- ${id} (${status}): ${title}`).reverse(),
      more,
    },
    ...(hasNoTodoYet(g) ? [earlierDecisionsSection(tx, g)] : []),
  ];
}
