/** The sections of a hand-over about the finished work: what is unproved, what changed, and what to read first. */

import type { Draft } from '../draft.ts';
import { linesInWords, sizeInWords } from '../goal/change.ts';
import { byAge, type GoalChange, type GoalState, type Todo, type Untested } from '../model.ts';
import { PROOF_TEXT, todoLabel } from '../proof/label.ts';
import { listed, oneLine, plural } from '../text.ts';
import type { DraftSection, Line } from './fit.ts';

const MOST_DROPPED = 5;
const MOST_FILES = 3;
const MOST_UNNOTICED = 5;

/** Oldest first. */
export const doneTodos = (tx: Draft, g: GoalState): Todo[] =>
  tx
    .allFinished(g)
    .filter(({ status }) => status === 'done')
    .sort((a, b) => (a.finished_at ?? '').localeCompare(b.finished_at ?? '') || byAge(a, b));

export const droppedTodos = (tx: Draft, g: GoalState): Todo[] =>
  tx
    .allFinished(g)
    .filter(({ status }) => status === 'dropped')
    .sort(byAge);

/** Why no test proves a Todo's code, and who says so. Nothing, for work that is proved or needs no test. */
export const whyUnproved = ({ untested, self_reported, code }: Todo): Untested | undefined =>
  untested ?? (self_reported && code ? { reason: 'It has no check.', by: 'loopx' } : undefined);

/** Todos with the same reason from the same mouth share a line. */
export function unprovedLines(done: Todo[]): Line[] {
  const groups = new Map<string, { why: Untested; titles: string[] }>();
  for (const todo of done) {
    const why = whyUnproved(todo);
    const key = JSON.stringify(why);
    if (why) groups.set(key, { why, titles: [...(groups.get(key)?.titles ?? []), todo.title] });
  }
  return [...groups.values()].map(({ why, titles }) => [
    ...titles.slice(0, 20).flatMap((words, index) => [index > 0 && '; ', { words }]),
    titles.length > 20 && ` and ${titles.length - 20} more`,
    ` (${oneLine(why.by, 40)}: `,
    { words: why.reason, weight: 1.5 },
    ')',
  ]);
}

export const unprovedSection = (done: Todo[]): DraftSection => ({
  name: 'unproved',
  title: 'Code that no test proves, with the reason and who gave it',
  lines: unprovedLines(done),
});

export const changedTestsSection = (done: Todo[]): DraftSection => ({
  name: 'changed_tests',
  title: "Old tests that no longer pass, with the agent's reason",
  lines: done.flatMap(({ id, check_changes = [] }) =>
    check_changes.map(({ lost_tests, paths, reason }) => [
      { words: listed(lost_tests?.length ? lost_tests : paths, 3) },
      ` (${id}: `,
      { words: reason, weight: 1.5 },
      ')',
    ]),
  ),
});

const proofInWords = (todo: Todo) =>
  todo.proving_tests?.length && todoLabel(todo) === 'proved'
    ? `proved by ${plural(todo.proving_tests.length, 'test')}`
    : PROOF_TEXT[todoLabel(todo) ?? 'self_reported'];

/** Planned work that the branch lacks. Whoever merges it may not be the person who dropped that. */
function droppedLine(dropped: Todo[]): Line {
  const more = dropped.length - MOST_DROPPED;
  return [
    'Dropped, and so not done: ',
    ...dropped.slice(0, MOST_DROPPED).flatMap(({ title }, index) => [index > 0 && '; ', { words: title }]),
    more > 0 && ` and ${more} more`,
  ];
}

/** Unproved work stands above it, and is not named twice. */
export function changesSection(done: Todo[], dropped: Todo[], change: GoalChange | undefined): DraftSection {
  const others = done.filter((todo) => !whyUnproved(todo));
  const size = [plural(done.length, 'Todo'), ...(change ? [sizeInWords(change)] : [])].join(', ');
  const above = done.length - others.length;
  return {
    name: 'changes',
    title: `What changed: ${size}`,
    lines: [
      ...(dropped.length ? [droppedLine(dropped)] : []),
      ...(above ? [[`${plural(above, 'Todo')} with unproved code, named above`]] : []),
    ],
    further: others.map((todo) => [{ words: todo.title }, ` (${proofInWords(todo)})`]),
  };
}

/** A line's number is that in its Todo's own commit, which is named unless it is the one on offer. */
export const unnoticedLines = (done: Todo[], offered?: string): Line[] =>
  done.flatMap(({ broken_lines, code }) => {
    const commit = code?.merged !== offered && code?.merged;
    return (broken_lines?.unnoticed ?? []).map(({ file, line, change }) => [
      `No test noticed ${oneLine(file, 200)}:${line}${commit ? ` at ${commit.slice(0, 7)}` : ''}: `,
      { words: change },
    ]);
  });

export function readFirstSection(g: GoalState, done: Todo[], change: GoalChange | undefined): DraftSection {
  const unnoticed = unnoticedLines(done, change?.commit);
  const more = unnoticed.length - MOST_UNNOTICED;
  const unsearched = done.filter(({ broken_lines }) => broken_lines && broken_lines.search !== 'whole').length;
  const files = (change?.largest ?? [])
    .slice(0, MOST_FILES)
    .map((file) => `${oneLine(file.path, 200)} (${linesInWords(file)})`);
  const lessons = (g.goal.notes ?? []).filter(({ written }) => written).length;
  const lines: (Line | false)[] = [
    ...unnoticed.slice(0, MOST_UNNOTICED),
    more > 0 && [`${plural(more, 'more line')} that no test noticed`],
    unsearched > 0 && [`The search for such lines was cut short in ${plural(unsearched, 'Todo')}.`],
    lessons > 0 && [`${plural(lessons, 'lesson')} for later agents, in the project's instructions`],
    files.length > 0 && [`The most changed: ${files.join(', ')}`],
  ];
  return { name: 'read_first', title: 'Read first', lines: lines.filter((line) => !!line), command: change?.command };
}
