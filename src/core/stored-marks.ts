/**
 * Words by which a stored note or evidence is recognised later, since the record has no field for its kind.
 * They are part of the stored format: a change makes the records that exist unrecognisable.
 */
export const MARK = {
  failed: 'The turn failed: ',
  unfinished: 'The work is unfinished: ',
  agentSaid: 'The agent had said: ',
  log: 'The whole log: ',
  dropped: 'Dropped: ',
  answered: ' answered Gate ',
} as const;

/** What the agent reported, to follow the text of a failure. Empty without a report. */
export const agentHadSaid = (summary: string | undefined) => (summary ? `\n${MARK.agentSaid}${summary}` : '');
