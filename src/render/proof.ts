/** What stands behind a Goal's work, in Markdown: for its pull request and its report. */
import { verdictInWords } from '../core/goal/audit.ts';
import type { Finding } from '../core/model.ts';
import type { changedChecks } from '../core/proof/check-change.ts';
import { clip, listed, printable } from '../core/text.ts';
import { block, code, list, quote, text } from './markdown.ts';

const MOST = { diffs: 5, diffCharacters: 3000, reasons: 40 };

export const findingText = (finding: Finding) =>
  `**${verdictInWords(finding)}**, by an auditing agent's own report: ${text(finding.saw, 1000)}`;

/** The old tests fail on this code, so a person must see each reason and diff before anything else. */
export function changedChecksParts(changes: ReturnType<typeof changedChecks>): string[] {
  const shown = changes
    .slice(0, MOST.diffs)
    .flatMap(({ todo, check, reason, paths, diff, added_by_goal }) => [
      `Todo ${code(todo)} changed ${listed(paths.map(code))}, and check ${code(check)} fails with the old version.${added_by_goal ? ` This Goal itself had added ${listed(added_by_goal.map(code))}.` : ''} The reason:`,
      quote(reason, 10),
      block(printable(clip(diff, MOST.diffCharacters)).split('\n'), 'diff'),
    ]);
  const others = changes.slice(MOST.diffs).map(({ todo, reason }) => `Todo ${code(todo)}: ${text(reason, 200)}`);
  return changes.length ? ['### Changed tests', ...shown, list(others, MOST.reasons)] : [];
}
