/** The packet of a turn on a Todo. */

import { checksOf } from '../../checks.ts';
import { effectsOf } from '../../condition/effects.ts';
import type { Draft } from '../../draft.ts';
import { isFresh } from '../../evidence.ts';
import { coversTodo } from '../../gate/blocking.ts';
import { isRejected, redirects } from '../../gate/rejection.ts';
import type { Gate, GoalState, Note, Todo } from '../../model.ts';
import { logLines } from '../../proof/failure.ts';
import { evidenceText } from '../../proof/label.ts';
import type { Reasons } from '../../proof/proof.ts';
import { pullOf } from '../../pull/standing.ts';
import { agentHadSaid, isFailure, newestFailure, wholeNote } from '../../todo/note.ts';
import { checkoutSteps, codeLines, MOST_DEPENDENCIES, nearDependencies, sharingRule } from './code.ts';
import { answersSection, checksSection, inheritedLessonsSection, lessonsSection } from './goal.ts';
import type { Section } from './layout.ts';
import type { Place } from './place.ts';
import { whereToRead } from './place.ts';
import { indented, noteLine, quoted, said } from './words.ts';

/** The note on the newest failure, unless its agent has had a better turn since. */
function lastFailure({ notes, evidence }: Todo): Note | undefined {
  const failure = newestFailure({ notes });
  const stillFails = evidence.some(({ check, result }) => check && result === 'failed');
  return stillFails || notes.findLast(({ by, kind }) => by === failure?.by && kind !== 'usage_limit') === failure
    ? failure
    : undefined;
}

/** The cause and the log's path come before the output, so that a cut loses neither. */
function failureItems({ text, failure: { output, logs, agent_said } = {} }: Note): string[] {
  return [
    indented([text, ...logLines(logs).map((line) => `${line} (only where that turn ran)`)].join('\n')),
    ...(output?.trim() ? [quoted(output)] : []),
    ...(agent_said ? [agentHadSaid(indented(agent_said))] : []),
  ];
}

/** The output of an older failure is of no more use. */
const shortened = (note: Note) => wholeNote({ ...note, failure: { agent_said: note.failure?.agent_said } });

/** The Todos that this one rests on, however indirectly, as far as a packet has room for their answers. */
function ancestry(tx: Draft, g: GoalState, near: Todo[]): Todo[] {
  const found = new Map(near.map((todo) => [todo.id, todo]));
  for (const { depends_on } of found.values())
    for (const id of depends_on) {
      const todo = found.size < MOST_DEPENDENCIES && !found.has(id) && tx.finished(g, id);
      if (todo) found.set(id, todo);
    }
  return [...found.values()];
}

/** Answers on this work or on what it builds on, and every answer that sets a direction for the whole Goal. */
export function bearsOn(tx: Draft, g: GoalState, near: Todo[], agentId?: string): (gate: Gate) => boolean {
  let related: Todo[] | undefined;
  return (gate) => {
    const isOnTodos = gate.blocks.length > 0 || gate.scope !== undefined;
    if (gate.blocks_lane && gate.blocks_lane === agentId) return true;
    if (redirects(gate) || (isRejected(gate) && gate.answer?.note)) return true;
    if (!isOnTodos && !gate.blocks_goal) return !gate.blocks_lane && (!gate.origin || !!gate.answer?.note);
    if (gate.kind === 'user_action' && gate.opened_by === agentId) return true;
    related ??= ancestry(tx, g, near);
    return (gate.origin ? near : related).some((todo) => coversTodo(gate, todo));
  };
}

export const todoSection = (todo: Todo, place: Place, title: string): Section => ({
  title: `${title} "${todo.id}"`,
  items: [said([todo.title, ...(todo.body ? [todo.body] : [])].join('\n'), todo.quoted)],
  more: whereToRead(place, 'todo'),
  weight: 'urgent',
});

/** The first packet offers both reasons, so that an honest refactor costs no second turn. */
function testRules(g: GoalState, todo: Todo, place: Place): string[] {
  if (checksOf(g, todo).length === 0) return [];
  const give = (reason: keyof Reasons) =>
    place.way === 'tools'
      ? `give turn_finish ${reason}: WHY`
      : place.way === 'edits' && place.resultFile
        ? `put "${reason}: WHY" in the result file`
        : `finish with --${reason.replace('_', '-')} "WHY"`;
  const otherwise = todo.prove
    ? 'loopx runs it on the old code too'
    : `If code changes and none can, ${give('untested')}`;
  return [
    ...(todo.prove === false || todo.merges_base ? [] : [`- Add a test that fails without your change. ${otherwise}.`]),
    `- ${todo.reverts ? 'The tests of that work go with it. All other' : 'The old'} tests must pass as they were. If one must change or go, ${give('check_change')}.`,
  ];
}

function rulesFor(g: GoalState, todo: Todo, place: Place): string[] {
  return [
    ...sharingRule(g, place),
    ...(todo.write_scope.length ? [`- Change only: ${todo.write_scope.join(' ')}`] : []),
    ...testRules(g, todo, place),
    ...effectsOf(g, todo).map(({ condition, status }) => `- Bring about ${condition} (${status})`),
  ];
}

/** A check's last run is told as the failure, and an answer in the person's own words. */
const evidenceLines = (todo: Todo, place: Place) =>
  todo.evidence
    .filter(({ kind, check, url }) => (check ? url : kind !== 'answer'))
    .map((ref) => {
      const text = ref.check ? ref.summary : quoted(ref.summary);
      return `- ${evidenceText(ref)}${isFresh(ref, place) === false ? ', stale' : ''}: ${text}${ref.url ? ` ${ref.url}` : ''}`;
    })
    .reverse();

function reviewItems({ review }: Todo, failure: Note | undefined): string[] {
  const findings = review?.verdict === 'request_changes' && review.findings;
  return findings && !(failure && wholeNote(failure).text.includes(findings)) ? [quoted(findings)] : [];
}

/** Later work may have changed what earlier work did, so it is the last to be left out. */
const newestFirst = (todos: Todo[]) =>
  todos.toReversed().sort((a, b) => (b.finished_at ?? '').localeCompare(a.finished_at ?? ''));

export function todoSections(tx: Draft, g: GoalState, agentId: string, todo: Todo, place: Place): Section[] {
  const more = whereToRead(place, 'todo');
  const dependencies = nearDependencies(tx, g, todo);
  const foundation = dependencies.filter(({ status }) => status === 'done');
  const onPull = (pullOf(g, todo)?.todos ?? []).filter((id) => id !== todo.id).slice(0, 10);
  const earlier = onPull.flatMap((id) => g.todos.get(id) ?? tx.finished(g, id) ?? []);
  const failure = lastFailure(todo);
  const notes = todo.notes.filter((note) => note !== failure && note.kind !== 'usage_limit').map(shortened);
  return [
    todoSection(todo, place, 'Your work is Todo'),
    { title: 'Why the last attempt failed', items: failure ? failureItems(failure) : [], more, weight: 'urgent' },
    { title: 'A reviewing agent asked for changes', items: reviewItems(todo, failure), more, weight: 'urgent' },
    answersSection(g, place, bearsOn(tx, g, [todo, ...dependencies, ...earlier], agentId)),
    { title: 'First', items: (place.advice ?? []).map(indented), more: 'git status', weight: 'urgent' },
    { title: 'First run', items: checkoutSteps(g, todo, foundation, place), more, exact: true },
    { title: 'The code', items: codeLines(todo, foundation, place), more },
    checksSection('Checks that must pass', checksOf(g, todo), place),
    { title: 'Rules', items: rulesFor(g, todo, place), more },
    lessonsSection(g, place),
    inheritedLessonsSection(tx),
    { title: 'Notes on this Todo, newest first', items: notes.map(noteLine).reverse(), more },
    { title: 'Evidence', items: evidenceLines(todo, place), more },
    {
      title: 'Earlier work on this PR',
      items: earlier.flatMap((each) => [
        ...(each.summary ? [`- ${each.id}: ${indented(each.summary)}`] : []),
        ...each.notes.map(shortened).map(noteLine).reverse(),
      ]),
      more,
    },
    {
      title: 'It builds on, newest first',
      items: [
        ...newestFirst(dependencies).map(
          (each) =>
            `- ${each.id} (${each.status}): ${each.summary ? indented(each.summary) : said(each.title, each.quoted)}`,
        ),
        ...newestFirst(dependencies).flatMap((each) =>
          each.notes
            .filter((note) => !isFailure(note) && note.kind !== 'usage_limit')
            .slice(-2)
            .map((note) => `- note on ${each.id}: ${said(note.text, note.quoted)}`),
        ),
        ...todo.depends_on.slice(0, -MOST_DEPENDENCIES).map((id) => `- ${id}`),
      ],
      more,
      weight: 'background',
    },
  ];
}
