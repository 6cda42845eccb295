/** The verdict of `loopx prove`, for a terminal and for the summary of a job in CI. */

import type { BranchVerdict } from '../core/proof/branch-verdict.ts';
import { unnoticedText } from '../core/proof/proof.ts';
import { plural } from '../core/text.ts';
import { block, code, list, paragraphs, text } from './markdown.ts';
import type { Paint } from './paint.ts';

export function headlineOf({ ok, proof, proving_tests, why }: BranchVerdict): string {
  if (!proof) return 'A check fails.';
  if (!ok) return 'Tests are lost, and no "Loopx-Check-Change: REASON" trailer says why.';
  if (proof === 'no_change') return 'The checks pass, and the branch changes nothing.';
  if (proof === 'checks_pass')
    return why ? `The checks pass, but nothing proves the change. ${why}` : 'The checks pass. No code has changed.';
  return proving_tests.length
    ? 'Proved: tests pass with this change and fail without it.'
    : 'Proved by exit code: a check passes with this change and fails without it.';
}

function searchText({ proof, broken_lines, unnoticed }: BranchVerdict): string | undefined {
  if (!broken_lines)
    return proof === 'proved' ? 'No line was broken, so parts of the change may be untested.' : undefined;
  const { search, tried = 0, of = 0 } = broken_lines;
  if (search === 'pending') return undefined;
  const noticed = tried > 0 && unnoticed.length === 0 ? ', and a test noticed each' : '';
  const stopped = search === 'partial' ? ' The search ran out of time, or could not run the tests.' : '';
  return `Broke ${tried} of ${plural(of, 'changed line')} that can be broken${noticed}.${stopped}`;
}

const sectionsOf = (verdict: BranchVerdict) =>
  Object.entries({
    'Lost tests': verdict.lost_tests,
    'The reason given': verdict.check_change?.split('\n') ?? [],
    'Tests that prove the change': verdict.proving_tests,
    'Lines that no test noticed': verdict.unnoticed.map(unnoticedText),
    'Flaky tests': verdict.flaky_tests,
  }).filter(([, items]) => items.length > 0);

const failuresOf = ({ checks }: BranchVerdict) => checks.filter(({ result }) => result === 'failed');

const rangeText = ({ base, commit, checks }: BranchVerdict) =>
  `Judged ${commit.slice(0, 10)} against ${base.slice(0, 10)}, by: ${checks.map(({ run }) => run.trim()).join('; ')}`;

export function verdictText(verdict: BranchVerdict, paint: Paint): string {
  const colour = !verdict.ok ? paint.red : verdict.why ? paint.yellow : paint.green;
  const section = (title: string, lines: string[]) =>
    [paint.bold(title), ...lines.map((line) => `  ${line}`)].join('\n');
  return [
    colour(headlineOf(verdict)),
    ...failuresOf(verdict).map(({ summary, output = '', log }) =>
      section(summary, [...output.split('\n'), ...(log ? [`The whole log: ${log}`] : [])]),
    ),
    ...sectionsOf(verdict).map(([title, items]) => section(title, items)),
    [searchText(verdict), rangeText(verdict)].filter(Boolean).join('\n'),
  ].join('\n\n');
}

export const verdictMarkdown = (verdict: BranchVerdict) =>
  paragraphs(
    '## loopx prove',
    `**${text(headlineOf(verdict), 1000)}**`,
    ...failuresOf(verdict).flatMap(({ summary, output = '' }) => [text(summary), block(output.split('\n'))]),
    ...sectionsOf(verdict).flatMap(([title, items]) => [`### ${title}`, list(items.map(code), 60)]),
    searchText(verdict),
    text(rangeText(verdict)),
  );
