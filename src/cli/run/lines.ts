/** A run in words: a line for each event, and the rows of the live view. */

import { dollars } from '../../core/limits/usage.ts';
import type { Turn } from '../../core/model.ts';
import { linesOfFailure } from '../../core/proof/failure.ts';
import type { GoalStatus } from '../../core/status.ts';
import { oneLine, printable } from '../../core/text.ts';
import { msBetween, span } from '../../core/time.ts';
import { awaitedInWords } from '../../core/wait/waits.ts';
import type { RunView, SupervisorEvent } from '../../engine/supervisor/options.ts';
import { handOverText } from '../../render/hand-over.ts';
import { table } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';

const workName = ({ todo, kind }: Turn) => todo ?? (kind === 'replan' ? 'plan' : kind);

const FAILURE_LINES = 5;

const OUTCOMES = { done: 'done', in_review: 'ready to land', progress: 'progress', no_progress: 'no progress' };

export function eventLines(event: SupervisorEvent, paint: Paint): string {
  switch (event.kind) {
    case 'notice':
      return printable(event.text);
    case 'started':
      return `${workName(event.turn)}: started ${paint.dim(`(${event.turn.id})`)}`;
    case 'ended': {
      const cost = event.usage?.cost_usd === undefined ? '' : ` (${dollars(event.usage.cost_usd)})`;
      const { turn, failure, outcome, hasAsked, said } = event;
      if (failure) {
        const [first = '', ...more] = linesOfFailure(failure).slice(0, FAILURE_LINES);
        const output = more.map((line) => `\n  ${paint.dim(oneLine(line, 200))}`).join('');
        return `${workName(turn)}: ${paint.red(oneLine(first, 600))}${cost}${output}`;
      }
      const isPlanned = turn.kind === 'replan' && outcome === 'progress';
      const why =
        said && turn.todo && outcome === 'no_progress' && !hasAsked
          ? `\n  ${paint.dim(`The agent said: ${oneLine(said, 200)}`)}`
          : '';
      return `${workName(turn)}: ${hasAsked ? 'has a question' : OUTCOMES[isPlanned ? 'done' : outcome]}${cost}${why}`;
    }
    case 'landed':
      return paint.green(`${event.todos.join(', ')}: landed on ${event.into} at ${event.commit.slice(0, 10)}`);
    case 'hand_over':
      return `The hand-over of ${event.goal_id}:\n\n${handOverText(event.hand_over, paint)}\n`;
    case 'waiting': {
      const { kind, id, who, what, action, delivery } = event.wait;
      // Further lines are indented, so that nobody's words can pose as a line of the run.
      const words = event.question ? printable(event.question).replaceAll('\n', '\n    ') : oneLine(what);
      const head = paint.yellow(
        `Waiting for ${delivery || kind === 'gate' ? `${oneLine(who)}: ` : ''}${kind === 'gate' && delivery ? `Gate ${id}: ` : ''}${words}`,
      );
      return action && (delivery || kind === 'gate') ? `${head}\n  ${paint.cyan(oneLine(action, 1000))}` : head;
    }
  }
}

function progressLine({ goal_id, counts, usage, budget_usd, waiting_on }: GoalStatus): string {
  const { done = 0, ready = 0, claimed = 0, blocked = 0, deferred = 0, in_review = 0 } = counts;
  const total = done + ready + claimed + blocked + deferred + in_review;
  const wait = waiting_on.find(({ kind }) => kind !== 'agent' && kind !== 'runner');
  return [
    `${goal_id}: ${total ? `${done} of ${total} done` : 'planning'}`,
    usage?.cost_usd !== undefined && `${dollars(usage.cost_usd)}${budget_usd ? ` of ${dollars(budget_usd)}` : ''}`,
    wait && `waits for ${awaitedInWords(wait)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** One row for each job, then what is landing, then each Goal's progress. It is plain text, to be cut to the screen. */
export function liveRows({ now, jobs, landing, goals }: RunView): string[] {
  const rows = jobs.map(({ turn }) => [
    turn?.agent ?? 'idle',
    turn ? workName(turn) : '',
    turn ? span(msBetween(turn.started_at, now)) : '',
    turn?.cost_usd === undefined ? '' : dollars(turn.cost_usd),
    oneLine(turn?.line ?? turn?.title ?? '', 200),
  ]);
  return [
    ...table(rows).split('\n'),
    ...landing.map(({ what }) => `landing  ${oneLine(what)}`),
    ...goals.filter(({ status }) => status !== 'closed').map((goal) => oneLine(progressLine(goal))),
  ];
}

/** What may stand between a choice and its note. */
const SEPARATOR = /^[,.:;!]?(\s+|$)/;

/** The choice that a typed line starts with, by its number or its words, and the rest as a note. */
export function parseAnswer(typed: string, choices: string[]): { choice: string; note?: string } | undefined {
  const line = typed.trim();
  const isYesOrNo = choices.join() === 'yes,no';
  const spellings = [
    ...choices.map((choice) => ({ choice, spelling: choice.toLowerCase() })),
    ...choices.map((choice, index) => ({ choice, spelling: String(index + 1) })),
    ...(isYesOrNo ? choices.map((choice) => ({ choice, spelling: choice.charAt(0) })) : []),
  ];
  const [found] = spellings
    .filter(({ spelling }) => line.toLowerCase().startsWith(spelling) && SEPARATOR.test(line.slice(spelling.length)))
    .sort((a, b) => b.spelling.length - a.spelling.length);
  return found && { choice: found.choice, note: line.slice(found.spelling.length).replace(SEPARATOR, '') || undefined };
}
