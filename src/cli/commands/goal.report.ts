import { command } from '../command.ts';

export default [
  command({
    name: 'goal report',
    summary: 'Print the hand-over on one screen, and below it the whole record, in Markdown',
    example: 'loopx goal report > ../handover.md',
    access: 'read',
    async run(session) {
      const [{ goalReport }, { reportMarkdown }] = await Promise.all([
        import('../../reports/goal-report.ts'),
        import('../../reports/hand-over.ts'),
      ]);
      const report = await goalReport(session);
      return { ...report, markdown: reportMarkdown(report) };
    },
    text: ({ markdown }) => markdown,
  }),
];
