// Each real host through `loopx run` to landed code, with an empty environment, a scratch home and a scripted model.
import { EventEmitter, once } from 'node:events';
import { cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { conversationsFolder, privateFolder } from '../../src/workspace/clone/folders.ts';
import { byTurn, night, result, shell, write } from './hosts/night.js';
import { inThreeHours, mcpCall } from './hosts/replies.js';
import { start } from './hosts/start.js';

/** `cost` is that of one answer, where the host reports it. `mcp`: it takes our server. */
const AGENTS = {
  claude: { cost: 0.003, tokens: true, mcp: true },
  codex: { tokens: true, mcp: true },
  gemini: { tokens: true, mcp: true },
  opencode: { cost: 0.0045, tokens: true },
  copilot: { mcp: true },
  pi: { cost: 0.0045, tokens: true },
  'claude over ACP': { acp: ['claude-agent-acp'], cost: 0.003, tokens: true, mcp: true },
  'codex over ACP': { acp: ['codex-acp'], tokens: true, mcp: true },
  'opencode over ACP': { acp: ['opencode', 'acp'], cost: 0.0045, mcp: true },
};

const flagsFor = (name) => (AGENTS[name].acp ? ['--acp', '--', ...AGENTS[name].acp] : ['--with', name]);
const eventually = (look) => expect.poll(look, { timeout: 150_000, interval: 500 });
const mcp = (name, args) => (request) => mcpCall(request, name, args);
const A = { id: 'a', title: 'Make a.txt' };
const B = { id: 'b', title: 'Make b.txt', depends_on: ['a'] };
const GOAL = { id: 'ship', objective: 'Make the files', acceptance: [{ text: 'The tests pass', check: 'test' }] };
const AUDIT = [result({ findings: [{ item: 1, met: true, saw: 'Both files are there.' }] }), { text: 'Audited.' }];
const MAKE = Object.fromEntries(['a', 'b'].map((id) => [id, [write(`${id}.txt`), { text: 'Made it.' }]]));
const ONE_TODO = { goal: GOAL, todos: [A] };

describe.for(Object.entries(AGENTS))('%s', ([name, { acp, cost, tokens, mcp: hasServer }]) => {
  test('takes a sentence to landed code, calls loopx through the relay, and is billed', async () => {
    const { repo, model, run, landed } = await night(name.split(' ')[0], { adapter: acp?.[0] });
    model.script = byTurn({
      replan: [result({ todos: [A, B] }), { text: 'Planned.' }],
      a: [write('a.txt'), shell('loopx todo note a "By command"'), { text: 'Made a, and only edited.' }],
      b: [
        shell('cp a.txt b.txt'),
        hasServer ? mcp('note', { todo: 'b', text: 'By tool' }) : shell('loopx todo note b "By tool"'),
        hasServer
          ? mcp('turn_finish', { summary: 'Made b', done: true })
          : shell('loopx turn finish --summary "Made b" --done'),
        { text: 'Finished.' },
      ],
      audit: AUDIT,
    });
    const { ended, printed } = run('Make the files', '--goal-id', 'ship', '--until-idle', ...flagsFor(name));
    const report = await ended;
    const log = `${printed()}\n${[...new Set(model.calls.flatMap(({ results }) => results))].join('\n')}`;
    expect(report, log).toMatchObject({ exit: 10, stopped: 'idle' });
    expect(landed(), log).toEqual(['.loopx', 'a.txt', 'b.txt', 'check.js', 'package.json']);
    const todo = async (id) => (await repo.ok('todo show', id)).todo;
    const noted = (text) => expect.arrayContaining([expect.objectContaining({ text })]);
    expect(await todo('a'), log).toMatchObject({
      status: 'done',
      summary: 'Made a, and only edited.',
      notes: noted('By command'),
    });
    expect(await todo('b'), log).toMatchObject({ status: 'done', summary: 'Made b', notes: noted('By tool') });

    const billed = (each) => each && expect.closeTo(each * model.calls.length, 6);
    expect(report.cost_usd).toEqual(billed(cost) ?? null);
    const { cost_usd, input_tokens, output_tokens } = (await repo.ok('status')).goals[0].usage;
    expect([cost_usd, input_tokens, output_tokens]).toEqual([cost, tokens && 1000, tokens && 100].map(billed));
    expect(repo.git('status --porcelain')).toBe('');
  });
});

test.for(['claude', 'claude over ACP'])('at its usage limit %s waits for the reset, and then goes on', async (name) => {
  const { acp } = AGENTS[name];
  const { repo, model, run, landed } = await night('claude', { adapter: acp?.[0] });
  let reset;
  const early = [];
  const work = byTurn(MAKE);
  model.script = (request) => {
    if (reset && Date.now() < reset) early.push(request);
    if (reset || request.results.length < 2) return work(request);
    // Claude Code sleeps through a limit of under a minute by itself.
    reset = (Math.ceil(Date.now() / 1000) + 65) * 1000;
    return { limitUntil: reset };
  };
  const { child, ended, printed } = run('--plan', ...repo.plan(ONE_TODO), ...flagsFor(name));
  await eventually(printed).toMatch(/usage limit/);
  await eventually(async () => (await repo.ok('status')).goals[0].waiting_on.map(({ what }) => what).join()).toMatch(
    /usage limit/,
  );
  await eventually(printed).toContain('a: landed');
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ exit: 130, stopped: 'interrupted' });
  expect(early).toEqual([]);
  expect(landed()).toContain('a.txt');
  expect((await repo.ok('gate list')).gates).toEqual([]);
});

test.for([
  ['claude', 'codex', '/v1/messages'],
  ['codex', 'gemini', '/v1/responses'],
  ['gemini', 'opencode', 'GenerateContent'],
  ['opencode', 'claude', '/v1/chat'],
])('while %s is at its limit, %s stands in', async ([first, second, firstPath]) => {
  const { repo, model, run, landed } = await night([first, second]);
  const work = byTurn(MAKE);
  model.script = (request) => (request.path.includes(firstPath) ? { limitUntil: inThreeHours() } : work(request));
  const { ended, printed } = run('--plan', ...repo.plan(ONE_TODO), '--until-idle', '--with', first, '--with', second);
  expect(await ended, printed()).toMatchObject({ exit: 10, stopped: 'idle' });
  expect(printed()).toMatch(/usage limit/);
  expect(landed(), printed()).toContain('a.txt');
  expect((await repo.ok('gate list')).gates).toEqual([]);
});

/**
 * Two OpenCodes that start at once race to create their database, and the turn of the loser has to be taken again. In
 * the sandbox they use a database in loopx's cache, and not the one in the home folder.
 */
async function createOpencodeDatabase({ dir }, env) {
  await once(start('opencode', ['session', 'list'], { cwd: dir, env }), 'exit');
  const made = join(env.HOME, '.local/share/opencode');
  const kept = join(conversationsFolder(privateFolder({ top: dir, commonDir: join(dir, '.git') }, env)), 'opencode');
  for (const name of readdirSync(made).filter((each) => each.startsWith('opencode.db')))
    cpSync(join(made, name), join(kept, name));
  return join(kept, 'opencode.db');
}

test.for(['claude', 'codex', 'gemini', 'opencode'])('two jobs of %s work side by side', async (name) => {
  const { repo, model, env, run, landed } = await night(name);
  const database = name === 'opencode' && (await createOpencodeDatabase(repo, env));
  const created = database && statSync(database).mtimeMs;
  const [arrived, both] = [new Set(), new EventEmitter()];
  const meet = (id) => async (request, turn) => {
    if (arrived.add(id).size < 2) await once(both, 'there');
    both.emit('there');
    return write(`${id}.txt`)(request, turn);
  };
  model.script = byTurn({ a: [meet('a'), { text: 'Made a.' }], b: [meet('b'), { text: 'Made b.' }] });
  const plan = repo.plan({ goal: GOAL, todos: [A, { ...B, depends_on: [] }] });
  const { ended, printed } = run('--plan', ...plan, '--until-idle', '--with', name, '-j', '2');
  expect(await ended, printed()).toMatchObject({ exit: 10, turns: 3 });
  expect(landed()).toEqual(expect.arrayContaining(['a.txt', 'b.txt']));
  if (database) expect(statSync(database).mtimeMs, 'the jobs used that database').toBeGreaterThan(created);
});

test("the budget goes to Claude Code's own cap, and a Gate asks once it is spent", async () => {
  const { repo, model, run } = await night('claude');
  model.script = byTurn({ a: [write('a.txt'), shell('git status')] });
  const { ended, printed } = run(
    '--plan',
    ...repo.plan(ONE_TODO),
    '--until-idle',
    '--with',
    'claude',
    '--budget',
    '0.02',
  );
  const report = await ended;
  expect(report, printed()).toMatchObject({ exit: 10, cost_usd: expect.closeTo(0.003 * model.calls.length, 6) });
  expect(report.cost_usd, 'one answer may pass the cap').toBeLessThanOrEqual(0.023);
  expect((await repo.ok('gate list')).gates).toMatchObject([{ question: expect.stringContaining('budget') }]);
});

test('from inside its own sandbox, where it cannot commit, Codex asks a question through the relay', async () => {
  const { repo, model, run } = await night('codex');
  const steps = [write('a.txt'), shell('git add a.txt'), shell('loopx gate open "Which name?" --blocks a')];
  model.script = byTurn({ a: [...steps, { text: 'I asked.' }] });
  const { ended, printed } = run(
    '--plan',
    ...repo.plan(ONE_TODO),
    '--until-idle',
    '--with',
    'codex',
    '--sandbox',
    'off',
  );
  expect(await ended, printed()).toMatchObject({ exit: 10, goals: [{ waiting_on: [{ kind: 'gate' }] }] });
  expect(model.calls.at(-1).results[2]).toMatch(/Read-only|not permitted/);
  expect((await repo.ok('gate list')).gates).toMatchObject([{ question: 'Which name?', opened_by: 'job-1' }]);
  expect(repo.world.remote.git('ls-tree --name-only loopx/work/ship/a'), 'its work is kept').toContain('a.txt');
});
