/** The text of a Goal's pull request. It is the hand-over: what was asked, decided, proved and spent. */

import { acceptanceChecks } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { describeUsage } from '../../core/limits/usage.ts';
import type { AcceptanceItem, Gate, GoalState, Todo } from '../../core/model.ts';
import { byAge, unique } from '../../core/model.ts';
import { clip } from '../../core/text.ts';
import { code, list, oneLine, paragraphs, quote, text } from '../../render/markdown.ts';

/** A body holds 65,536 characters, and `goal report` has the rest. */
const MOST = { entries: 60, characters: 60_000 };

const section = (title: string, items: string[]) => items.length > 0 && `## ${title}\n\n${list(items, MOST.entries)}`;

const decision = ({ question, answer }: Gate) =>
  `${text(question.split('\n')[0] ?? '', 300)} **${text(answer?.choice ?? '')}**, by ${text(answer?.by ?? '')}${answer?.note ? `: ${text(answer.note)}` : ''}`;

function acceptanceLine({ text: item, check }: AcceptanceItem): string {
  return `${text(item)} (${check ? `check ${code(check)} passed` : 'no check covers this, so it is for you to judge'})`;
}

function workLine(todo: Todo): string {
  const label = !todo.code ? 'no change' : todo.self_reported ? 'self-reported' : 'checks pass';
  return `${text(todo.title, 200)} (${[todo.code?.merged?.slice(0, 10), label].filter(Boolean).join(', ')})${todo.summary ? `: ${text(todo.summary, 400)}` : ''}`;
}

export function goalPullText(tx: Draft, g: GoalState): { title: string; body: string } {
  const { goal, progress } = g;
  const done = tx
    .allFinished(g)
    .filter(({ status }) => status === 'done')
    .sort((a, b) => (a.finished_at ?? '').localeCompare(b.finished_at ?? '') || byAge(a, b));
  const checks = unique([...goal.checks, ...acceptanceChecks(g)]);
  const body = paragraphs(
    goal.issue ? `Closes #${goal.issue}` : undefined,
    `## Asked\n\n${quote(goal.objective)}`,
    section(
      'Decided',
      [...g.gates.values()]
        .filter(({ answer }) => answer)
        .sort(byAge)
        .map(decision),
    ),
    section('Proved', [
      ...goal.acceptance.map(acceptanceLine),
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
  );
  const spent = `## Spent\n\n${text(describeUsage(progress.usage, goal.budget_usd))}\n\nMerging this closes Goal ${code(goal.id)}. ${code(`loopx goal report --goal-id ${goal.id}`)} has the whole record.`;
  return {
    title: oneLine(goal.objective.split('\n')[0] ?? '', 200),
    body: paragraphs(clip(body, MOST.characters), spent),
  };
}
