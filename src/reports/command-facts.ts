/** What the command that a receipt names means for a report. */

import type { Receipt } from '../core/model.ts';

/** The two ways in which an agent holds work. */
export type Hold = 'turn' | 'claim';

interface CommandFacts {
  /** From a person, it counts as an intervention. Answers to Gates are counted apart. */
  steers?: true;
  begins?: Hold;
  ends?: Hold;
}

const STEERS: CommandFacts = { steers: true };

export const COMMAND_FACTS = new Map<string, CommandFacts>([
  ['turn start', { begins: 'turn' }],
  ['turn finish', { ends: 'turn' }],
  ['turn fail', { ends: 'turn' }],
  ['goal close', { ends: 'turn' }],
  ['todo claim', { ...STEERS, begins: 'claim' }],
  ['todo takeover', { ...STEERS, begins: 'claim' }],
  ['todo done', { ...STEERS, ends: 'claim' }],
  ['todo release', { ...STEERS, ends: 'claim' }],
  ['todo handoff', { ...STEERS, ends: 'claim' }],
  ['todo add', STEERS],
  ['todo edit', STEERS],
  ['todo note', STEERS],
  ['todo renew', STEERS],
  ['todo defer', STEERS],
  ['todo supersede', STEERS],
  ['todo drop', STEERS],
  ['todo reopen', STEERS],
  ['todo revert', STEERS],
  ['steer', STEERS],
  ['goal apply', STEERS],
  ['goal edit', STEERS],
  ['goal pause', STEERS],
  ['goal resume', STEERS],
  ['gate open', STEERS],
  ['gate edit', STEERS],
  ['gate withdraw', STEERS],
  ['quota set', STEERS],
  ['proposal accept', STEERS],
  ['import beads', STEERS],
  ['import backlog', STEERS],
  ['import loopx', STEERS],
  ['import taskmaster', STEERS],
  ['import markdown', STEERS],
  ['import ralph', STEERS],
]);

export const commandFacts = ({ command }: Receipt): CommandFacts => COMMAND_FACTS.get(command) ?? {};
