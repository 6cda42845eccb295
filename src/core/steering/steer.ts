/** `loopx steer`: a person says what they want, at any time, and the next plan turn carries it out. */

import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { openGates } from '../gate/blocking.ts';
import { withdrawGate } from '../gate/open.ts';
import { outdateHandover } from '../landing/handover.ts';
import type { GateOrigin, GoalState, SteeringRequest } from '../model.ts';
import { requirePerson } from '../people.ts';
import { redacted } from '../secrets.ts';
import { clip, shellWord } from '../text.ts';
import { openRequests, storeRequest } from './requests.ts';

/** A planner's packet has room for about this much. */
const LONGEST_REQUEST = 3000;

/** Each of these asks what should be planned next, or whether the work is finished. A maintainer's request says so. */
const SETTLED_BY_REQUEST: (GateOrigin['kind'] | undefined)[] = ['plan', 'empty_replan', 'audit', 'acceptance'];

/** The open questions that a maintainer's request would settle. */
export const settledByRequest = (g: GoalState) =>
  openGates(g).filter(({ origin }) => SETTLED_BY_REQUEST.includes(origin?.kind));

export type RequestInput = Pick<SteeringRequest, 'text' | 'adds_only' | 'quoted' | 'url' | 'dropped'>;

function requestText(typed: string): string {
  const text = typed.replaceAll('\r\n', '\n').trim();
  const next = 'loopx steer "WHAT YOU WANT"';
  if (!text) throw invalid('invalid_input', 'Say what you want: the request is empty. Nothing was changed.', next);
  if (text.length <= LONGEST_REQUEST) return text;
  const message = `A request holds at most ${LONGEST_REQUEST} characters, and this one has ${text.length}. Commit the details as a file, and name that. Nothing was changed.`;
  throw invalid('invalid_input', message, next);
}

export function addRequest(tx: Draft, g: GoalState, input: RequestInput): SteeringRequest {
  const request = storeRequest(tx, g, input);
  tx.emit(g, 'goal_steered', { text: request.text });
  outdateHandover(g);
  for (const gate of openGates(g)) {
    const kind = gate.origin?.kind;
    if (input.adds_only ? kind !== 'acceptance' : !SETTLED_BY_REQUEST.includes(kind)) continue;
    withdrawGate(tx, g, gate);
    // To take a Todo out is not to approve the rest.
    if (kind === 'plan' && !input.dropped) g.goal.approve_plan = false;
  }
  if (!input.adds_only) g.progress.failed_audits = undefined;
  return request;
}

/** The same words again add nothing while they wait for the planner. */
export function steer(tx: Draft, g: GoalState, input: RequestInput): SteeringRequest {
  const text = requestText(input.text);
  if (g.goal.status === 'closed') {
    const message = `Goal "${g.goal.id}" is closed (${g.goal.outcome}), so it cannot be steered. Your words can start a new Goal.`;
    throw refused('goal_closed', message, `loopx run ${shellWord(redacted(clip(text, LONGEST_REQUEST)))}`);
  }
  requirePerson(tx, 'steer the Goal');
  const waiting = openRequests(g).find((each) => each.text === text && !each.adds_only === !input.adds_only);
  return waiting ?? addRequest(tx, g, { ...input, text });
}
