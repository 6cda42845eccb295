import { invalid } from './errors.ts';
import type { Agent } from './model.ts';
import type { SchedulerHint } from './scheduler.ts';
import { clip } from './text.ts';

const UNIT_S: Record<string, number> = { SECONDLY: 1, MINUTELY: 60, HOURLY: 3600, DAILY: 86_400 };

/** The seconds between the beats of a plain RRULE. Hosts read one back in their own spelling, so rules compare by this. */
function periodOf(rrule: string): number | undefined {
  const parts = rrule
    .toUpperCase()
    .replace(/\s/g, '')
    .replace(/^RRULE:/, '')
    .split(';')
    .filter(Boolean);
  const { FREQ = '', INTERVAL = '1', ...others } = Object.fromEntries(parts.map((part) => part.split('=')));
  const isPlain = /^[1-9]\d{0,5}$/.test(INTERVAL) && Object.keys(others).length === 0;
  return (isPlain && (UNIT_S[FREQ] ?? 0) * Number(INTERVAL)) || undefined;
}

/** Records the RRULE that an agent read back from its host. The same cadence again changes nothing. */
export function ackCadence(agent: Agent, rrule: string, now: string): boolean {
  const period = periodOf(rrule);
  if (!period) {
    throw invalid(
      'invalid_rrule',
      `"${clip(rrule, 80)}" is no plain RRULE. It needs FREQ (SECONDLY, MINUTELY, HOURLY or DAILY), may have INTERVAL, and has nothing else.`,
      "loopx host ack --rrule 'FREQ=MINUTELY;INTERVAL=5'",
    );
  }
  if (agent.cadence && periodOf(agent.cadence.rrule) === period) return false;
  agent.cadence = { rrule: rrule.replace(/\s/g, ''), at: now };
  return true;
}

/**
 * Whether the host wakes the agent as often as the scheduler asks. Unset if the agent has no such schedule, or the Goal
 * has stopped.
 */
export function cadenceStatus(agent: Agent, hint: () => SchedulerHint): 'confirmed' | 'unconfirmed' | undefined {
  const wanted = (agent.cadence || agent.host_surface === 'codex-app') && hint().rrule;
  if (!wanted) return undefined;
  return agent.cadence && periodOf(agent.cadence.rrule) === periodOf(wanted) ? 'confirmed' : 'unconfirmed';
}
