import { oneLine, quotedIds } from '../../core/text.ts';
import type { NextActor } from '../../core/wait/waits.ts';
import type { Paint } from '../../render/paint.ts';

interface Steered {
  goal_id: string;
  next: { reason: string; next_actor: NextActor };
}

function nextLine({ next: { reason, next_actor } }: Steered, paint: Paint): string {
  const action = paint.cyan(oneLine(next_actor.action, 1000));
  if (next_actor.kind !== 'agent') return `${paint.yellow(`For now, ${oneLine(reason, 300)}.`)}\nNext: ${action}`;
  if (next_actor.action.startsWith('loopx run'))
    return `A run that is up takes it from here. If you have none, start one: ${action}`;
  return next_actor.action.includes('--summary')
    ? 'An agent is at work.'
    : `If no agent is running, start one: ${action}`;
}

export const steeredText = (result: Steered, paint: Paint) =>
  `Goal "${result.goal_id}" has your request. A planner reads it next, and until then no work starts or lands.\n${nextLine(result, paint)}`;

export const revertingText = (result: Steered & { reverting: string[]; into?: string }, paint: Paint) =>
  `A runner takes ${quotedIds(result.reverting, 20)} out of ${result.into} with new commits, and checks the rest again. If that conflicts, an agent does it.\n${nextLine(result, paint)}`;
