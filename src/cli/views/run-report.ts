import { dollars } from '../../core/limits/usage.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { RunReport } from '../../engine/supervisor/options.ts';
import { handOverText } from '../../render/hand-over.ts';
import { fields } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';
import { nextText } from '../../render/status.ts';

const STOPPED = {
  closed: 'Finished',
  idle: 'Only waits remain',
  max_time: 'The time is up',
  interrupted: 'Interrupted',
};

export function runReportText({ stopped, turns, cost_usd, goals }: RunReport, paint: Paint): string {
  const cost = cost_usd === null || cost_usd === undefined ? '' : `, which cost ${dollars(cost_usd)}`;
  const standings = goals.map(({ goal_id, status, outcome, into, waiting_on, next_actor, hand_over }) => {
    const waits = waiting_on.filter(({ kind }) => kind !== 'agent').slice(0, 5);
    const head = `Goal ${paint.bold(goal_id)} is ${outcome ? `closed: ${outcome}` : status}${into && !outcome ? `, and its work is on ${into}` : ''}.`;
    if (hand_over) return `${head}\n\n${handOverText(hand_over, paint)}`;
    const rest = fields({
      'Waits for': waits.map(({ who, what }) => `${oneLine(who)}: ${oneLine(what, 300)}`),
      Next: nextText(next_actor, paint),
    });
    return rest ? `${head}\n${rest}` : head;
  });
  return [`${STOPPED[stopped]} after ${plural(turns, 'turn')}${cost}.`, ...standings].join('\n');
}
