import type { Step } from '../step.ts';

/** The kind of a turn stood only in the summary of the receipt that started it. */
export const turnReceipts: Step = {
  record: {
    receipts(receipt) {
      if (receipt.command !== 'turn start' || receipt.turn_kind) return;
      const started = /^Start a turn of \S+ (?:on |to (replan|audit))/.exec(String(receipt.summary));
      if (started) receipt.turn_kind = started[1] ?? 'todo';
    },
  },
};
