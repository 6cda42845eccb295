import type { LoopxError } from '../../core/errors.ts';
import type { Card } from '../../core/model.ts';
import { QUESTIONS, type Qualification } from '../../core/qualify.ts';
import { oneLine } from '../../core/text.ts';
import { openSession } from '../../open.ts';
import { table } from '../../render/layout.ts';
import { command, value } from '../command.ts';

const ADVICE = { conversation: 'a plain conversation', host_goal: "the host's own goal feature", loopx: 'loopx' };
const COLOURS = { none: 'dim', met: 'green', gap: 'red', unknown: 'yellow' } as const;

export default [
  command({
    name: 'goal qualify',
    summary: "Judge whether work needs a conversation, the host's own goal feature or loopx. It needs no Goal",
    example: 'loopx goal qualify --host-surface claude-code --duration 3d --external-wait CI --authority maintainer',
    access: 'read',
    flags: Object.fromEntries(Object.entries(QUESTIONS).map(([field, question]) => [field, value('TEXT', question)])),
    async runBare(input: Card, { options }): Promise<Qualification> {
      const { qualifyCard, qualifyGoal } = await import('../../app/goal/qualify.ts');
      return openSession(options).then(
        (session) => qualifyGoal(session, input),
        (error: LoopxError) =>
          error.code === 'not_a_repository'
            ? qualifyCard(input, options.host_surface ?? options.env.LOOPX_HOST_SURFACE)
            : Promise.reject(error),
      );
    },
    text({ recommendation, reasons, fields }, paint) {
      const rows = fields.map(({ field, value, verdict, reason }) => [
        field,
        oneLine(value ?? '', 30),
        verdict,
        reason,
      ]);
      const colour = (cell: string, column: number) => (column === 2 ? paint[COLOURS[cell as 'met']](cell) : cell);
      const next = new Set(recommendation === 'loopx' ? fields.flatMap(({ next }) => next ?? []) : []);
      return [
        `Use ${paint.bold(ADVICE[recommendation])}.`,
        ...reasons.map((reason) => `- ${reason}`),
        '',
        table(rows, colour),
        ...[...next].map((line) => `Next: ${paint.cyan(line)}`),
      ].join('\n');
    },
  }),
];
