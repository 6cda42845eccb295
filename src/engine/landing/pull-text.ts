/** The text of a Goal's pull request: the hand-over, and below it as much of the record as a reviewer needs. */

import type { CodePull } from '../../app/session/forge.ts';
import type { Draft } from '../../core/draft.ts';
import { handOverOf } from '../../core/hand-over/hand-over.ts';
import { doneTodos } from '../../core/hand-over/work.ts';
import type { Gate, GoalState, Todo } from '../../core/model.ts';
import { byAge } from '../../core/model.ts';
import { changedChecks } from '../../core/proof/check-change.ts';
import { PROOF_TEXT, reviewText, todoLabel } from '../../core/proof/label.ts';
import { issuesSettledBy } from '../../core/pull/issue.ts';
import { goalStatus } from '../../core/status.ts';
import { handOverMarkdown } from '../../render/hand-over.ts';
import { code, list, oneLine, paragraphs, quote, text } from '../../render/markdown.ts';
import { changedChecksParts } from '../../render/proof.ts';
import { proofLines } from '../../render/todo-proof.ts';

/** A body holds 65,536 characters, and `goal report` has the rest. */
const MOST_ENTRIES = 40;

const section = (title: string, items: string[]) => items.length > 0 && `### ${title}\n\n${list(items, MOST_ENTRIES)}`;

const decision = ({ question, answer }: Gate) =>
  `${text(question.split('\n')[0] ?? '', 300)} **${text(answer?.choice ?? '')}**, by ${text(answer?.by ?? '')}${answer?.note ? `: ${text(answer.note)}` : ''}${answer?.instead ? `. Instead: ${text(answer.instead)}` : ''}`;

function workLine(todo: Todo): string {
  const facts = [
    todo.code?.merged?.slice(0, 10),
    PROOF_TEXT[todoLabel(todo) ?? 'self_reported'],
    todo.review && text(reviewText(todo.review)),
  ];
  const line = `${text(todo.title, 200)} (${facts.filter(Boolean).join('; ')})${todo.summary ? `: ${text(todo.summary, 400)}` : ''}`;
  return [line, ...proofLines(todo, 3)].join('\n  - ');
}

export function goalPullText(tx: Draft, g: GoalState): Pick<CodePull, 'title' | 'body' | 'discreet'> {
  const { goal } = g;
  const done = doneTodos(tx, g);
  const closes = [goal.issue ?? [], issuesSettledBy(g, done)].flat().map((number) => `Closes #${number}`);
  const answered = [...g.gates.values()].filter(({ answer }) => answer).sort(byAge);
  const handOver = handOverOf(tx, g);
  // An agent's step is over long before this text is next written. The status comment follows those.
  const next = goalStatus(tx, g).next_actor.kind === 'user' ? handOver.next : undefined;
  const merging = `Merging this closes Goal ${code(goal.id)}. ${code(`loopx goal report --goal-id ${goal.id}`)} has all of it.`;
  const body = paragraphs(
    handOverMarkdown({ ...handOver, next }, { inPull: true }),
    '## The record',
    merging,
    closes.join(', '),
    ...changedChecksParts(changedChecks(tx, g)),
    `### Asked\n\n${quote(goal.objective)}`,
    section('Decided', answered.map(decision)),
    section('Done', done.map(workLine)),
  );
  const discreet = {
    title: `Goal ${goal.id}`,
    body: paragraphs(`**${text(handOver.headline)}**`, `The record is private. ${merging}`, closes.join(', ')),
  };
  return { title: oneLine(goal.objective.split('\n')[0] ?? '', 200), body, discreet };
}
