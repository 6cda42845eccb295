/** `work` is the kind of the turn. It is named only when the turn has no Todo. */
type OnTurn<Facts = unknown> = { agent: string; work: string; todo?: string } & Facts;

const whose = (e: OnTurn) => `a turn of ${e.agent} ${e.todo ? `on ${e.todo}` : `to ${e.work}`}`;

export const TURN_EVENTS = {
  agent_registered: (e: { agent: string; host?: string }) => `Register agent ${e.agent} on ${e.host}`,
  agent_continued: (e: { agent: string; host?: string }) =>
    `Continue agent ${e.agent} from another thread on ${e.host}`,
  vision_set: (e: { agent: string }) => `Set the Vision of ${e.agent}`,
  heartbeat_confirmed: (e: { agent: string; rrule: string }) => `Read back the heartbeat of ${e.agent}: ${e.rrule}`,
  turn_started: (e: OnTurn<{ takenFrom?: string }>) =>
    `Start ${whose(e)}${e.takenFrom ? `, taking over from ${e.takenFrom}` : ''}`,
  turn_ended: (e: OnTurn<{ outcome: string; summary: string; failure?: string }>) =>
    `End ${whose(e)}, ${e.failure ? `failed: ${e.failure}` : `${e.outcome.replace('_', ' ')}: ${e.summary}`}`,
  turn_renewed: (e: { turn: string }) => `Renew the lease of turn ${e.turn}`,
  turn_lapsed: (e: { agent: string; todo?: string }) =>
    `See the lease of ${e.agent} on ${e.todo ?? 'the plan'} end in mid-turn`,
};
