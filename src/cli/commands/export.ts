import { extname } from 'node:path';
import { toJson } from '../../render/json.ts';
import { command, value } from '../command.ts';
import { save } from '../save.ts';

const BY_EXTENSION: Record<string, string> = { '.csv': 'csv', '.yaml': 'plan', '.yml': 'plan' };

export default [
  command({
    name: 'export',
    summary: 'Write every record as JSON, the Todos as CSV, or the remaining work as a plan',
    example: 'loopx export --as plan\nloopx export --out todos.csv',
    access: 'read',
    flags: {
      as: value('FORM', 'json, csv or plan; unless set, what the name of --out suggests, or json', {
        choices: ['json', 'csv', 'plan'],
      }),
      out: value('FILE', 'write this file, not standard output'),
    },
    async run(
      session,
      { as, out }: { as?: string; out?: string },
      { io, json },
    ): Promise<{ file?: string; revision: string }> {
      const { exportCsv, exportPlan, exportRecords } = await import('../../reports/export.ts');
      const form = as ?? BY_EXTENSION[extname(out ?? '').toLowerCase()];
      const result = await (form === 'csv' ? exportCsv : form === 'plan' ? exportPlan : exportRecords)(session);
      if (json && !out) return result;
      const text = 'text' in result ? result.text : `${toJson(result)}\n`;
      // Without a byte-order mark, Excel reads UTF-8 as the local code page.
      const file = out && save(session.options.cwd, out, form === 'csv' ? `\ufeff${text}` : text);
      // Printed here, since the text of a result is changed to suit a terminal and an export must be exact.
      if (!file) io.out(text);
      const { revision, offline, warnings } = result;
      return { ...{ revision, offline, warnings }, file };
    },
    text: ({ file }) => (file ? `Wrote ${file}` : ''),
  }),
];
