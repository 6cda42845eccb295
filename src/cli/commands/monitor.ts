import { addMonitor, listMonitors, pollMonitors, removeMonitor } from '../../app/condition/monitor.ts';
import type { Monitor } from '../../core/model.ts';
import { oneLine } from '../../core/text.ts';
import { describeWait } from '../../core/wait/waits.ts';
import { table } from '../../render/layout.ts';
import { command, value } from '../command.ts';

const rows = (monitors: Monitor[]) =>
  table(
    monitors.map(({ id, condition, every, met_at }) => [id, condition, met_at ? `met at ${met_at}` : `every ${every}`]),
  );

export default [
  command({
    name: 'monitor add',
    summary: 'Watch a Condition under a name, which other waits can use as monitor:ID',
    example: 'loopx monitor add release:v2.0.0 --id upstream --every 30m',
    access: 'write',
    args: [{ field: 'condition', help: 'what to watch, such as check:NAME, pushed:BRANCH or pr_merged:N' }],
    flags: {
      id: value('ID', 'its id; made up unless set'),
      every: value('DURATION', 'how often to ask; 10m unless set'),
    },
    run: addMonitor,
    text: ({ monitor }) => rows([monitor]),
  }),
  command({
    name: 'monitor list',
    summary: 'List monitors',
    example: 'loopx monitor list',
    access: 'read',
    run: listMonitors,
    text: ({ monitors }) => rows(monitors) || 'There is no monitor.',
  }),
  command({
    name: 'monitor poll',
    summary: 'Ask about every outside wait once, and run the notifiers that are due. It writes only what changed',
    example: 'loopx monitor poll',
    access: 'write',
    run: pollMonitors,
    text: ({ changed, monitors, waiting_on }) =>
      [
        changed ? 'Something changed, and it is recorded.' : 'Nothing changed.',
        rows(monitors),
        ...waiting_on.slice(0, 10).map((wait) => `${oneLine(describeWait(wait), 200)}.`),
      ]
        .filter(Boolean)
        .join('\n'),
  }),
  command({
    name: 'monitor remove',
    summary: 'Stop watching a monitor that nothing waits for',
    example: 'loopx monitor remove upstream',
    access: 'write',
    args: [{ field: 'id', help: 'the monitor' }],
    run: removeMonitor,
    text: ({ removed }) => `Monitor "${removed}" is removed.`,
  }),
];
