import type { RecordLocation } from '../../core/layout.ts';
import type { GoalState } from '../../core/model.ts';
import type { Fields } from '../../core/protected.ts';
import { isRecord } from '../../core/shape.ts';
import type { ReadFiles } from '../buckets.ts';

/**
 * How one kind of fact gets from formats 1 and 2 to format 3. A step changes its argument in place, and leaves alone
 * what is in format 3 already, since a proposal or a revert can put such a record into an older state.
 */
export interface Step {
  /**
   * Changes one record before it is validated, so the record may hold anything and has no defaults yet. What a step
   * cannot understand it leaves for validation to name. `todos` covers finished Todos too. Evidence and receipts are
   * never rewritten, so their steps see every entry, in a state of any format.
   */
  record?: Partial<Record<Exclude<RecordLocation['kind'], 'done'>, (record: Fields) => void>>;
  /** Moves facts between the live records of a Goal, once each has passed `record` and validation. */
  goal?: (g: GoalState, read: ReadFiles) => void;
}

/** The mappings in a list that has not been validated. */
export const mappingsIn = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isRecord) : []);
