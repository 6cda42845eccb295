/** The sections of a hand-over about the finished work: what is unproved, what changed, and what to read first. */

import type { Draft } from '../draft.ts';
import { isConfig, linesInWords, sizeInWords } from '../goal/change.ts';
import { awaitedHandover } from '../landing/standing.ts';
import { byAge, type GoalChange, type GoalState, type Todo, type Untested, unique } from '../model.ts';
import { type ChangedTest, testsIn } from '../proof/added-tests.ts';
import { PROOF_TEXT, todoLabel } from '../proof/label.ts';
import { isRemoval } from '../proof/proof.ts';
import { listed, oneLine, plural } from '../text.ts';
import { type DraftSection, type Line, someOf } from './fit.ts';
import { unnoticedLine } from './unnoticed.ts';

const MOST_DROPPED = 5;
const MOST_FILES = 3;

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

const FATE_WORDS: Record<string, string> = { missing: 'removed', 'fails in its old form': 'changed' };

function changedTestsLine(tests: ChangedTest[], reason: string): Line {
  const fates = unique(tests.map(({ fate }) => FATE_WORDS[fate] ?? fate));
  const titles = tests.map(({ title }) => title);
  return [...someOf(titles, 2), ` (${fates.join(', ')}): `, { words: reason, weight: 1.5 }];
}

const changedTestsLines = (done: Todo[], { areOld }: { areOld: boolean }): Line[] =>
  done.flatMap((todo) =>
    (todo.check_changes ?? []).flatMap((change) => {
      const tests = testsIn(change, todo).filter(({ isOld }) => isOld === areOld);
      return tests.length ? [changedTestsLine(tests, change.reason)] : [];
    }),
  );

/** A test that the Goal added is no old test. It is still named, since it may be what proved an earlier Todo. */
export const changedTestsSections = (done: Todo[]): DraftSection[] => [
  {
    name: 'changed_tests',
    title: 'Old tests that were changed or removed, with the reason',
    lines: changedTestsLines(done, { areOld: true }),
  },
  {
    name: 'changed_new_tests',
    title: 'Tests that this Goal added and later changed or removed, with the reason',
    lines: changedTestsLines(done, { areOld: false }),
  },
];

/** The checks pass on all work that has any, so that is not said of each Todo. */
function proofInWords(todo: Todo): string {
  const label = todoLabel(todo) ?? 'self_reported';
  if (label === 'checks_pass') return isRemoval(todo) ? 'removed by an agent' : 'no test of its own';
  const tests = label === 'proved' && todo.proving_tests?.length;
  return tests ? `proved by ${plural(tests, 'test')}` : PROOF_TEXT[label];
}

/** Planned work that the branch lacks. Whoever merges it may not be the person who dropped that. */
function droppedLine(dropped: Todo[]): Line {
  const more = dropped.length - MOST_DROPPED;
  return [
    'Dropped, and so left out: ',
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

export function readFirstSection(g: GoalState, done: Todo[], change: GoalChange | undefined): DraftSection {
  const config = change?.largest?.find(isConfig);
  const unsearched = done.filter(({ broken_lines }) => broken_lines && broken_lines.search !== 'whole').length;
  const files = (change?.largest ?? [])
    .slice(0, MOST_FILES)
    .map((file) => `${oneLine(file.path, 200)} (${linesInWords(file)})`);
  const lessons = (g.goal.notes ?? []).filter(({ written }) => written).length;
  const copied = (awaitedHandover(g) && g.progress.copied_files?.map((path) => oneLine(path, 200))) || [];
  const lines: (Line | false)[] = [
    // No test is expected to miss what a removal took out.
    unnoticedLine(
      done.filter((todo) => !isRemoval(todo)),
      change?.commit,
    ),
    unsearched > 0 && [`The search for untested lines was cut short in ${plural(unsearched, 'Todo')}.`],
    lessons > 0 && [`${plural(lessons, 'lesson')} for later agents, in the project's instructions`],
    !!config && [`This also ${config.removed ? 'changes' : 'adds'} settings for loopx, in ${config.path}`],
    copied.length > 0 && [
      `Your uncommitted ${listed(copied, MOST_FILES)} must go to your stash before you merge or pull. The merge command does that: see "git stash list".`,
    ],
    files.length > 0 && [`The most changed: ${files.join(', ')}`],
  ];
  return { name: 'read_first', title: 'Read first', lines: lines.filter((line) => !!line), command: change?.command };
}
