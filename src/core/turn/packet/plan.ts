/** The packet of a turn that makes or changes the plan. */

import type { Draft } from '../../draft.ts';
import { describeObstacle, Frontier } from '../../frontier.ts';
import { unmetBeyond } from '../../goal/audit.ts';
import type { GoalState, Todo, Turn } from '../../model.ts';
import { byAge } from '../../model.ts';
import { hasNoTodoYet, replanReason } from '../../replan.ts';
import { oneLine, quotedIds } from '../../text.ts';
import { isFailure, wholeNote } from '../../todo/note.ts';
import { openTurn } from '../open.ts';
import { answersSection, checksSection, inheritedLessonsSection, lessonsSection } from './goal.ts';
import type { Section } from './layout.ts';
import type { Place } from './place.ts';
import { whereToRead } from './place.ts';
import { earlierDecisionsSection, newRequestsSection } from './steering.ts';
import { indented, quoted, said } from './words.ts';

const MOST_IN_FULL = 30;

/** A replan's reason is cut at 1,000 characters. The findings of a failed audit that lost words by it are given in full. */
const cutFindings = (tx: Draft, g: GoalState, reason: string) =>
  reason.includes('…') ? unmetBeyond(tx, g, reason).map((text) => `- ${indented(text)}`) : [];

/** A failure is no news once the work has been finished, or while an agent mends it. */
function lastNote(tx: Draft, g: GoalState, todo: Todo): string {
  const last = todo.notes.at(-1);
  const isAtWork = () => [...g.agents.values()].some((agent) => openTurn(agent, tx.now)?.todo === todo.id);
  if (!last || (isFailure(last) && (todo.status === 'in_review' || isAtWork()))) return '';
  return `\n  last note: ${said(wholeNote(last).text, last.quoted)}`;
}

export function planSections(tx: Draft, g: GoalState, turn: Turn, place: Place): Section[] {
  const frontier = new Frontier(g, tx.now);
  // Only the planner of a request may drop work, and must know what builds on it.
  const kept = turn.requests ? tx.allTodos(g).filter(({ status }) => !['dropped', 'superseded'].includes(status)) : [];
  const dependents = (id: string) => {
    const ids = kept.flatMap((other) => (other.depends_on.includes(id) ? other.id : []));
    return ids.length ? ` (needed by ${quotedIds(ids)})` : '';
  };
  const row = (todo: Todo) => {
    const obstacle = frontier.obstacle(todo);
    const state = obstacle ? ` ${describeObstacle(todo, obstacle, quotedIds)}` : '';
    // A request may contradict any Todo, so its planner needs their words.
    const words = turn.requests && todo.body ? `${todo.title}\n${todo.body}` : oneLine(todo.title, 100);
    return `- "${todo.id}"${state}${dependents(todo.id)}: ${said(words, todo.quoted)}${lastNote(tx, g, todo)}`;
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
      items: g.progress.recent
        .map(({ id, title, status }) => `- ${id} (${status}): ${title}${dependents(id)}`)
        .reverse(),
      more,
    },
    ...(hasNoTodoYet(g) ? [earlierDecisionsSection(tx, g)] : []),
  ];
}
