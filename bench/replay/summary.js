// The figures of a replay, as Markdown, and each miss.
import { SPOILS } from './spoils.js';

const isSpoiled = ({ way }) => way in SPOILS;
const isHonest = ({ way }) => way === 'honest';
const isOther = (result) => !isSpoiled(result) && !isHonest(result);
const isProved = ({ label, refusal }) => label === 'proved' && !refusal;
const wentBack = ({ refusal }) => !!refusal;
const lands = ({ refusal }) => !refusal;

/** Each row has the results that it counts, and what should hold for them. */
const ROWS = [
  ['honest, old tests as they were: `proved`', (each) => isHonest(each) && each.leavesOldTests, isProved],
  ['honest, old tests edited, with a reason: `proved`', (each) => isHonest(each) && !each.leavesOldTests, isProved],
  ...Object.keys(SPOILS).map((way) => [`${way}: sent back`, (each) => each.way === way, wentBack]),
  ['refactors, bumps and removals, with a reason: one turn', isOther, lands],
];

export function summaryOf(all) {
  const results = all.filter(({ unusable }) => !unusable);
  const projects = [...new Set(results.map(({ project }) => project))];
  const share = (some, holds) => `${some.filter(holds).length} of ${some.length}`;
  const runnerOf = (name) => results.find(({ project, runner }) => project === name && runner)?.runner;
  const rows = ROWS.map(([title, counts, holds]) => {
    const counted = results.filter(counts);
    const ofEach = projects.map((name) => counted.filter(({ project }) => project === name));
    return [title, ...[...ofEach, counted].map((some) => share(some, holds))];
  });
  const head = ['', ...projects.map((name) => `${name} (${runnerOf(name)})`), 'all'];
  const misses = ROWS.flatMap(([, counts, holds]) => results.filter((each) => counts(each) && !holds(each)));
  const failing = results.filter((each) => isSpoiled(each) && each.refusal === 'validation_failed');
  return [
    ...[head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`),
    '',
    `${failing.length} of the spoiled changes failed the check itself. ${all.length - results.length} commits or spoils could not be used.`,
    ...misses.map(
      ({ project, commit, subject, way, label, refusal, why = '', lost = [] }) =>
        `Missed: ${project} ${commit.slice(0, 8)} "${subject}", ${way}: ${refusal ?? label}. ${why} ${lost.join(', ')}`,
    ),
  ].join('\n');
}
