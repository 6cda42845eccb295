/** What the audit has verified, and what it has not. Every headline and every merge policy rests on this. */

import { gatesAbout } from '../gate/ask.ts';
import { awaitedHandover } from '../landing/standing.ts';
import type { Finding, GoalState } from '../model.ts';
import { openRequests } from '../steering/requests.ts';
import { plural } from '../text.ts';
import { type AuditItem, auditItems, confirmationOf, findingFor, isConfirmed } from './audit.ts';

export interface ItemVerdict extends AuditItem {
  /** A check that a person chose for it has passed, or an auditor tried it and found it met. */
  isVerified: boolean;
  finding?: Finding;
}

const isBeingConfirmed = (g: GoalState) => gatesAbout(g, confirmationOf(g)).at(-1)?.status === 'open';

/** Whether an audit has ended without a fault, and no work has come up since. A person may merge without one. */
export const isAudited = (g: GoalState) =>
  (g.goal.outcome === 'achieved' && !g.progress.handover?.stale) ||
  !!awaitedHandover(g) ||
  (g.todos.size === 0 && !g.progress.replan && openRequests(g).length === 0 && (isBeingConfirmed(g) || isConfirmed(g)));

/** The request and each acceptance item. While no audit stands, none of them is verified. */
export function itemVerdicts(g: GoalState): ItemVerdict[] {
  const stands = isAudited(g);
  return auditItems(g).map((item) => {
    const finding = findingFor(g, item);
    return { ...item, finding, isVerified: stands && (!!item.trustedCheck || finding?.met === true) };
  });
}

export const isVerified = (g: GoalState) => itemVerdicts(g).every((item) => item.isVerified);

/** Such as "the request and 2 of 3 acceptance items are not verified". Nothing, if all is. */
export function unverifiedInWords(g: GoalState): string | undefined {
  const open = itemVerdicts(g).filter((item) => !item.isVerified);
  const items = open.filter(({ name }) => name !== 'request').length;
  const parts = [
    ...(open.length > items ? ['the request'] : []),
    ...(items ? [`${items} of ${plural(g.goal.acceptance.length, 'acceptance item')}`] : []),
  ];
  return open.length ? `${parts.join(' and ')} ${open.length === 1 ? 'is' : 'are'} not verified` : undefined;
}

/** The first words about a Goal whose audit stands. */
export function verdictHeadline(g: GoalState): string {
  const unverified = unverifiedInWords(g);
  return unverified ? `The work is finished, but ${unverified}` : 'All work has passed the audit';
}
