// A scripted model on loopback. It speaks each provider's format, so one script drives all the hosts.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { formatAt, textOf } from './providers.js';

/**
 * `model.script({ tools, results, prompt })` answers each request with `{ text }`, with `{ tool, args }`, or with
 * `{ limitUntil }`, which refuses it as its provider does at a usage limit that resets at that time (in milliseconds).
 * Each answer is billed as `model.tokens`, and has `model.headers`. A model with `no-such` in its name is refused.
 * Requests that offer no tool (titles, summaries) get a fixed text, cost nothing and are not counted in `model.calls`.
 * The server is also the hosts' proxy, and refuses every tunnel, so that nothing leaves the machine.
 */
export async function startModel() {
  let serial = 0;
  const model = { calls: [], tokens: { input: 1, output: 1 }, script: () => ({ text: 'Nothing to do.' }) };
  const server = createServer(async (request, response) => {
    const format = formatAt(request.url.split('?')[0]);
    if (!format || request.method !== 'POST') return response.writeHead(404).end('{}');
    const body = await json(request);
    const prompt = textOf([
      body.system,
      body.instructions,
      body.systemInstruction,
      body.messages,
      body.input,
      body.contents,
    ]);
    const call = {
      tools: format.tools(body),
      results: format.results(body).map(textOf),
      prompt,
      body,
      path: request.url,
      headers: request.headers,
    };
    call.model = body.model ?? /models\/([^:]+):/.exec(request.url)?.[1];
    if (call.model?.includes('no-such')) {
      const refusal = JSON.stringify(format.unknownModel(call.model));
      return response.writeHead(404, { 'content-type': 'application/json' }).end(refusal);
    }
    const isScripted = call.tools.length > 0;
    if (isScripted) model.calls.push(call);
    const reply = isScripted ? await model.script(call) : { text: 'Summary.' };
    if (reply.limitUntil) {
      const { headers, body } = format.refusal(reply.limitUntil);
      return response.writeHead(429, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream', ...model.headers });
    for (const event of format.events(reply, `id_${++serial}`, isScripted ? model.tokens : { input: 0, output: 0 })) {
      const data = typeof event === 'string' ? event : JSON.stringify(event);
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`);
    }
    response.end();
  });
  server.on('connect', (_request, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.url = `http://127.0.0.1:${server.address().port}`;
  model.close = () => server.close().closeAllConnections();
  return model;
}
