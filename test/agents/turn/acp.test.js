// The ACP driver against a stand-in agent.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runAgentTurn } from '../../../src/agents/turn/run.ts';
import { scratchTurn } from './turn.js';

const AGENT = fileURLToPath(new URL('acp-agent.cjs', import.meta.url));
const says = (text) => ({ update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } });
const usage = (more) => ({ update: { sessionUpdate: 'usage_update', used: 1, size: 9, ...more } });
const stops = (stopReason, more) => ({ result: { stopReason, ...more } });

async function follow(steps, more, name = 'stand-in') {
  const turn = scratchTurn({}, { prompt: JSON.stringify(steps), ...more });
  const result = await runAgentTurn({ acp: [process.execPath, AGENT, name] }, turn);
  const received = readFileSync(join(turn.cwd, 'received'), 'utf8').trim().split('\n').map(JSON.parse);
  return { turn, result, received };
}

test('a turn hands over our server, answers requests, and reports the last message and the usage', async () => {
  const call = { toolCallId: '1', title: 'Test', kind: 'execute', rawInput: { command: 'npm test' } };
  const steps = [
    says('I will test.'),
    { update: { sessionUpdate: 'tool_call', ...call } },
    { ask: { toolCallId: '1' } },
    { ask: { toolCallId: '2', kind: 'edit', locations: [{ path: '../a' }] } },
    ...[0.25, 0.5].map((amount) => usage({ cost: { amount, currency: 'USD' } })),
    ...['Made ', 'it.'].map(says),
    stops('end_turn', { usage: { inputTokens: 20, cachedReadTokens: 80, outputTokens: 20, totalTokens: 120 } }),
  ];
  const mcpServer = { command: 'loopx', args: ['mcp'], env: { A: 'b' } };
  const { turn, result, received } = await follow(steps, { checks: ['npm test'], mcpServer });
  expect(result).toMatchObject({ ok: true, summary: 'Made it.', denied: ['edit: ../a'] });
  expect(result.usage).toEqual({ cost_usd: 0.5, input_tokens: 100, output_tokens: 20 });
  expect(received.slice(1)).toMatchObject([
    { params: { cwd: turn.cwd, mcpServers: [{ name: 'loopx', args: ['mcp'], env: [{ name: 'A', value: 'b' }] }] } },
    { params: { modeId: 'default' } },
    { method: 'session/prompt' },
    { result: { outcome: { optionId: 'allow_once' } } },
    { result: { outcome: { optionId: 'reject_once' } } },
  ]);
  expect(readFileSync(turn.log, 'utf8')).toBe('I will test.\nTool: Test\nRefused: edit: ../a\nMade it.\n');
});

const resetsAt = Math.floor(Date.now() / 1000) + 3600;
const rejected = usage({ _meta: { '_claude/rateLimit': { status: 'rejected', resetsAt } } });
const fails = (code, message, data) => ({ error: { code, message, data } });
const atLimit = (message, retry_at) => ({ ok: false, limit: { message, retry_at } });

test.each([
  ['a refusal', [stops('refusal')], { ok: false, error: 'The model refused the request.', limit: undefined }],
  ['an error', [fails(-32000, 'Sign in first')], { ok: false, error: 'Sign in first', limit: undefined }],
  [
    'a crash',
    [{ say: 'Out of memory', exit: 3 }],
    { ok: false, how: expect.stringContaining('3'), error: 'Out of memory' },
  ],
  ['an exit with no answer', [{ exit: 0 }], { ok: false, how: expect.stringContaining('before it had answered') }],
  [
    'a limit message as its answer',
    [says('Usage limit '), says('reached.'), stops('end_turn')],
    { ok: true, limit: undefined, endsOnLimit: { message: 'Usage limit reached.' } },
  ],
  ['exit 75', [{ say: 'Later', exit: 75 }], atLimit('Later')],
  [
    "Claude's limit",
    [rejected, fails(-32603, 'Internal error: No')],
    atLimit('No', new Date(resetsAt * 1000).toISOString()),
  ],
  [
    "Codex's limit",
    [fails(-32603, 'Internal error', { message: 'Usage limit reached' })],
    atLimit('Usage limit reached'),
  ],
  ["Gemini's limit", [fails(429, 'No')], atLimit('No')],
  ['paid use past a limit', [rejected, says('Error: usage limit reached'), stops('end_turn')], { ok: true }],
  [
    'a cost in euros',
    [usage({ cost: { amount: 1, currency: 'EUR' } }), stops('end_turn')],
    { usage: { cost_usd: undefined } },
  ],
])('%s is reported', async (_what, steps, expected) => {
  expect((await follow(steps)).result).toMatchObject(expected);
});

test("Copilot's last message can be its error", async () => {
  const message = 'Error: 429 You exceeded your current quota.';
  expect((await follow([says(message), stops('end_turn')], {}, 'Copilot')).result).toMatchObject(atLimit(message));
});

test.each([
  ['answers', [stops('cancelled')]],
  ['does not answer', []],
])('an abort cancels the session of an agent that %s', async (_what, afterwards) => {
  const interrupt = new AbortController();
  const steps = [says('Working'), { waitForCancel: true }, ...afterwards];
  const { result, received } = await follow(steps, { signal: interrupt.signal, onProgress: () => interrupt.abort() });
  expect(result).toMatchObject({ ok: false, stopped: 'abort' });
  expect(received.at(-1).method).toBe('session/cancel');
});

test('a program that is missing, or that speaks no ACP, fails with the cause', async () => {
  expect(await runAgentTurn({ acp: ['absent'] }, scratchTurn())).toMatchObject({ ok: false, unstarted: true });
  const result = await runAgentTurn({ acp: 'echo Hello; echo Unknown flag >&2; exit 2' }, scratchTurn());
  expect(result).toMatchObject({
    ok: false,
    how: 'exited with 2 before it had answered over ACP',
    error: 'Unknown flag',
  });
});
