// The four providers' streaming formats: how each offers tools, returns their results, answers, and refuses at a limit.

const secondsUntil = (time) => Math.ceil((time - Date.now()) / 1000);

export const textOf = (value) => {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return value.map(textOf).join('\n');
  return value
    ? textOf(
        value.text ?? value.content ?? value.output ?? value.parts ?? value.functionResponse?.response ?? value.error,
      )
    : '';
};

const unknownToOpenAi = (name) => ({
  error: {
    type: 'invalid_request_error',
    code: 'model_not_found',
    message: `The model \`${name}\` does not exist or you do not have access to it.`,
  },
});

const anthropic = {
  unknownModel: (name) => ({ type: 'error', error: { type: 'not_found_error', message: `model: ${name}` } }),
  tools: (body) => (body.tools ?? []).map(({ name }) => ({ name })),
  results: (body) => body.messages.flatMap((m) => m.content).filter((part) => part.type === 'tool_result'),
  *events({ text, tool, args }, id, { input, output }) {
    const usage = { input_tokens: input, output_tokens: output };
    yield {
      type: 'message_start',
      message: { id, type: 'message', role: 'assistant', model: 'claude-sonnet-4-5', content: [], usage },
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
  refusal: (resetsAt) => ({
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': resetsAt / 1000,
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'retry-after': secondsUntil(resetsAt),
    },
    body: { type: 'error', error: { type: 'rate_limit_error', message: 'Refused by the scripted model.' } },
  }),
};

const responses = {
  unknownModel: unknownToOpenAi,
  tools: (body) =>
    (body.tools ?? []).flatMap((tool) =>
      tool.type === 'namespace' ? tool.tools.map(({ name }) => ({ name, namespace: tool.name })) : { name: tool.name },
    ),
  results: (body) => body.input.filter((item) => item.type === 'function_call_output'),
  *events({ text, tool, args }, id, { input, output }) {
    const item = tool
      ? { type: 'function_call', call_id: id, ...tool, arguments: JSON.stringify(args) }
      : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] };
    yield { type: 'response.created', response: { id } };
    yield { type: 'response.output_item.done', item };
    yield {
      type: 'response.completed',
      response: { id, usage: { input_tokens: input, output_tokens: output, total_tokens: input + output } },
    };
  },
  refusal: (resetsAt) => ({
    body: { error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: resetsAt / 1000 } },
  }),
};

const chat = {
  unknownModel: unknownToOpenAi,
  tools: (body) => (body.tools ?? []).map((tool) => ({ name: tool.function.name })),
  results: (body) => body.messages.filter((message) => message.role === 'tool'),
  *events({ text, tool, args }, id, { input, output }) {
    const call = tool && {
      index: 0,
      id,
      type: 'function',
      function: { name: tool.name, arguments: JSON.stringify(args) },
    };
    const delta = { role: 'assistant', ...(call ? { tool_calls: [call] } : { content: text }) };
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    yield { id, choices: [{ index: 0, delta }] };
    yield { id, choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }], usage };
    yield '[DONE]';
  },
  refusal: (resetsAt) => ({
    headers: { 'retry-after': secondsUntil(resetsAt) },
    body: {
      error: { type: 'insufficient_quota', code: 'insufficient_quota', message: 'You exceeded your current quota.' },
    },
  }),
};

const gemini = {
  unknownModel: (name) => ({
    error: { code: 404, status: 'NOT_FOUND', message: `models/${name} is not found for API version v1beta.` },
  }),
  tools: (body) => (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => ({ name })),
  results: (body) => body.contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
  *events({ text, tool, args }, id, { input, output }) {
    const part = tool ? { functionCall: { id, name: tool.name, args } } : { text };
    yield {
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
    };
  },
  refusal(resetsAt) {
    const details = [
      { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId: 'RequestsPerDay' }] },
      { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${secondsUntil(resetsAt)}s` },
    ];
    const message = `You exceeded your current quota. Please retry in ${secondsUntil(resetsAt)}s.`;
    return { body: { error: { code: 429, status: 'RESOURCE_EXHAUSTED', message, details } } };
  },
};

const FORMATS = { '/v1/messages': anthropic, '/v1/responses': responses, '/v1/chat/completions': chat };

export const formatAt = (path) => (path.endsWith(':streamGenerateContent') ? gemini : FORMATS[path]);
