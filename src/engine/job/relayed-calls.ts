/** Which calls of loopx the supervisor makes for an agent in mid-turn. */

import { type RelayedCall, STARTS_TURN } from '../../app/session/relay.ts';

/** The first words of an agent's commands. Any other is a person's, or the supervisor's own business. */
const AGENTS_NOUNS = [
  'status',
  'log',
  'todo',
  'gate',
  'goal',
  'evidence',
  'effect',
  'monitor',
  'agent',
  'quota',
  'proposal',
];

/** These move a claim, which the supervisor holds for the turn. */
const SUPERVISORS_OWN = ['todo claim', 'todo renew', 'todo release', 'todo handoff', 'todo takeover', 'todo done'];

/** The last words of the commands and tools that only read. */
const READING_VERBS = ['status', 'log', 'show', 'list', 'notes'];

/** Such a call gets the packet again, since the turn has been started already. */
export const asksForTurn = ({ name }: RelayedCall) => [...STARTS_TURN, 'start-goal', 'join'].includes(name);

export const onlyReads = ({ name }: RelayedCall) => READING_VERBS.includes(name.split(/[ _]/).at(-1) ?? '');

/** The MCP server has no tool that is only a person's. */
export const isAgentsCall = ({ via, name }: RelayedCall) =>
  via === 'tool' || (AGENTS_NOUNS.includes(name.split(' ')[0] ?? '') && !SUPERVISORS_OWN.includes(name));
