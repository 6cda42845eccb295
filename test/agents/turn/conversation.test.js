// Models and continued conversations, with stand-ins. test/real/hosts-conversation.test.js has the real hosts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { presetAgent } from '../../../src/agents/choice.ts';
import { runAgentTurn } from '../../../src/agents/turn/run.ts';
import { unknownModelIn } from '../../../src/agents/turn/unknown-model.ts';
import { scratchTurn } from './turn.js';

const RECORD = `const fs = require('node:fs');
const print = (value) => console.log(JSON.stringify(value));
const record = (value) => fs.appendFileSync('calls', JSON.stringify(value) + '\\n');`;

/** As Claude Code does, it counts a conversation from its start. It knows only the one called "kept". */
const CLAUDE = `${RECORD}
const args = process.argv.slice(2).join(' ');
record({ args, prompt: fs.readFileSync(0, 'utf8') });
if (args.endsWith('--resume gone')) process.exit(1);
print({ session_id: 'kept', type: 'result', subtype: 'success', result: 'Done.', total_cost_usd: /--resume/.test(args) ? 5 : 2 });`;

const acpAgent = (capabilities) => `${RECORD}
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  record(method);
  const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Said long ago.' } };
  if (method === 'session/load') print({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 'kept', update } });
  const result = { protocolVersion: 1, agentCapabilities: ${JSON.stringify(capabilities)}, sessionId: 'new', stopReason: 'end_turn' };
  print({ jsonrpc: '2.0', id, ...(params.sessionId === 'gone' ? { error: { code: -32002, message: 'Not found' } } : { result }) });
});`;

async function take(spec, programs, earlier, more) {
  const turn = scratchTurn(programs, more);
  const conversation = { id: 'kept', cwd: turn.cwd, usage: { cost_usd: 2 }, ...earlier };
  const result = await runAgentTurn(spec, { ...turn, conversation });
  return { turn, result, calls: readFileSync(join(turn.cwd, 'calls'), 'utf8').trim().split('\n').map(JSON.parse) };
}

test('a continued turn is told of its new folder, and is charged and capped for its own part only', async () => {
  const spec = presetAgent('Claude:Opus[1m]');
  const { turn, result, calls } = await take(spec, { claude: CLAUDE }, { cwd: '/old' }, { maxCostUsd: 4 });
  expect(calls).toEqual([
    {
      args: expect.stringMatching(/--max-budget-usd 4 .*--model Opus\[1m\] --resume kept$/),
      prompt: expect.stringContaining(`now in ${turn.cwd}. Use no path in /old`),
    },
  ]);
  expect(result).toMatchObject({ usage: { cost_usd: 3 }, conversation: { cwd: turn.cwd, usage: { cost_usd: 5 } } });
});

test('a conversation that is gone starts cold, and is no failure', async () => {
  const { result, calls } = await take({ preset: 'claude' }, { claude: CLAUDE }, { id: 'gone' });
  expect(calls[1]).toEqual({ args: expect.not.stringContaining('--resume'), prompt: 'Do it.' });
  expect(result).toMatchObject({ ok: true, usage: { cost_usd: 2 } });
});

test('a continued turn that meets a usage limit keeps the figures from which the host will count on', async () => {
  const atLimit = `${RECORD}\nrecord(1);
print({ session_id: 'kept', type: 'result', is_error: true, api_error_status: 429, result: 'Later.', total_cost_usd: 0 });`;
  const { result, calls } = await take({ preset: 'claude' }, { claude: atLimit });
  expect(calls).toHaveLength(1);
  expect(result).toMatchObject({ limit: {}, usage: { cost_usd: 0 }, conversation: { usage: { cost_usd: 2 } } });
});

test.for(['pi', 'opencode'])('%s starts cold where it would go back to the folder of another job', async (preset) => {
  const program = `${RECORD}\nrecord(process.argv.slice(2).join(' '));`;
  const { calls } = await take({ preset }, { [preset]: program }, { cwd: '/old' });
  expect(calls.at(-1)).toMatch(/json/);
  expect(calls.join()).not.toContain('--session');
});

const RESUMES = { sessionCapabilities: { resume: {} } };

test.for([
  ['resumes', RESUMES, {}, ['resume'], 'kept'],
  ['only loads', { loadSession: true }, {}, ['load'], 'kept'],
  ['can do neither', {}, {}, ['new'], 'new'],
  ['has lost the session', RESUMES, { id: 'gone' }, ['resume', 'new'], 'new'],
  ['may stay in the old folder', RESUMES, { cwd: '/old' }, ['new'], 'new'],
])('an ACP agent that %s', async ([, capabilities, earlier, methods, id]) => {
  const { result, calls } = await take({ acp: ['agent'] }, { agent: acpAgent(capabilities) }, earlier);
  expect(calls.slice(1)).toEqual([...methods, 'prompt'].map((name) => `session/${name}`));
  expect(result).toMatchObject({ ok: true, summary: undefined, conversation: { id } });
});

test.for(['claude:', 'claude:--help', 'claude:two words', 'dsh:large'])('%s is refused', (typed) => {
  expect(() => presetAgent(typed)).toThrow(`"${typed}"`);
});

test('a model keeps its colons', () => {
  expect(presetAgent('opencode:ollama/Qwen3:8b')).toEqual({ preset: 'opencode', model: 'ollama/Qwen3:8b' });
});

test.for([
  ["There's an issue with the selected model (opsu). It may not exist or you may not have access to it.", true],
  ['The model `gpt-9` does not exist or you do not have access to it.', true],
  ['Model not found: mock/x.', true],
  ['The model is overloaded. Try again later.', false],
  ['Not logged in', false],
])('%s', ([error, isUnknown]) => {
  expect(unknownModelIn({ ok: false, error })).toBe(isUnknown ? error : undefined);
  expect(unknownModelIn({ ok: false, error, hasUsedTools: true })).toBeUndefined();
});

/** Fails in its first `failures` starts with the words of OpenCode 1.19.5, when two of them create its database. */
const colliding = (failures, before = '') => `${RECORD}
record(process.argv.slice(2).join(' '));
if (fs.readFileSync('calls', 'utf8').trim().split('\\n').length <= ${failures}) {
  ${before}
  console.error('Error: Unexpected error\\n\\nFailed query: \\n        CREATE TABLE workspace (\\n        );\\nparams: ');
  process.exit(1);
}`;

test('a host that collides with another on its database is started again, in the same conversation', async () => {
  const { result, calls } = await take({ preset: 'opencode' }, { opencode: colliding(1) });
  expect(result.ok).toBe(true);
  expect(calls).toEqual(Array(2).fill(expect.stringContaining('--session kept')));
});

test('a host that has used a tool is not started again for an error of its database', async () => {
  const opencode = colliding(1, "print({ type: 'tool_use', sessionID: 'kept', part: { tool: 'bash' } });");
  const { result, calls } = await take({ preset: 'opencode' }, { opencode });
  expect([result.ok, calls.length]).toEqual([false, 1]);
});
