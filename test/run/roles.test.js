// A model for each role, and turns that go back, with a stand-in for Claude Code.
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { fresh, homeFile, INTO, landed, openGates, planFile, run } from './support.js';

/** Each run costs $1, and a conversation is counted from its start. Only the model "large" can make the check pass. */
const CLAUDE = `#!${process.execPath}
const fs = require('node:fs');
const flag = (name) => (process.argv.includes(name) ? process.argv[process.argv.indexOf(name) + 1] : undefined);
const print = (event) => console.log(JSON.stringify({ session_id: 's' + runs, ...event }));
const [model, resumed, { LOOPX_TURN_KIND: kind, LOOPX_RESULT_FILE: file, HOME }] = [flag('--model'), flag('--resume'), process.env];
const runs = Number(resumed?.slice(1) ?? 0) + 1;
const RESULTS = {
  replan: { todos: [{ id: 'a', title: 'Make a' }] },
  todo: { outcome: 'done' },
  review: { verdict: 'approve' },
  audit: { findings: [{ item: 'request', met: true, saw: 'It works' }] },
};
if (process.argv[2] === '--version') console.log('9.0.0');
// With several jobs, the run stops one before its host has answered.
else if (model === 'opsu' && process.env.LOOPX_TODO_ID === 'b') {
  fs.writeFileSync(HOME + '/waiting', '');
  setTimeout(() => {}, 30_000);
} else if (model === 'opsu' && kind === 'todo') {
  while (!fs.existsSync(HOME + '/waiting')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  print({ type: 'result', is_error: true, result: 'The model opsu does not exist.' });
} else if (model === 'opsu') print({ type: 'result', is_error: true, result: 'The model opsu does not exist.' });
else {
  fs.appendFileSync(HOME + '/calls', [kind, model, resumed ? 'continued' : 'cold'].join(' ') + '\\n');
  if (kind === 'todo') fs.writeFileSync(process.env.LOOPX_TODO_ID + '.txt', model + runs);
  if (kind === 'todo' && model === 'large') fs.rmSync('broken', { force: true });
  else if (kind === 'todo') fs.writeFileSync('broken', '');
  fs.writeFileSync(file, JSON.stringify(RESULTS[kind]));
  print({ type: 'result', subtype: 'success', result: 'Did it.', total_cost_usd: runs });
}`;

function withClaude(config) {
  const made = fresh({ config });
  writeFileSync(join(made.world.root, 'claude'), CLAUDE, { mode: 0o755 });
  const calls = () => homeFile(made.world, 'calls').trim().split('\n');
  return { ...made, calls, repo: made.repo.with({ PATH: made.world.root + delimiter + made.repo.env.PATH }) };
}

test('each role has its model, a failed turn is continued and then escalated, and the report gives the cost of each', async () => {
  const roles = { plan: 'claude:wise', work: 'claude:small', escalate: 'claude:large', review: 'claude:small' };
  const { repo, code, calls } = withClaude({ agent: { ...roles, audit: 'claude:opsu' } });

  const { said, cost_usd } = await run(repo, { objective: 'Ship', review: true });

  expect(calls()).toEqual([
    'replan wise cold',
    'todo small cold',
    'todo small continued',
    'todo large cold',
    'review small cold',
    'audit small cold',
  ]);
  expect([landed(code), cost_usd]).toEqual([['a'], 6]);
  expect(said.match(/opsu does not exist/g)).toHaveLength(1);
  expect(said).toContain('you are asked at $50.00 of reported cost');
  const { usage_by_role, markdown } = await repo.ok('goal report');
  expect(usage_by_role.map(({ role, model, turns, cost_usd }) => [role, model, turns, cost_usd])).toEqual([
    ['plan', 'wise', 1, 1],
    ['work', 'small', 2, 2],
    ['escalate', 'large', 1, 1],
    ['review', 'small', 1, 1],
    ['audit', 'small', 1, 1],
  ]);
  expect(markdown).toContain('| work | claude:small | 2 | $2.00 | unknown |');
});

test("an unknown model ends the run in the host's words, counts against no Todo, and does not stay in the config", async () => {
  const { repo, code } = withClaude({});
  const plan = planFile(repo, ['a', 'b']);
  const printed = [];
  const on_event = (event) => printed.push(JSON.stringify(event));

  await expect(run(repo, { plan, with: ['claude:opsu'], jobs: 2 }, { on_event })).rejects.toMatchObject({
    code: 'unknown_model',
    message: 'The host refuses the model of claude:opsu. It said: The model opsu does not exist.',
  });
  expect(printed.join()).not.toContain('does not exist');
  const { todo } = await repo.ok('todo show a');
  expect([todo.strikes, todo.turns, await openGates(repo)]).toEqual([undefined, undefined, []]);
  expect(JSON.stringify(todo.notes)).not.toContain('model');

  const { said } = await run(repo, { with: ['claude:large'], budget_usd: 'none' });
  expect(landed(code).sort()).toEqual(['a', 'b']);
  expect(code.git('show', `${INTO}:.loopx/config.yaml`)).toContain('claude:large');
  expect(said).not.toContain('No budget is set');
});
