// Small outputs in the shapes that the real hosts print. test/real/hosts-agents.test.js runs the hosts themselves.

export const claude = (event) => ({ session_id: 's', ...event });
export const claudeResult = (more) =>
  claude({
    ...{ type: 'result', subtype: 'success', is_error: false, result: 'Made it.', total_cost_usd: 0.5 },
    modelUsage: {
      big: { inputTokens: 10, cacheReadInputTokens: 80, outputTokens: 15 },
      small: { inputTokens: 10, outputTokens: 5 },
    },
    ...more,
  });

export const opencode = (type, more) => ({ type, sessionID: 's', ...more });
export const opencodeStep = (id, reason, cost) =>
  opencode('step_finish', {
    part: { id, reason, cost, tokens: { input: 10, output: 5, reasoning: 5, cache: { read: 40 } } },
  });

export const piMessage = (more) => ({ type: 'message_end', message: { role: 'assistant', content: [], ...more } });

/** A turn that ends with "Made it.", after 100 tokens in and 20 out. */
export const SUCCESSES = {
  claude: [claudeResult({ permission_denials: [{ tool_name: 'Bash', tool_input: { command: 'make' } }] })],
  codex: [
    { type: 'error', message: 'Reconnecting... 1/5' },
    { type: 'item.completed', item: { type: 'agent_message', text: 'Made it.' } },
    { type: 'turn.completed', usage: { input_tokens: 100, cached_input_tokens: 80, output_tokens: 20 } },
  ],
  gemini: [
    { type: 'message', role: 'assistant', content: 'I will build.', delta: true },
    { type: 'tool_use', tool_id: '1', tool_name: 'run_shell_command', parameters: { command: 'make' } },
    { type: 'tool_result', tool_id: '1', status: 'error', error: { type: 'policy_violation' } },
    ...['Made', ' ', 'it.'].map((content) => ({ type: 'message', role: 'assistant', content, delta: true })),
    { type: 'result', status: 'success', stats: { input_tokens: 100, output_tokens: 15, total_tokens: 120 } },
  ],
  copilot: [
    { type: 'tool.execution_start', data: { toolCallId: '1', toolName: 'bash', arguments: { command: 'make' } } },
    { type: 'tool.execution_complete', data: { toolCallId: '1', error: { code: 'denied' } } },
    { type: 'assistant.message', data: { content: 'Made it.' } },
    { type: 'result', sessionId: 's', exitCode: 0, usage: { premiumRequests: 1 } },
  ],
  opencode: [
    opencodeStep('1', 'tool-calls', 0.2),
    opencode('text', { part: { text: 'Made it.' } }),
    opencodeStep('2', 'stop', 0.3),
  ],
  pi: [
    piMessage({ stopReason: 'error', errorMessage: '429: {}', usage: { input: 0, output: 0, cost: { total: 0 } } }),
    piMessage({
      content: [{ text: 'Made it.' }],
      usage: { input: 20, cacheRead: 80, output: 20, cost: { total: 0.5 } },
    }),
    { type: 'agent_settled' },
  ],
};

export const LIMITS = {
  claude: [
    claude({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1798231140 } }),
    claudeResult({ is_error: true, api_error_status: 429, result: 'Words of a later release' }),
  ],
  codex: [{ type: 'turn.failed', error: { message: 'You’ve hit your usage limit. Try again at 8:39 PM.' } }],
  gemini: [
    {
      type: 'result',
      status: 'error',
      stats: {},
      error: { message: '[API Error: You have exhausted your daily quota.]' },
    },
  ],
  copilot: [
    { type: 'session.error', data: { errorType: 'rate_limit', message: 'Words of a later release' } },
    { type: 'result', exitCode: 1 },
  ],
  opencode: [opencode('error', { error: { name: 'APIError', data: { message: 'No', statusCode: 429 } } })],
  pi: [
    piMessage({ stopReason: 'error', errorMessage: '429: {"code":"insufficient_quota"}' }),
    { type: 'agent_settled' },
  ],
};
