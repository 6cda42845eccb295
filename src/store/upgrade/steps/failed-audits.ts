import { bucketPaths } from '../../../core/layout.ts';
import { splitBucket } from '../../buckets.ts';
import type { Step } from '../step.ts';

const WORDS = 'the final audit failed: ';
const isFailedAudit = (document: string) =>
  !/^todo:/m.test(document) && new RegExp(`^summary: ['"|>-]*\\s*${WORDS}`, 'm').test(document);

/** A Goal without `max_turns` counted its failed audits in its evidence, and asked a person after every second one. */
export const failedAudits: Step = {
  goal({ goal, progress }, read) {
    if (goal.max_turns || goal.status === 'closed' || progress.failed_audits) return;
    const buckets = read(bucketPaths(`goals/${goal.id}/evidence`)).filter((text) => text?.includes(WORDS));
    const count = buckets.flatMap((text) => [...splitBucket(text).values()]).filter(isFailedAudit).length;
    if (count % 2) progress.failed_audits = 1;
  },
};
