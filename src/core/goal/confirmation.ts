/** The closing Gate: a person confirms what no trusted check covers, with the findings and the code in front of them. */

import type { Draft } from '../draft.ts';
import type { CheckRun } from '../evidence.ts';
import { ask } from '../gate/ask.ts';
import { lineText } from '../hand-over/fit.ts';
import { doneTodos, unprovedLines } from '../hand-over/work.ts';
import type { Code, Finding, Gate, GoalChange, GoalState } from '../model.ts';
import { listed, oneLine } from '../text.ts';
import { confirmationOf, isConfirmed, verdictInWords } from './audit.ts';
import { linesInWords, sizeInWords } from './change.ts';
import { type ItemVerdict, itemVerdicts } from './verdict.ts';

export interface AuditRecord {
  code: Code;
  runs: CheckRun[];
  findings: Finding[];
  /** The auditor's last words, which stand in where it left no findings. */
  summary?: string;
}

const MOST_ITEMS = 50;

function itemLines({ name, text, trustedCheck, finding }: ItemVerdict): string {
  const result =
    trustedCheck && !finding
      ? `Check "${trustedCheck}" passed.`
      : `${verdictInWords(finding)}${finding ? `: ${oneLine(finding.saw, 600)}` : '.'}`;
  return `- ${name === 'request' ? 'The request: ' : ''}${oneLine(text)}\n  ${result}`;
}

function changeLines(change: GoalChange): string {
  if (change.files === 0) return 'No file has changed.';
  const files = change.largest.map((file) => ` ${oneLine(file.path, 100)} | ${linesInWords(file)}`);
  return [...files, `It changes ${sizeInWords(change)}. The whole diff: ${change.command}`].join('\n');
}

function questionFor(tx: Draft, g: GoalState, { code, runs, findings, summary }: AuditRecord): string {
  const { goal, progress } = g;
  const lead = goal.acceptance.length
    ? `${goal.acceptance_by_agent ? 'An agent wrote this acceptance. ' : ''}Is it met?`
    : `It has no acceptance items. Is this achieved: "${oneLine(goal.objective)}"?`;
  const lines = [
    `All work on Goal "${goal.id}" is finished. ${lead}`,
    ...unprovedLines(doneTodos(tx, g))
      .slice(0, MOST_ITEMS)
      .map((line) => `No test proves: ${lineText(line)}`),
    ...itemVerdicts(g).slice(0, MOST_ITEMS).map(itemLines),
    findings.length > 0 && `These findings are the report of "${tx.actor.id}", and loopx has not checked them.`,
    findings.length === 0 && summary && `The auditor left no findings, and said: ${oneLine(summary, 1000)}`,
    runs.length
      ? `Checks that passed: ${listed(
          runs.map(({ check }) => check),
          20,
        )}.`
      : 'The audit ran no check.',
    code.commit && `The code is at ${code.commit.slice(0, 10)}${code.branch ? `, on branch ${code.branch}` : ''}.`,
    progress.change && changeLines(progress.change),
    'Approve to close the Goal as achieved, or reject to have it replanned, with what is missing as a note.',
  ];
  return lines.filter(Boolean).join('\n');
}

/** Asks, unless checks that a person chose cover the whole acceptance, or a person has confirmed it. */
export function askForConfirmation(tx: Draft, g: GoalState, audit: AuditRecord): Gate | undefined {
  const { acceptance, acceptance_by_agent } = g.goal;
  const isCovered = acceptance.length > 0 && !acceptance_by_agent && acceptance.every(({ check }) => check);
  if (isCovered || isConfirmed(g)) return undefined;
  return ask(tx, g, { question: questionFor(tx, g, audit), origin: confirmationOf(g) });
}
