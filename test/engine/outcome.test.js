// An agent behind a preset or ACP that stops without an outcome. test/real/hosts-outcome.test.js has the real hosts.
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { fresh, homeFile, INTO, landed, planFile, run } from '../run/support.js';
import { project } from '../support/world.js';

/** What the model does with each prompt of a Todo. It never gives an outcome unasked. */
const MODEL = `const fs = require('node:fs');
function reply(prompt, isInConversation) {
  const isAsked = isInConversation && prompt.startsWith('You stopped');
  if (!process.env.LOOPX_TODO_ID) return 'Looked.';
  const log = process.env.HOME + '/prompts';
  fs.appendFileSync(log, isAsked ? 'asked\\n' : 'packet\\n');
  const turn = fs.readFileSync(log, 'utf8').match(/packet/g).length;
  if (isAsked) return ['outcome: stuck\\nI FAILED', 'Who knows?', 'outcome: done'][turn - 1];
  fs.writeFileSync(process.env.HOME + '/packet-' + turn, prompt);
  fs.writeFileSync('a.txt', String(turn));
  return 'Wrote ' + turn + '.';
}
const print = (value) => console.log(JSON.stringify(value));
`;

const CLAUDE = `#!${process.execPath}\n${MODEL}
if (process.argv[2] === '--version') console.log('9.0.0');
else {
  const result = reply(fs.readFileSync(0, 'utf8'), process.argv.join(' ').endsWith('--resume s-1'));
  print({ session_id: 's-1', type: 'result', subtype: 'success', result, total_cost_usd: 0.5 });
}`;

const ACP = `${MODEL}
let prompts = 0;
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'session/prompt') {
    const content = { type: 'text', text: reply(params.prompt[0].text, prompts++ > 0) };
    const update = { sessionUpdate: 'agent_message_chunk', content };
    print({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 's', update } });
  }
  print({ jsonrpc: '2.0', id, result: { protocolVersion: 1, sessionId: 's', stopReason: 'end_turn' } });
});`;

test.for(['preset', 'ACP'])('a silent %s agent is asked, and only "done" completes its work', async (way) => {
  const { world, repo, code } = fresh({ config: {} });
  writeFileSync(join(world.root, 'claude'), CLAUDE, { mode: 0o755 });
  writeFileSync(join(world.root, 'acp.cjs'), ACP);
  const agent = way === 'ACP' ? { acp: true, command: ['node', join(world.root, 'acp.cjs')] } : { with: ['claude'] };

  await run(repo.with({ PATH: world.root + delimiter + repo.env.PATH }), { plan: planFile(repo, ['a']), ...agent });

  expect(homeFile(world, 'prompts')).toBe('packet\nasked\n'.repeat(3));
  expect(homeFile(world, 'packet-2')).toMatch(/said that it is stuck.*I FAILED/s);
  expect(homeFile(world, 'packet-3')).toContain('Earlier work does not count as done yet');
  expect([landed(code), code.git('show', `${INTO}:a.txt`)]).toEqual([['a'], '3']);
  expect(code.git('log -1 --format=%b', INTO)).toMatch(/^Wrote 3\.\n\nLoopx-Goal/);
});

test('`turn finish --outcome stuck` is no error, runs no check and completes nothing', async () => {
  const { repo } = await project();
  const agent = await repo.lane('builder');
  await agent.ok('turn start');
  agent.write({ 'a.js': '' });

  expect((await agent.run('turn finish --summary Both --outcome stuck --done')).error.code).toBe('invalid_input');
  expect(await agent.ok('turn finish --summary Lost --outcome STUCK')).toMatchObject({
    outcome: 'no_progress',
    todo: { state: 'claimed', evidence: [] },
  });
});
