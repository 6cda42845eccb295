/** What a rejection leads to: a pause, a replan, or a replan after which other work may go on. */

import type { Gate, GateOrigin } from '../model.ts';

export const isRejected = (gate: Gate) => gate.answer?.choice === 'reject';

/** A rejection that says what to do instead. The person has decided, so what replaces the work may go on. */
export const redirects = (gate: Gate) => gate.answer?.instead !== undefined;

/** Each of these questions asks whether to go on at all. */
const ABOUT_GOING_ON: (GateOrigin['kind'] | undefined)[] = [
  'stop',
  'plan',
  'budget',
  'unmetered',
  'audit',
  'start',
  'landing',
  'runner',
  'dispatch',
  'rewritten_base',
];

/** Each of these is asked after a replan that did not help. Another on the same facts would only bring it back. */
const AFTER_A_REPLAN: (GateOrigin['kind'] | undefined)[] = ['empty_replan', 'rejected'];

const isAboutGoingOn = ({ origin, blocks_lane }: Gate) => !blocks_lane && ABOUT_GOING_ON.includes(origin?.kind);

/** Whether rejecting it leaves the Goal paused. Any other rejection calls for a replan. */
export const pausesOnRejection = (gate: Gate) =>
  isAboutGoingOn(gate) || (AFTER_A_REPLAN.includes(gate.origin?.kind) && !redirects(gate));

/** Whether a person can redirect its work. A question about an earlier rejection cannot: that one is corrected. */
export const takesInstead = (gate: Gate) => !isAboutGoingOn(gate) && gate.origin?.kind !== 'rejected';

export const rejectedInWords = (gate: { id: string }) => `Gate "${gate.id}" was rejected`;
