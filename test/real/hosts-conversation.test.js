// Each real host is asked for a named model, and goes on in an earlier conversation, against a scripted model on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { presetAgent } from '../../src/agents/choice.ts';
import { runAgentTurn } from '../../src/agents/turn/run.ts';
import { Launcher } from '../../src/exec/launcher.ts';
import { world } from '../support/world.js';
import { night } from './hosts/night.js';
import { shellCall } from './hosts/replies.js';
import { realHost } from './hosts/stage.js';

/** `cost` is that of one answer. `moves`: it continues in another folder too. */
const AGENTS = {
  claude: { model: 'claude-sonnet-4-5', cost: 0.0045, tokens: true, moves: true },
  codex: { model: 'large', tokens: true, moves: true },
  opencode: { model: 'mock/large', cost: 0.0045, tokens: true, moves: true },
  opencode2: { model: 'mock/large', cost: 0.0045, tokens: true },
  gemini: { model: 'gemini-2.5-flash', tokens: true },
  copilot: { model: 'large' },
  pi: { model: 'mock/large', cost: 0.0045, tokens: true },
  'claude over ACP': { acp: ['claude-agent-acp'], cost: 0.0045, tokens: true, moves: true },
  'codex over ACP': { acp: ['codex-acp'], tokens: true, moves: true },
  'opencode over ACP': { acp: ['opencode', 'acp'], cost: 0.0045, moves: true },
};

async function stageFor(name) {
  const { acp } = AGENTS[name];
  const { model, env, home } = await realHost(name.split(' ')[0], { adapter: acp?.[0] });
  if (acp) env.ANTHROPIC_MODEL = AGENTS.claude.model;
  model.tokens = { input: 1000, output: 100 };
  const made = world();
  const folders = ['one', 'two'].map((folder) => {
    made.home.git(`init -q ${folder}`);
    made.home.git(`-C ${folder} commit -q --allow-empty -m Start`);
    return join(made.root, folder);
  });
  const log = join(home, 'log');
  const fixed = {
    launcher: new Launcher({ env }),
    log,
    timeoutMs: 90_000,
    checks: ['touch made'],
    allow: [],
    writableFolders: [],
  };
  const take = async (spec, turn) => ({
    ...(await runAgentTurn(spec, { ...fixed, ...turn })),
    printed: readFileSync(log, 'utf8').slice(-2000),
  });
  return { model, folders, take, home, log };
}

test.for(Object.keys(AGENTS))('%s continues where it can, works in the new folder and is billed once', async (name) => {
  const { acp, cost, tokens, moves, model: named } = AGENTS[name];
  const { model, folders, take } = await stageFor(name);
  const spec = acp ? { acp } : presetAgent(`${name}:${named}`);
  const billed = (calls) => ({
    cost_usd: cost && expect.closeTo(cost * calls, 6),
    input_tokens: tokens && 1000 * calls,
    output_tokens: tokens && 100 * calls,
  });
  model.script = () => ({ text: 'Made the marmot.' });
  const first = await take(spec, { prompt: 'Make it.', cwd: folders[0] });
  expect(first, first.printed).toMatchObject({ ok: true, usage: billed(1) });

  const cwd = folders[moves ? 1 : 0];
  model.script = (request) => (request.results.length ? { text: 'Mended.' } : shellCall(request, 'touch made'));
  const second = await take(spec, { prompt: 'Mend it.', cwd, conversation: first.conversation });
  expect(second, second.printed).toMatchObject({ ok: true, summary: 'Mended.' });
  expect.soft(model.calls[1].prompt.includes('Made the marmot.'), second.printed).toBe(true);
  expect
    .soft(
      folders.filter((each) => existsSync(join(each, 'made'))),
      model.calls[2].results[0],
    )
    .toEqual([cwd]);
  if (!acp) expect.soft(model.calls.map((call) => call.model)).toEqual(Array(3).fill(named.replace('mock/', '')));
  // Over ACP, Codex counts only its last model call.
  if (name !== 'codex over ACP') expect.soft(second.usage).toEqual(billed(2));

  const gone = { ...first.conversation, id: first.conversation.id.replace(/.{4}$/, '0000') };
  model.script = () => ({ text: 'Began anew.' });
  const third = await take(spec, { prompt: 'Try again.', cwd, conversation: gone });
  expect(third, third.printed).toMatchObject({ ok: true, summary: 'Began anew.' });
  expect(third.usage).toEqual(billed(1));
  expect(model.calls.at(-1).prompt).not.toContain('marmot');
});

test.for(Object.keys(AGENTS).filter((name) => AGENTS[name].model))('%s refuses an unknown model', async (name) => {
  const { model, folders, take } = await stageFor(name);
  const spec = presetAgent(`${name}:${AGENTS[name].model.replace(/[^/]+$/, 'no-such-model')}`);
  const result = await take(spec, { prompt: 'Make it.', cwd: folders[0] });
  expect(result, `${result.error}\n${result.printed}`).toMatchObject({ ok: false, unknownModel: expect.any(String) });
  expect(model.calls).toEqual([]);
});

/** Todo `a` asks a question in its first turn, and is finished in its second. */
function askThenFinish(request) {
  const [, work] = [...request.prompt.matchAll(/in Goal ship: (?:work on )?(\w+)/g)].at(-1);
  const isAnswered = request.prompt.includes('Call it Alma');
  const isContinued = request.prompt.includes('I asked the marmot.');
  const hasActed = request.results.length > (isContinued ? 1 : 0);
  if (work === 'audit') return { text: 'Looked.' };
  if (work === 'a' && !isAnswered)
    return hasActed
      ? { text: 'I asked the marmot.\noutcome: partial' }
      : shellCall(request, 'loopx gate open "Which name?" --blocks a');
  return hasActed ? { text: 'outcome: done' } : shellCall(request, `basename "$PWD" > ${work}.txt`);
}

test.for(['claude', 'codex', 'opencode', 'claude over ACP'])(
  'in the sandbox, another job of %s continues the conversation, and the audit does not',
  async (name) => {
    const { acp, cost, model: named } = AGENTS[name];
    const { repo, model, env, run } = await night(name.split(' ')[0], { adapter: acp?.[0] });
    if (acp) env.ANTHROPIC_MODEL = AGENTS.claude.model;
    model.script = askThenFinish;
    model.headers = { 'anthropic-ratelimit-unified-status': 'allowed' };
    const todos = ['x', 'a'].map((id) => ({ id, title: `Make ${id}.txt` }));
    const plan = repo.plan({ goal: { id: 'ship', objective: 'Make the files' }, todos });
    const flags = ['--until-idle', ...(acp ? ['--acp', '--', ...acp] : ['--with', `${name}:${named}`])];
    const first = run('--plan', ...plan, '-j', '2', ...flags);
    expect(await first.ended, first.printed()).toMatchObject({ exit: 10 });
    expect(first.printed()).toContain('Agents and checks run in the sandbox');
    const [gate] = (await repo.ok('gate list')).gates;
    await repo.ok(`gate answer ${gate.id} approve --as-person --note`, ['Call it Alma']);

    const before = model.calls.length;
    const second = run(...flags);
    expect(await second.ended, second.printed()).toMatchObject({ exit: 10, turns: 2 });

    expect(model.calls[before].prompt).toMatch(/I asked the marmot.*now in \S+job-1.*no path in \S+job-2/s);
    expect(repo.world.remote.git('show loopx/goal/ship:a.txt')).toBe('job-1');
    expect(model.calls.at(-1).prompt).not.toContain('new turn on the same Todo');
    if (!acp) expect(new Set(model.calls.map((call) => call.model))).toEqual(new Set([named.replace('mock/', '')]));
    const { usage } = (await repo.ok('status')).goals[0];
    const spent = cost && expect.closeTo(cost * model.calls.length, 6);
    expect(usage.cost_usd).toEqual(spent);
    // Claude's adapter for ACP drops the first word on a subscription's limits, which here is the only one.
    expect(usage.subscription_usd).toEqual(name === 'claude' ? spent : undefined);
    expect(usage.output_tokens).toBe(100 * model.calls.length);
  },
);

const HOLD_DATABASE = `import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute('begin exclusive')
print('held', flush=True)
sys.stdin.read()`;

// Two hosts that start together collide only now and then, so a lock stands in for the other one.
test.for(['opencode', 'opencode over ACP'])('%s loses no turn while another creates its database', async (name) => {
  const { acp, model: named } = AGENTS[name];
  const { model, folders, take, home, log } = await stageFor(name);
  const folder = join(home, '.local/share/opencode');
  mkdirSync(folder, { recursive: true });
  const other = spawn('python3', ['-c', HOLD_DATABASE, join(folder, 'opencode.db')]);
  onTestFinished(() => void other.kill());
  await once(other.stdout, 'data');
  model.script = () => ({ text: 'Made it.' });

  const turn = take(acp ? { acp } : presetAgent(`${name}:${named}`), { prompt: 'Make it.', cwd: folders[0] });
  await expect.poll(() => readFileSync(log, 'utf8'), { timeout: 25_000 }).toMatch(/database is locked|Failed query/);
  other.stdin.end();
  expect(await turn).toMatchObject({ ok: true, summary: 'Made it.' });
  expect(model.calls).toHaveLength(1);
});
