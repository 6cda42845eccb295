import type { FinishInput } from '../../app/turn/finish.ts';
import type { StartTurnInput } from '../../app/turn/start.ts';
import { EXIT } from '../../core/errors.ts';
import { PROOF_TEXT } from '../../core/proof/label.ts';
import { oneLine } from '../../core/text.ts';
import { decisionText } from '../../render/decision.ts';
import { nextText } from '../../render/status.ts';
import { command, dollars, number, text, toggle, value } from '../command.ts';

const OUTCOMES = { done: 'Done', in_review: 'In review', progress: 'Progress', no_progress: 'No progress' };

export default [
  command({
    name: 'turn start',
    summary: 'Decide, claim and print the packet. Exits 10 when there is nothing to run',
    example: 'loopx turn start --agent-id builder',
    access: 'write',
    flags: {
      resume: toggle("take the agent's open turn over from another work tree"),
      lease: value('DURATION', 'how long the turn may last; 45m unless set'),
    },
    run: async (session, input: StartTurnInput) => (await import('../../app/turn/start.ts')).startTurn(session, input),
    text: (started, paint) => started.packet ?? decisionText(started, paint),
    exit: ({ turn }) => (turn ? EXIT.ok : EXIT.idle),
  }),
  command({
    name: 'turn finish',
    summary: 'Run the checks, then record evidence, progress or completion in one commit',
    example: 'loopx turn finish --agent-id builder --summary "The formatter handles nested errors" --done',
    access: 'write',
    flags: {
      summary: text('what was done, and why', { required: true }),
      outcome: value('OUTCOME', 'done, partial if work remains, or stuck if you cannot go on', {
        choices: ['done', 'partial', 'stuck'],
      }),
      done: toggle('short for --outcome done: offer the Todo as complete'),
      wip: toggle('short for --outcome partial: record the work as progress, whatever the checks say'),
      check_change: text('why old tests had to change or go; a person will read it'),
      untested: text('why no test proves the change to the code; a person will read it'),
      strict: toggle('refuse to complete a Todo that has no check'),
      cost_usd: dollars('what the turn cost'),
      input_tokens: number('N', 'the tokens that it read'),
      output_tokens: number('N', 'the tokens that it wrote'),
      retry_at: value('TIME', 'when the usage limit that it ran into resets'),
    },
    run: async (session, input: FinishInput) => (await import('../../app/turn/finish.ts')).finishTurn(session, input),
    text: ({ outcome, spent, todo, next }, paint) =>
      `${paint.bold(OUTCOMES[outcome])}${todo ? ` on ${todo.id}${todo.proof ? ` (${PROOF_TEXT[todo.proof]})` : ''}` : ''}; ${spent ? 'one slot' : 'nothing'} spent.\n${oneLine(next.reason, 300)}.\nNext: ${nextText(next.next_actor, paint) ?? 'nothing'}`,
  }),
];
