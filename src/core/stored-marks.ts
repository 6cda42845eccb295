/**
 * Words by which a stored note, reason, receipt or evidence is recognised later, since the record has no field for
 * its kind. They are part of the stored format: a change makes the records that exist unrecognisable.
 */

import type { Finding } from './model.ts';
import { oneLine } from './text.ts';

export const MARK = {
  failed: 'The turn failed: ',
  unfinished: 'The work is unfinished: ',
  agentSaid: 'The agent had said: ',
  log: 'The whole log: ',
  dropped: 'Dropped: ',
  answered: ' answered Gate ',
  owedEffects: 'Effects that it had yet to bring about: ',
  auditFailed: 'the final audit failed',
  notMet: 'Not met',
} as const;

/** What the agent reported, to follow the text of a failure. Empty without a report. */
export const agentHadSaid = (summary: string | undefined) => (summary ? `\n${MARK.agentSaid}${summary}` : '');

/** In the reason of a replan or a pause that a rejection caused. */
export const rejectedInWords = (gate: { id: string }) => `Gate "${gate.id}" was rejected`;

/** The summary of the evidence that holds an audit's finding. */
export const findingInWords = ({ item, saw }: Finding, verdict: string) =>
  `Audit of "${oneLine(item, 200)}". ${verdict}: ${saw}`;

const UNMET_FINDING = new RegExp(`^Audit of ".*"\\. ${MARK.notMet}: `);

export const isUnmetFinding = (summary: string) => UNMET_FINDING.test(summary);

/** Reads the sentence of `turn_started` back from a receipt's summary, which is the only record of a turn's kind. */
export const isStartOfAudit = (summary: string) => /^Start a turn of \S+ to audit/.test(summary);
