/** The question about a Todo on which turn after turn gets nowhere. */

import type { Todo } from '../model.ts';
import { clip, oneLine, plural } from '../text.ts';
import { refusedHostsAdvice } from '../todo/refused-hosts.ts';
import { isStuckAgain, STUCK } from '../turn/outcome.ts';
import type { Question } from './ask.ts';

/** Why the last turns got nowhere: what failed, such as the tests with their messages, and what the agent said. */
export function lastCause({ notes }: Todo): string {
  const told = notes.filter(({ kind, refused_hosts }) => kind !== 'usage_limit' && !refused_hosts);
  const failed = told.findLast(({ failure }) => failure);
  const last = told.at(-1);
  // The agent's own words say more than that it is stuck.
  const saysItAll = last === failed && failed?.failure?.code === STUCK.code && failed.failure.agent_said;
  return [
    failed && !saysItAll && clip([failed.text, failed.failure?.output].filter(Boolean).join('\n'), 1500),
    last === failed
      ? failed?.failure?.agent_said && `The agent said: ${clip(failed.failure.agent_said, 1000)}`
      : last && `${oneLine(last.by, 40)} said: ${clip(last.text, 1000)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function stuckQuestion(todo: Todo, plannerSaid?: string): Question {
  const turns = plural(todo.strikes ?? 0, 'turn');
  const name = `"${todo.id}" (${oneLine(todo.title, 100)})`;
  const lines = [
    isStuckAgain(todo)
      ? `The agent is stuck on ${name} after ${turns}.`
      : `${turns} on ${name} failed or changed nothing.`,
    lastCause(todo),
    refusedHostsAdvice(todo),
    plannerSaid !== undefined && `A planner found no other way. It said: ${oneLine(plannerSaid, 500)}`,
    'Approve to try again, with your answer or advice as a note, or reject to have it replanned.',
  ];
  return { question: lines.filter(Boolean).join('\n'), blocks: [todo.id], origin: { kind: 'stuck', key: todo.id } };
}
