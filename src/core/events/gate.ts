const withQuestion = (verb: string) => (e: { gate: string; question: string }) => `${verb} ${e.gate}: ${e.question}`;

/** A notice is anything that waits for a person: a Gate, a review, a spent quota or work that no runner takes. */
const onNotice = (verb: string) => (e: { notice: string; id: string; channel: string }) =>
  `${verb} ${e.notice} ${e.id} by ${e.channel}`;

export const GATE_EVENTS = {
  gate_opened: withQuestion('Ask'),
  gate_edited: withQuestion('Edit'),
  gate_withdrawn: withQuestion('Withdraw'),
  gate_answered: (e: { gate: string; choice: string }) => `Answer ${e.gate}: ${e.choice}`,
  gate_corrected: (e: { gate: string; choice: string }) => `Correct the answer to ${e.gate}: ${e.choice}`,
  notice_delivered: onNotice('Deliver'),
  notice_reminded: onNotice('Remind about'),
  notice_undelivered: onNotice('Fail to deliver'),
};
