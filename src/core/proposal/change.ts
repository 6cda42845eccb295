import type { Violation } from '../invariants.ts';
import type { Fields } from '../protected.ts';

/** One record of the plan, before and after. */
export interface RecordChange {
  file: string;
  goal: string;
  kind: Violation['kind'];
  id: string;
  before?: Fields;
  after?: Fields;
}
