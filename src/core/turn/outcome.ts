/** How an agent says that its turn on a Todo ended: `done`, `partial` or `stuck`. */

import { invalid } from '../errors.ts';
import type { Todo, TurnResult } from '../model.ts';
import type { Failure } from '../proof/failure.ts';

export const OUTCOMES = ['done', 'partial', 'stuck'] as const;

export type Outcome = (typeof OUTCOMES)[number];

/** `done: true` is short for the outcome `done`, and `wip: true` for `partial`. */
export type Said = Pick<TurnResult, 'outcome' | 'done' | 'wip'>;

export const outcomeOf = ({ outcome, done, wip }: Said): Outcome | undefined =>
  outcome ?? (done ? 'done' : wip ? 'partial' : undefined);

/** The same words with all three fields in agreement, so that a rule may read any of them. Throws if they disagree. */
export function withOutcome<T extends Said>(said: T): T {
  const outcome = outcomeOf(said);
  if (!outcome) return said;
  if (!OUTCOMES.includes(outcome)) throw invalid('invalid_input', 'The outcome must be done, partial or stuck.');
  const done = outcome === 'done';
  if (done ? said.wip || said.done === false : said.done)
    throw invalid('invalid_input', 'Work is either unfinished or complete. Give one outcome: done, partial or stuck.');
  return { ...said, outcome, done, wip: !done || undefined };
}

/** Markdown around the words is passed over. */
const OUTCOME_LINE = /^[\s*_`"-]*outcome[*_`"]*:[\s*_`"]*(done|partial|stuck)(?![a-z])[\s*_`".,;:—–-]*(.*)$/i;

/** What follows the outcome in a line that only repeats the choices, or asks. */
const NO_STATEMENT = /^(#\s|[|/?]|(or\s+)?(done|partial|stuck)[\s*_`".]*($|[,|/]|or\b))/i;

function statesOutcome(line: string): boolean {
  const rest = line.length < 2000 ? OUTCOME_LINE.exec(line)?.[2] : undefined;
  return rest !== undefined && !NO_STATEMENT.test(rest);
}

/** The outcome that a message gives on a line of its own, and the message without it. The last such line counts. */
export function outcomeInMessage(message: string): { outcome?: Outcome; rest: string } {
  const lines = message.split(/\r?\n/);
  const index = lines.findLastIndex(statesOutcome);
  const [, word, reason = ''] = OUTCOME_LINE.exec(lines[index] ?? '') ?? [];
  if (!word) return { rest: message };
  return { outcome: word.toLowerCase() as Outcome, rest: lines.with(index, reason).join('\n').trim() };
}

/** What an agent is asked when it has stopped without an outcome. A reply needs no tool, and so takes one model call. */
export const OUTCOME_QUESTION =
  'You stopped without giving an outcome. Change nothing more, and reply with one line: "outcome: done" if the Todo is complete and works, "outcome: partial" if work remains that another turn can do, or "outcome: stuck" if you could not get it to work. Unless it is done, add a sentence that says why.';

export const STUCK: Failure = { code: 'agent_stuck', message: 'The agent said that it is stuck.' };

export const isLastFailureStuck = ({ notes, strikes }: Todo) =>
  !!strikes && notes.findLast(({ kind }) => kind === 'failed')?.failure?.code === STUCK.code;

/** A fresh agent may get past what stopped one. Once two in a row were stuck, a person is asked. */
export function isStuckAgain({ notes, strikes = 0 }: Todo): boolean {
  if (strikes < 2) return false;
  const lastTwo = notes.filter(({ kind }) => kind === 'failed').slice(-2);
  return lastTwo.filter(({ failure }) => failure?.code === STUCK.code).length === 2;
}
