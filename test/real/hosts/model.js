// A scripted model on loopback. It speaks the three streaming formats that the hosts use, so one script drives them all.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const textOf = (value) => {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return value.map(textOf).join('\n');
  return value ? textOf(value.text ?? value.content ?? value.output) : '';
};

const anthropic = {
  tools: (body) => (body.tools ?? []).map(({ name }) => ({ name })),
  results: (body) => body.messages.flatMap((m) => m.content).filter((part) => part.type === 'tool_result'),
  *events({ text, tool, args }, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    yield {
      type: 'message_start',
      message: { id, type: 'message', role: 'assistant', model: 'm', content: [], usage },
    };
    const [content_block, delta] = tool
      ? [
          { type: 'tool_use', id, name: tool.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(args) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    yield { type: 'content_block_start', index: 0, content_block };
    yield { type: 'content_block_delta', index: 0, delta };
    yield { type: 'content_block_stop', index: 0 };
    yield { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage };
    yield { type: 'message_stop' };
  },
};

const responses = {
  tools: (body) =>
    (body.tools ?? []).flatMap((tool) =>
      tool.type === 'namespace' ? tool.tools.map(({ name }) => ({ name, namespace: tool.name })) : { name: tool.name },
    ),
  results: (body) => body.input.filter((item) => item.type === 'function_call_output'),
  *events({ text, tool, args }, id) {
    const item = tool
      ? { type: 'function_call', call_id: id, ...tool, arguments: JSON.stringify(args) }
      : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] };
    yield { type: 'response.created', response: { id } };
    yield { type: 'response.output_item.done', item };
    yield {
      type: 'response.completed',
      response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
    };
  },
};

const chat = {
  tools: (body) => (body.tools ?? []).map((tool) => ({ name: tool.function.name })),
  results: (body) => body.messages.filter((message) => message.role === 'tool'),
  *events({ text, tool, args }, id) {
    const call = tool && {
      index: 0,
      id,
      type: 'function',
      function: { name: tool.name, arguments: JSON.stringify(args) },
    };
    const delta = { role: 'assistant', ...(call ? { tool_calls: [call] } : { content: text }) };
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    yield { id, choices: [{ index: 0, delta }] };
    yield { id, choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }], usage };
    yield '[DONE]';
  },
};

const FORMATS = { '/v1/messages': anthropic, '/v1/responses': responses, '/v1/chat/completions': chat };

/**
 * `model.script({ tools, results, prompt })` answers each request with `{ text }` or `{ tool, args }`.
 * Requests that offer no tool (titles, summaries) get a fixed text and are not counted in `model.calls`.
 * The server is also the hosts' proxy, and refuses every tunnel, so that nothing leaves the machine.
 */
export async function startModel() {
  let serial = 0;
  const model = { calls: [], script: () => ({ text: 'Nothing to do.' }) };
  const server = createServer(async (request, response) => {
    const format = FORMATS[request.url.split('?')[0]];
    if (!format || request.method !== 'POST') return response.writeHead(404).end('{}');
    const body = await json(request);
    const prompt = textOf([body.system, body.instructions, body.messages, body.input]);
    const call = { tools: format.tools(body), results: format.results(body).map(textOf), prompt, body };
    if (call.tools.length) model.calls.push(call);
    const reply = call.tools.length ? await model.script(call) : { text: 'Summary.' };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of format.events(reply, `id_${++serial}`)) {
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
