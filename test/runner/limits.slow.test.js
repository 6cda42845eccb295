// What must not end a night under `turn loop`. The hosts here are shell scripts that print what the real ones do.
import { chmodSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  agentOf,
  head,
  isRunning,
  LOOPX,
  loop,
  once,
  openGates,
  PAGER,
  pages,
  read,
  setUp,
  sh,
  subjects,
  writer,
} from './support.js';

const todos = (...ids) => ids.map((id) => ({ id, title: `Do ${id}`, checks: ['test'] }));
const WORK = 'echo "$LOOPX_TURN_ID" > "$LOOPX_TODO_ID.txt"';
const DONE = 'echo "outcome: done" > "$LOOPX_RESULT_FILE"';
const cost = (usd) => `echo '{ "cost_usd": ${usd} }' > "$LOOPX_USAGE_FILE"`;

/** Puts programs on the PATH. Each notes its folder and arguments in the home folder, and then runs its script. */
function withPrograms(clone, scripts) {
  const { home } = clone.world;
  for (const [name, script] of Object.entries(scripts)) {
    const text = `#!/bin/sh\n[ "$1" = --version ] && echo 99.0.0 && exit\necho "${name} $PWD $*" >> "$HOME/calls"\n${script}\n`;
    chmodSync(join(home.write({ [`bin/${name}`]: text }).dir, 'bin', name), 0o755);
  }
  return clone.with({ PATH: join(home.dir, 'bin') + delimiter + clone.env.PATH });
}

const claudeSays = (event) => `echo '${JSON.stringify({ type: 'result', session_id: 's', ...event })}'`;

describe('a usage limit', () => {
  test('is waited out with growing pauses, and is no failure', async () => {
    const { world, repo, lane } = await setUp();
    const agent = { run: `[ -e "$HOME/reset" ] || { echo "Claude AI usage limit reached"; exit 1; }; ${WORK}` };
    world.setTime('2030-01-01T00:00Z');
    const events = [];
    const each = () => world.env.LOOPX_NOW > '2030-01-01T00:10' && world.home.write({ reset: '' });
    const result = await loop(lane, { agent, each, backoff: '2m', on_event: (event) => events.push(event) });
    expect(result).toMatchObject({ stopped: 'closed', spent: 1 });
    const minutes = events.flatMap(({ turn }) => (turn?.todo ? turn.started_at.slice(14, 16) : []));
    expect(minutes).toEqual(['00', '02', '04', '08', '16']);
    expect(events.find(({ kind }) => kind === 'waiting').decision.reason).toContain('usage limit');
    expect(events.filter(({ turn }) => turn?.kind === 'replan')).toEqual([]);
    expect((await repo.ok('gate list')).gates).toEqual([]);
  });

  test('makes run-once exit 10 until the reset that the agent gave', async () => {
    const { world, lane } = await setUp();
    world.setTime('2030-01-01T00:00Z');
    const limited = sh(`echo '{ "retry_at": "2030-01-01T03:00:00Z" }' > "$LOOPX_USAGE_FILE"; exit 75`);
    expect(await lane.run('turn run-once', limited)).toMatchObject({ exit: 10, mode: 'quota_exhausted' });
    world.advance({ hours: 2 });
    expect(await lane.run('turn run-once', sh(WORK))).toMatchObject({ exit: 10 });
    world.advance({ hours: 1 });
    expect(await lane.run('turn run-once', sh(WORK))).toMatchObject({ exit: 0, outcome: 'done' });
  });

  test("is recognised in the error of a host's driver", async () => {
    const { lane } = await setUp();
    const agent = agentOf(() => ({ ok: false, summary: 'Error: You exceeded your current quota' }));
    expect(await once(lane, { agent })).toMatchObject({ should_run: false, mode: 'quota_exhausted' });
  });

  test('passes the turn to the next preset of the config', async () => {
    const { world, lane } = await setUp({ config: { agent: { with: ['claude', 'codex'] } } });
    const claude = claudeSays({ is_error: true, api_error_status: 429, result: 'Session limit reached' });
    expect(await withPrograms(lane, { claude, codex: `${WORK}; ${DONE}` }).ok('turn run-once')).toMatchObject({
      outcome: 'done',
    });
    expect(read(world.home, 'calls')).toMatch(/^claude .*\ncodex .*--sandbox workspace-write/);
  });
});

test('a preset runs at the top of its own tree, and may test and commit', async () => {
  const { world, repo } = await setUp({ remote: true, goal: { done_when: 'pushed' }, files: { 'src/x': '' } });
  await repo.ok('start-goal --host-surface claude-code --agent-id mine --new-peer --thread-id t');
  const result = claudeSays({ subtype: 'success', result: 'Added it', total_cost_usd: 0.25 });
  const claude = `${WORK}; git add -A; git commit -qm Work; ${DONE}; ${result}`;
  const inSubfolder = withPrograms(world.at('clone-1/src'), { claude });
  expect(await inSubfolder.ok('turn run-once --agent-id mine')).toMatchObject({
    todo: { state: 'done', summary: 'Added it' },
    usage: { cost_usd: 0.25 },
  });
  const call = read(world.home, 'calls');
  expect(call).toMatch(/^claude \S+job-1 /);
  expect(world.remote.git('ls-tree --name-only main')).toContain('a.txt');
  for (const allowed of ['git commit', 'test']) expect(call).toContain(`Bash(${allowed} *)`);
});

test('an agent that speaks ACP is taken from the config', async () => {
  const replies = { initialize: { protocolVersion: 1 }, 'session/new': { sessionId: 's' } };
  const script = `require('readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    if (method === 'session/prompt') require('fs').writeFileSync('a.txt', line);
    require('fs').writeFileSync(process.env.LOOPX_RESULT_FILE, 'outcome: done');
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: ${JSON.stringify(replies)}[method] ?? { stopReason: 'end_turn' } }));
  });`;
  const { lane } = await setUp({ config: { agent: { acp: 'node acp.js' } }, files: { 'acp.js': script } });
  expect(await lane.ok('turn run-once')).toMatchObject({ outcome: 'done' });
  expect(read(lane, 'a.txt')).toContain('First');
});

describe('the budget of the config', () => {
  test('counts failed turns, and once it is spent no turn starts and a Gate asks', async () => {
    const { repo, lane } = await setUp({ config: { budget_usd: 1 }, todos: todos('a', 'b') });
    expect(await lane.run('turn run-once', sh(`${cost(0.6)}; exit 1`))).toMatchObject({ usage: { cost_usd: 0.6 } });
    await lane.ok('turn run-once', sh(`${cost(0.6)}; ${WORK}`));
    expect(await lane.run('turn run-once', sh(WORK))).toMatchObject({ exit: 10, mode: 'user_gate' });
    expect(await openGates(repo)).toMatchObject([{ question: expect.stringContaining('$1.00 is spent ($1.20') }]);
  });

  test('is asked about before a preset runs that reports no cost', async () => {
    const { world, lane } = await setUp({ config: { budget_usd: 1, agent: { with: ['codex'] } } });
    expect(await withPrograms(lane, { codex: WORK }).run('turn run-once')).toMatchObject({ exit: 10 });
    expect([read(world.home, 'calls'), (await openGates(lane))[0].origin.kind]).toEqual(['', 'unmetered']);
  });
});

test('an agent that has ended its turn and sleeps is stopped, and what it used is recorded', async () => {
  const { repo, lane } = await setUp();
  const agent = sh(`${cost(0.5)}; ${WORK}; ${LOOPX} turn finish --done --summary Done; exec sleep 600`);
  expect(await lane.ok('turn run-once', agent)).toMatchObject({ outcome: 'done', usage: { cost_usd: 0.5 } });
  expect((await repo.ok('goal report')).usage).toEqual({ turns: 1, cost_usd: 0.5 });
});

test('after max_turns on one Todo a Gate asks, and the next Todo runs', async () => {
  const { repo, lane } = await setUp({ config: { max_turns: 2 }, todos: todos('a', 'b') });
  const edit = writer(lane);
  const agent = agentOf(async (turn, id) => {
    await edit(turn);
    if (id === 'a') await lane.ok('turn finish --summary "One more line"');
  });
  expect(await loop(lane, { agent, max_time: '1m' })).toMatchObject({ mode: 'user_gate' });
  expect(agent.calls.map(({ env }) => env.LOOPX_TODO_ID)).toEqual(['a', 'a', 'b']);
  expect(await openGates(repo)).toMatchObject([{ blocks: ['a'], origin: { kind: 'turns' } }]);
});

test('an agent that stalls is stopped, and what it left is validated', async () => {
  const { lane } = await setUp({ config: { stall: '1s' } });
  const { error } = await lane.run('turn run-once', sh('exec sleep 600'));
  expect(error).toMatchObject({ code: 'agent_failed', message: expect.stringContaining('no sign of work') });
  expect(await lane.ok('turn run-once', sh(`${WORK}; exec sleep 600`))).toMatchObject({ outcome: 'done' });
});

test.skipIf(process.platform !== 'linux')('a daemon, a git lock and a huge log do not outlast the turn', async () => {
  const { world, lane } = await setUp();
  const daemon = `(setsid sh -c 'echo $$ > "$HOME/pid"; exec sleep 600' >/dev/null 2>&1 &); until [ -s "$HOME/pid" ]; do sleep 0.05; done`;
  const noise = 'echo First; yes "$(printf %0999d 0)" | head -c 40000000; echo; echo Last';
  const { log } = await lane.ok(
    'turn run-once',
    sh(`${daemon}; ${noise}; ${WORK}; touch "$(git rev-parse --git-path index.lock)"`),
  );
  expect([isRunning(Number(read(world.home, 'pid'))), await lane.states()]).toEqual([false, { a: 'done' }]);
  expect(statSync(log).size).toBeLessThan(20_000_000);
  const text = read({ dir: '/' }, log);
  expect([text.slice(0, 6), text.slice(-5)]).toEqual(['First\n', 'Last\n']);
});

test('a plan, a question, unfinished work and findings can be left in the result file', async () => {
  const { repo, lane } = await setUp({ todos: [], goal: { acceptance: ['It reads well'] } });
  const leave = (result, more = 'true') =>
    lane.run('turn run-once', sh(`${more}; echo '${result}' > "$LOOPX_RESULT_FILE"`));
  expect(await leave('{ tods: [] }')).toMatchObject({ exit: 3, error: { code: 'invalid_result' } });
  expect(await leave('todos: [{ id: a, title: First, checks: [test] }]')).toMatchObject({ outcome: 'progress' });
  expect(await leave('wip: true', 'touch broken')).toMatchObject({ outcome: 'progress', todo: { state: 'claimed' } });
  expect(await leave('question: Which name?', 'rm broken')).toMatchObject({ todo: { state: 'blocked' } });
  await repo.ok(`gate answer ${(await openGates(repo))[0].id} approve --as-person`);
  expect(await leave('{ done: true, summary: Named it }')).toMatchObject({
    todo: { state: 'done', summary: 'Named it' },
  });
  expect(await leave('findings: [{ item: 1, met: true, saw: I read it aloud }]', cost(0.5))).toMatchObject({
    error: { code: 'acceptance_unconfirmed' },
  });
  expect(await openGates(repo)).toMatchObject([{ question: expect.stringContaining('I read it aloud') }]);
  expect((await repo.ok('status')).goals[0].cost_usd).toBe(0.5);
});

test('when every runner has gone with work ready, a person is told', async () => {
  const { world, repo, lane } = await setUp({ todos: todos('a', 'b'), config: { notify: { phone: PAGER } } });
  await once(lane, { agent: writer(lane) });
  const before = head(repo);
  world.advance({ hours: 72 });
  await repo.ok('monitor poll');
  expect(pages(world)).toMatchObject([{ kind: 'runner', commands: [expect.stringContaining('loopx turn loop')] }]);
  expect((await repo.ok('status')).goals[0].waiting_on).toMatchObject([{ delivery: { status: 'delivered' } }]);
  expect(subjects(repo, before)).toHaveLength(1);
});
