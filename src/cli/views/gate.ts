import type { GateView } from '../../app/gate/gate.ts';
import { INSTEAD_HINT, takesInstead } from '../../core/gate/answer.ts';
import { oneLine, quotedIds } from '../../core/text.ts';
import { fields } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';
import { gateText } from './records.ts';

export function gateInFull({ gate, revisit }: { gate: GateView; revisit?: string[] }, paint: Paint): string {
  const more = fields({
    Replaced: gate.replaced?.map(
      ({ choice, by, at, note }) => `${choice}, by ${by} at ${at}${note ? `: ${oneLine(note)}` : ''}`,
    ),
    'Looked at again': revisit && (quotedIds(revisit, 50) || 'no work rested on the old answer'),
  });
  const hint = gate.status === 'open' && takesInstead(gate) && INSTEAD_HINT;
  return [gateText({ gate }, paint), more, hint].filter(Boolean).join('\n');
}
