import { command, number, value } from '../command.ts';
import { save } from '../save.ts';

export default [
  command({
    name: 'board',
    summary: 'Show the state as a read-only web page: live on this machine, or as one file',
    example: 'loopx board\nloopx board --out ../site/index.html',
    access: 'read',
    flags: {
      out: value('FILE', 'write one self-contained HTML file, and exit'),
      port: number('N', 'serve on this port of 127.0.0.1; any free one unless set'),
    },
    async run(
      session,
      { out, port }: { out?: string; port?: number },
      { io },
    ): Promise<{ file?: string; url?: string }> {
      const { serveBoard, snapshotPage } = await import('../../board/board.ts');
      if (out !== undefined) {
        const { page, ...reply } = await snapshotPage(session);
        return { ...reply, file: save(session.options.cwd, out, page) };
      }
      const server = await serveBoard(session, port);
      // The open server keeps the process alive after the address is printed.
      io.signal?.addEventListener('abort', server.close);
      return { url: server.url };
    },
    text: ({ file, url }, paint) =>
      file ? `Wrote ${file}` : `The board is at ${paint.cyan(url ?? '')} (Ctrl-C stops it)`,
  }),
];
