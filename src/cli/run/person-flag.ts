/**
 * Away from a terminal, a person's act needs `--as-person`. Agents read the same commands in `status` and in packets,
 * so the flag is stored nowhere, and only a run's own output gets it.
 */

import type { SupervisorEvent } from '../../engine/supervisor/options.ts';

const flagged = (command: string) =>
  /^loopx (gate answer|goal resume|proposal accept) /.test(command) ? `${command} --as-person` : command;

export function withPersonFlag(event: SupervisorEvent): SupervisorEvent {
  if (event.kind === 'waiting') {
    const { wait, question } = event;
    return {
      ...event,
      wait: { ...wait, action: wait.action && flagged(wait.action) },
      question: question?.replace(/loopx steer "[A-Z ]+"/g, '$& --as-person'),
    };
  }
  if (event.kind !== 'hand_over' || !event.hand_over.next) return event;
  const { next } = event.hand_over;
  return { ...event, hand_over: { ...event.hand_over, next: { ...next, command: flagged(next.command) } } };
}
