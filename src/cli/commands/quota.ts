import { setQuota, shouldRun, showQuota } from '../../app/quota/quota.ts';
import { EXIT } from '../../core/errors.ts';
import type { Quota } from '../../core/quota.ts';
import { decisionText } from '../../render/decision.ts';
import { command, number, toggle, value } from '../command.ts';

const quotaText = ({ quota }: { quota: Quota }) =>
  `${quota.spent} of ${quota.slots} slots are spent in the last ${quota.window}, and open turns hold ${quota.open_turns}.${quota.frees_at ? ` The next frees at ${quota.frees_at}.` : ''}`;

export default [
  command({
    name: 'quota should-run',
    summary: 'Decide whether an agent should take a turn now. It writes nothing',
    example: 'loopx quota should-run --agent-id builder --json',
    access: 'read',
    flags: { exit_code: toggle('exit 10 when there is nothing to run') },
    run: (session, _: { exit_code?: boolean }) => shouldRun(session),
    text: decisionText,
    exit: (decision, input) => (input.exit_code && !decision.should_run ? EXIT.idle : EXIT.ok),
  }),
  command({
    name: 'quota show',
    summary: 'Show what is spent',
    example: 'loopx quota show',
    access: 'read',
    run: showQuota,
    text: quotaText,
  }),
  command({
    name: 'quota set',
    summary: "Set the Goal's budget of turns. Raising it is a person's act",
    example: 'loopx quota set --slots 48 --window 24h --as-person',
    access: 'write',
    flags: { slots: number('N', 'turns with progress in one window'), window: value('DURATION', 'the rolling window') },
    run: setQuota,
    text: quotaText,
  }),
];
