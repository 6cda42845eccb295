import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { ElicitRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { createServer } from '../../src/mcp/server.ts';

/** The SDK's own client. With `person`, it supports elicitation and that function fills the form. */
export async function connect(repo, { name = 'client', person, meta, transport, roots } = {}) {
  const client = new Client(
    { name, version: '1' },
    { capabilities: { elicitation: person && {}, roots: roots && {} } },
  );
  if (roots)
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((folder) => ({ uri: pathToFileURL(folder).href })),
    }));
  if (person) client.setRequestHandler(ElicitRequestSchema, ({ params }) => person(params));
  const [near, far] = InMemoryTransport.createLinkedPair();
  if (!transport) await createServer({ cwd: repo.dir, env: repo.env }).connect(far);
  await client.connect(transport ?? near);
  onTestFinished(() => client.close());
  /** What the model would read; an error begins with "ERROR". */
  const call = async (tool, args = {}, _meta = meta) => {
    const { isError, content } = await client.callTool({ name: tool, arguments: args, _meta });
    return `${isError ? 'ERROR ' : ''}${content[0].text}`;
  };
  return Object.assign(call, { client });
}
