import type { Decision } from '../core/decision.ts';
import { limitId } from '../core/limits/usage-limit.ts';
import { oneLine } from '../core/text.ts';
import { span } from '../core/time.ts';
import { fields } from './layout.ts';
import type { Paint } from './paint.ts';
import { nextText } from './status.ts';

export function decisionText(
  {
    goal_id,
    should_run,
    mode,
    reason,
    waiting_on: [wait],
    next_actor,
    quota,
    scheduler,
    agent_id,
  }: Decision & { agent_id?: string },
  paint: Paint,
): string {
  const verdict = should_run ? paint.green('Run') : paint.yellow(scheduler.action === 'stop' ? 'Stop' : 'Wait');
  const gate = !should_run && wait?.kind === 'gate' ? wait : undefined;
  const limit = !should_run && wait?.kind === 'time' && wait.id.startsWith(limitId('')) ? wait : undefined;
  return `${verdict}: ${oneLine(reason, 400)}\n${fields({
    Question: gate && oneLine(gate.what, 1000),
    'In full': gate?.what.endsWith('…') && `loopx gate show ${gate.id}`,
    Answers: gate?.choices && oneLine(gate.choices.join(' | ')),
    'Waits for':
      !should_run &&
      wait &&
      `${oneLine(wait.who)} since ${wait.since}${wait.delivery ? `, ${wait.delivery.status}` : ''}`,
    Quota: mode !== 'blocked_health' && `${quota.spent} of ${quota.slots} turns that make progress, in ${quota.window}`,
    'Ask again': scheduler.action === 'wait' && `in ${span(scheduler.wake_after_s * 1000)}`,
    'To end it': limit && !agent_id && `loopx monitor remove ${limit.id} --goal-id ${goal_id}`,
    Next: nextText(next_actor, paint),
  })}${agent_id && !should_run ? '\nTell the user this, and stop. Ask again only if your host wakes you, and do not act for a person.' : ''}`;
}
