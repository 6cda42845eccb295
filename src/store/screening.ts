/** The state branch may be public, so each write is screened for secrets and for paths of this machine. */

import type { Draft } from '../core/draft.ts';
import { LoopxError } from '../core/errors.ts';
import { byAgent } from '../core/people.ts';

export interface Screening {
  /** A text as the state may hold it. */
  clean(text: string): string;
  /** The known secrets in a text, for which the write is refused. */
  secretsIn(text: string): string[];
  /**
   * A person has said that what looks like a secret in this write is none. `by_flag` is `--as-person`, which says so
   * only where the write does not need it for an act of a person.
   */
  notSecret: boolean | 'by_flag';
}

/** A person's plan is stored as they wrote it, so that applying it again finds the same Goal and Todos. */
const PLAN_FIELDS = new Set(['objective', 'title', 'body', 'acceptance']);

/** Gives a function that cleans a record in place. Text that its earlier version, `old`, holds stays as it is. */
export function cleanerFor({ actor }: Draft, screening: Screening | undefined) {
  const cleanAll = (record: object, old = '') => {
    for (const [key, value] of screening ? Object.entries(record) : []) {
      if (actor.kind === 'person' && PLAN_FIELDS.has(key)) continue;
      if (typeof value === 'object' && value) cleanAll(value, old);
      const cleaned = typeof value === 'string' ? screening?.clean(value) : value;
      if (cleaned !== value && !old.includes(JSON.stringify(value))) Object.assign(record, { [key]: cleaned });
    }
  };
  return cleanAll;
}

/** Whether a person has let through what looks like a secret. `decideUnconfirmed` runs the rule without their flag. */
export function saysNotSecret({ actor }: Draft, screening: Screening | undefined, decideUnconfirmed: () => unknown) {
  if (!screening?.notSecret || actor.kind !== 'person' || byAgent(actor)) return false;
  try {
    if (screening.notSecret === 'by_flag') decideUnconfirmed();
    return true;
  } catch (error) {
    if (error instanceof LoopxError) return false;
    throw error;
  }
}
