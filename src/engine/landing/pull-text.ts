/** The text of a Goal's pull request. It is the hand-over: what was asked, decided, proved and spent. */

import { checksOfGoal } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { findingFor } from '../../core/goal/audit.ts';
import { describeUsage } from '../../core/limits/usage.ts';
import type { AcceptanceItem, Gate, GoalState, Todo } from '../../core/model.ts';
import { byAge } from '../../core/model.ts';
import { changedChecks } from '../../core/proof/check-change.ts';
import { PROOF_TEXT, reviewText, todoLabel } from '../../core/proof/label.ts';
import { issuesSettledBy } from '../../core/pull/issue.ts';
import { code, list, oneLine, paragraphs, quote, text } from '../../render/markdown.ts';
import { changedChecksParts, findingText } from '../../render/proof.ts';

/** A body holds 65,536 characters, and `goal report` has the rest. */
const MOST_ENTRIES = 40;

const section = (title: string, items: string[]) => items.length > 0 && `## ${title}\n\n${list(items, MOST_ENTRIES)}`;

const decision = ({ question, answer }: Gate) =>
  `${text(question.split('\n')[0] ?? '', 300)} **${text(answer?.choice ?? '')}**, by ${text(answer?.by ?? '')}${answer?.note ? `: ${text(answer.note)}` : ''}${answer?.instead ? `. Instead: ${text(answer.instead)}` : ''}`;

function acceptanceLine(g: GoalState, item: AcceptanceItem): string {
  if (item.check) return `${text(item.text)}: check ${code(item.check)} passed.`;
  const finding = findingFor(g, item);
  return `${text(item.text)}: ${finding ? findingText(finding) : 'no check covers this, so it is for you to judge.'}`;
}

function workLine(todo: Todo): string {
  const facts = [
    todo.code?.merged?.slice(0, 10),
    PROOF_TEXT[todoLabel(todo) ?? 'self_reported'],
    todo.review && text(reviewText(todo.review)),
  ];
  return `${text(todo.title, 200)} (${facts.filter(Boolean).join('; ')})${todo.summary ? `: ${text(todo.summary, 400)}` : ''}`;
}

export function goalPullText(tx: Draft, g: GoalState): { title: string; body: string } {
  const { goal, progress } = g;
  const done = tx
    .allFinished(g)
    .filter(({ status }) => status === 'done')
    .sort((a, b) => (a.finished_at ?? '').localeCompare(b.finished_at ?? '') || byAge(a, b));
  const checks = checksOfGoal(g);
  const parts = [
    ...changedChecksParts(changedChecks(tx, g)),
    [goal.issue ?? [], issuesSettledBy(g, done)]
      .flat()
      .map((number) => `Closes #${number}`)
      .join(', '),
    `## Asked\n\n${quote(goal.objective)}`,
    section(
      'Decided',
      [...g.gates.values()]
        .filter(({ answer }) => answer)
        .sort(byAge)
        .map(decision),
    ),
    section('Proved', [
      ...goal.acceptance.map((item) => acceptanceLine(g, item)),
      checks.length
        ? `${checks.map(code).join(', ')} passed on ${progress.handover?.commit.slice(0, 10)}`
        : 'The Goal has no check.',
      ...(progress.failing_base
        ? [
            `${code(goal.base ?? '')} fails the checks by itself at ${progress.failing_base.slice(0, 10)}, and was not merged in.`,
          ]
        : []),
    ]),
    section('Done', done.map(workLine)),
  ];
  const spent = `## Spent\n\n${text(describeUsage(progress.usage, goal.budget_usd))}\n\nMerging this closes Goal ${code(goal.id)}. ${code(`loopx goal report --goal-id ${goal.id}`)} has the whole record.`;
  return {
    title: oneLine(goal.objective.split('\n')[0] ?? '', 200),
    body: `${paragraphs(...parts)}\n\n${spent}`,
  };
}
