import type { GateView } from '../../app/gate/gate.ts';
import { takesInstead } from '../../core/gate/rejection.ts';
import { oneLine, quotedIds } from '../../core/text.ts';
import { fields } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';

/** A question of loopx's own already says what a rejection does. */
const insteadHint = ({ origin }: GateView) =>
  origin
    ? 'To have something else done without being asked again, reject with --instead "WHAT TO DO".'
    : 'A rejection stops the work. To have it go on in another way, add --instead "WHAT TO DO".';

export const gateInFull = ({ gate, revisit }: { gate: GateView; revisit?: string[] }, paint: Paint) =>
  `${paint.bold(`Gate ${gate.id}`)} (${gate.status})\n${fields({
    Question: gate.question,
    Authority: gate.authority.join(', '),
    Scope: gate.scope,
    Blocks:
      gate.kind === 'user_gate' &&
      [gate.blocks_goal ? 'the whole Goal' : gate.todos.join(', '), gate.blocks_lane && `agent ${gate.blocks_lane}`]
        .filter(Boolean)
        .join('; '),
    Delivery:
      gate.status === 'open' &&
      [gate.delivery.status, gate.delivery.url, gate.delivery.error].filter(Boolean).join(' '),
    Answer:
      gate.answer &&
      `${gate.answer.choice}, by ${gate.answer.by}${gate.answer.via === 'cli' ? '' : ` (${gate.answer.via})`} at ${gate.answer.at}`,
    Instead: gate.answer?.instead,
    Note: gate.answer?.note,
    Replaced: gate.replaced?.map(
      ({ choice, by, at, note, instead }) =>
        `${choice}, by ${by} at ${at}${note ? `: ${oneLine(note)}` : ''}${instead ? `. Instead: ${oneLine(instead)}` : ''}`,
    ),
    'Looked at again': revisit && (quotedIds(revisit, 50) || 'no work rested on the old answer'),
    'Answer with': gate.commands.map((line) => paint.cyan(line)),
  })}${gate.status === 'open' && takesInstead(gate) ? `\n${insteadHint(gate)}` : ''}`;
