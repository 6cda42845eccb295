import { command, number, value } from '../command.ts';
import { save } from '../save.ts';

export default [
  command({
    name: 'board',
    summary: 'See the work and answer questions in a browser, or write the same page as one file',
    example: 'loopx board\nloopx board --out ../site/index.html',
    access: 'read',
    flags: {
      out: value('FILE', 'write one self-contained, read-only HTML file, and exit; - is standard output'),
      port: number('N', 'serve on this port of 127.0.0.1, now and at later starts'),
    },
    async run(
      session,
      { out, port }: { out?: string; port?: number },
      call,
    ): Promise<{ revision?: string; file?: string; page?: string; url?: string; warnings?: string[] }> {
      if (out !== undefined) {
        const { snapshotPage } = await import('../../board/board.ts');
        const { page, ...reply } = await snapshotPage(session);
        if (out !== '-') return { ...reply, file: save(session.options.cwd, out, page) };
        if (call.json) return { ...reply, page };
        call.io.out(page);
        return reply;
      }
      const server = await (await import('../start-board.ts')).startBoard(session, call.io, { port });
      // The open server keeps the process alive after the address is printed.
      call.io.signal?.addEventListener('abort', server.close);
      if (server.key || !call.json) call.io.err(`${server.keyLine}\n`);
      return { url: server.url, ...(server.warning && { warnings: [server.warning] }) };
    },
    text: ({ file, url }, paint) =>
      file ? `Wrote ${file}` : url ? `The board is at ${paint.cyan(url)} (Ctrl-C stops it)` : '',
  }),
];
