import { type LogFilter, log } from '../../app/state/log.ts';
import { oneLine } from '../../core/text.ts';
import { toMinute } from '../../core/time.ts';
import { table } from '../../render/layout.ts';
import { command, number, value } from '../command.ts';

export default [
  command({
    name: 'log',
    summary: 'List transitions, newest first. --goal-id keeps to one Goal',
    example: 'loopx log --todo a --since 2d',
    access: 'read',
    flags: {
      todo: value('ID', 'only those that changed this Todo'),
      agent: value('WHO', 'only those by this agent or person'),
      since: value('TIME', 'from this time, or this long ago'),
      until: value('TIME', 'up to this time, or this long ago'),
      limit: number('N', 'at most this many; 50 unless set, 0 for all'),
    },
    run: (session, input: LogFilter) => log(session, input),
    text: ({ entries }, paint) =>
      table(
        entries.map(({ revision, at, actor, summary }) => [
          revision.slice(0, 8),
          toMinute(at),
          oneLine(actor.id, 24),
          oneLine(summary, 140),
        ]),
        (cell, column) => (column < 2 ? paint.dim(cell) : cell),
      ) || 'No transition matches.',
  }),
];
