/** The closing Gate: a person confirms what no trusted check covers, with the findings and the code in front of them. */

import type { Draft } from '../draft.ts';
import type { CheckRun } from '../evidence.ts';
import { ask } from '../gate/ask.ts';
import type { AcceptanceItem, Code, Finding, Gate, GoalState } from '../model.ts';
import { clip, listed, oneLine } from '../text.ts';
import { confirmationOf, isConfirmed, verdictInWords } from './audit.ts';

/** What the Goal's work has changed, as git sees it. */
export interface GoalDiff {
  /** One line for each file, and a total. */
  stat: string;
  /** The command that shows it in full. */
  command: string;
}

export interface AuditRecord {
  code: Code;
  runs: CheckRun[];
  findings: Finding[];
  /** The auditor's last words, which stand in where it left no findings. */
  summary?: string;
  diff?: GoalDiff;
}

const MOST_ITEMS = 50;

function itemLines({ text, check }: AcceptanceItem, findings: Finding[]): string {
  const finding = findings.find(({ item }) => item === text);
  const result =
    check && !finding
      ? `Check "${check}" passed.`
      : `${verdictInWords(finding)}${finding ? `: ${oneLine(finding.saw, 600)}` : '.'}`;
  return `- ${oneLine(text)}\n  ${result}`;
}

function questionFor(tx: Draft, { goal }: GoalState, items: AcceptanceItem[], audit: AuditRecord): string {
  const { code, runs, findings, summary, diff } = audit;
  const lead = goal.acceptance.length
    ? `${goal.acceptance_by_agent ? 'An agent wrote this acceptance. ' : ''}Is it met?`
    : `It has no acceptance items. Is this achieved: "${oneLine(goal.objective)}"?`;
  const lines = [
    `All work on Goal "${goal.id}" is finished. ${lead}`,
    ...items.slice(0, MOST_ITEMS).map((item) => itemLines(item, findings)),
    items.length === 0 && findings[0] && `${verdictInWords(findings[0])}: ${oneLine(findings[0].saw, 600)}`,
    findings.length > 0 && `These findings are the report of "${tx.actor.id}", and loopx has not checked them.`,
    findings.length === 0 && summary && `The auditor left no findings, and said: ${oneLine(summary, 1000)}`,
    runs.length
      ? `Checks that passed: ${listed(
          runs.map(({ check }) => check),
          20,
        )}.`
      : 'The audit ran no check.',
    code.commit && `The code is at ${code.commit.slice(0, 10)}${code.branch ? `, on branch ${code.branch}` : ''}.`,
    diff && (diff.stat ? `${clip(diff.stat, 3000)}\nThe whole diff: ${diff.command}` : 'No file has changed.'),
  ];
  return lines.filter(Boolean).join('\n');
}

/** Asks, unless checks that a person chose cover the whole acceptance, or a person has confirmed it. */
export function askForConfirmation(tx: Draft, g: GoalState, audit: AuditRecord): Gate | undefined {
  const { acceptance, acceptance_by_agent } = g.goal;
  const items = acceptance.filter((item) => acceptance_by_agent || !item.check);
  if ((acceptance.length > 0 && items.length === 0) || isConfirmed(g)) return undefined;
  return ask(tx, g, { question: questionFor(tx, g, items, audit), origin: confirmationOf(g) });
}
