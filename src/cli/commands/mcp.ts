import { command } from '../command.ts';

export default [
  command({
    name: 'mcp',
    summary: 'Serve the MCP tools over standard input and output. `host install` tells a host to start it',
    example: 'loopx mcp',
    access: 'none',
    async runBare(_input: object, { options }) {
      await (await import('../../mcp/server.ts')).serve(options);
      return {};
    },
    text: () => '',
  }),
];
