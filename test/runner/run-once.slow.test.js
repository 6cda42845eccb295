import { once as emitted } from 'node:events';
import { renameSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { runOnce } from '../../src/engine/loop/index.ts';
import { decisionText } from '../../src/render/decision.ts';
import { paintFor } from '../../src/render/paint.ts';
import {
  agentOf,
  head,
  hook,
  isRunning,
  loop,
  node,
  notesOf,
  once,
  read,
  script,
  setUp,
  sh,
  subjects,
  writer,
} from './support.js';

const WRITE = 'echo work > a.txt';
const untilAborted = ({ signal }) => emitted(signal, 'abort');

test('a turn whose setup fails says what that printed', async () => {
  const { repo, lane } = await setUp();
  const config = { ...JSON.parse(read(repo, '.loopx/config.yaml')), setup: 'echo no lock $((1 + 1)); exit 1' };
  repo.write({ '.loopx/config.yaml': JSON.stringify(config) });
  const { error } = await lane.run('turn run-once', sh(WRITE));
  expect(error).toMatchObject({ code: 'setup_failed', message: expect.stringContaining('It printed: no lock 2') });
});

describe('an agent that only exits', () => {
  test('gets the packet twice over, and its Todo completes in two commits', async () => {
    const { repo, lane } = await setUp();
    const before = head(repo);
    const script = `const { env } = process; fs.writeFileSync('seen.json', JSON.stringify({ env, stdin: fs.readFileSync(0, 'utf8'), file: fs.readFileSync(env.LOOPX_PACKET_FILE, 'utf8') })); fs.writeFileSync(env.LOOPX_SUMMARY_FILE, '\\ufeffKept the old names\\r\\n')`;
    const result = await lane.ok('turn run-once', node(script));
    expect(result).toMatchObject({ outcome: 'done', spent: 1, todo: { id: 'a', summary: 'Kept the old names' } });
    const { env, stdin, file } = JSON.parse(read(repo, 'seen.json'));
    expect(stdin).toContain('Todo "a":\nFirst');
    expect(file).toBe(stdin);
    expect(env).toMatchObject({ LOOPX_GOAL_ID: 'ship', LOOPX_TODO_ID: 'a', LOOPX_TURN_ID: result.turn.id });
    expect(subjects(repo, before)).toHaveLength(2);
  });

  test('is not believed when it prints that it is done', async () => {
    const { lane } = await setUp();
    const idle = await lane.ok('turn run-once', sh('echo All tests pass. DONE'));
    expect(idle).toMatchObject({ outcome: 'no_progress', spent: 0, todo: { state: 'claimed' } });
    const failed = await lane.run('turn run-once', sh('touch broken; echo DONE'));
    expect(failed).toMatchObject({ exit: 3, spent: 0, error: { code: 'validation_failed' } });
    expect(await lane.states()).toEqual({ a: 'claimed' });
    expect(lane.git('status --porcelain')).toBe('');
  });

  test('is believed once a check that failed passes, even where the cure was no change of its own', async () => {
    const { lane } = await setUp();
    expect(await lane.write({ broken: '' }).run('turn run-once', sh(WRITE))).toMatchObject({ exit: 3 });
    expect(await lane.write({ broken: null }).ok('turn run-once', sh('true'))).toMatchObject({ outcome: 'done' });
    expect(read(lane, 'a.txt')).toBe('work\n');
  });

  test('completes a Todo without checks as self-reported, but not under --strict', async () => {
    const { lane } = await setUp({ todos: [{ id: 'a', title: 'First' }] });
    const agent = writer(lane);
    expect(await once(lane, { agent, strict: true })).toMatchObject({ outcome: 'progress' });
    expect(await once(lane, { agent })).toMatchObject({ outcome: 'done', todo: { self_reported: true } });
  });

  test('fails its turn by a bad exit code, and a script that then writes the same again has finished', async () => {
    const { lane } = await setUp();
    const failed = await lane.run('turn run-once', sh(`${WRITE}; echo out of memory; exit 9`));
    expect(failed).toMatchObject({ exit: 3, spent: 0, error: { code: 'agent_failed', output: 'out of memory' } });
    expect((await notesOf(lane, 'a'))[0]).toContain('exited with 9');
    expect(await lane.ok('turn run-once', sh(WRITE))).toMatchObject({ outcome: 'done', spent: 1 });
  });

  test('has its failed test shown, and not the passing ones that the log ends with', async () => {
    const suite = `const test = require('node:test');\ntest('adds', () => { throw new Error('off by one') });\nfor (let i = 0; i < 20; i++) test('fine ' + i, () => {});\n`;
    const { lane } = await setUp({ config: { checks: { test: { run: 'node --test', retries: 0 } } } });
    const { error } = await lane.run('turn run-once', node(`fs.writeFileSync('a.test.js', ${JSON.stringify(suite)})`));
    expect(error.output).toMatch(/^Failed: a\.test\.js.*adds.*off by one$/);
  });

  test('hears in the next packet why its work was refused', async () => {
    const { lane } = await setUp({ todos: [{ id: 'a', title: 'First', write_scope: ['src/**'] }] });
    const agent = writer(lane);
    await expect(once(lane, { agent })).rejects.toMatchObject({ code: 'write_scope_violation' });
    await expect(once(lane, { agent })).rejects.toMatchObject({ code: 'write_scope_violation' });
    expect(agent.calls[1].packet).toContain('a.txt changed');
  });

  test('cannot pass by rewriting or breaking the config', async () => {
    const { lane } = await setUp();
    const rewrite = (text) => agentOf(() => void lane.write({ '.loopx/config.yaml': text }));
    const weak = rewrite('checks: { test: { run: "exit 0" } }');
    await expect(once(lane, { agent: weak })).rejects.toMatchObject({ code: 'check_changed' });
    await expect(once(lane, { agent: rewrite('checks: [') })).rejects.toMatchObject({ code: 'check_changed' });
  });
});

test('an agent may end the turn itself, and is then not judged again', async () => {
  const { repo, lane } = await setUp();
  const before = head(repo);
  const agent = agentOf(async () => {
    await lane.write({ 'a.txt': 'half' }).ok('turn finish --summary "Half done"');
    return { ok: false };
  });
  expect(await once(lane, { agent })).toMatchObject({ outcome: 'progress', spent: 1 });
  expect(subjects(repo, before)).toHaveLength(2);
});

test('a stop after the agent has ended its turn takes nothing back', async () => {
  const { lane } = await setUp({ todos: ['a', 'b'].map((id) => ({ id, title: id })) });
  const agent = agentOf(async () => ({ stop: !!(await lane.ok('turn finish --summary Done --done')) }));
  expect(await loop(lane, { agent })).toMatchObject({ stopped: 'interrupted', turns: 1, spent: 1 });
});

test('with nothing to run it exits 10, and starts no agent', async () => {
  const { repo, lane } = await setUp({ gates: [{ id: 'g', question: 'May we?', blocks: ['a'] }] });
  expect(await lane.run('turn run-once', sh(WRITE))).toMatchObject({ exit: 10, mode: 'user_gate' });
  expect(read(repo, 'a.txt')).toBe('');
});

test('at a usage limit it names the command that ends the wait', async () => {
  const { lane } = await setUp();
  const waiting = await once(lane, { agent: script('exit 75') });
  const [, command] = decisionText(waiting, paintFor({})).match(/To end it +loopx (.*)/);
  await lane.ok(command);
  expect(await once(lane, { agent: writer(lane) })).toMatchObject({ outcome: 'done' });
});

test('the config names the agent, and without one nothing is claimed', async () => {
  const { repo, lane } = await setUp();
  expect(await lane.run('turn run-once')).toMatchObject({ exit: 2, error: { code: 'no_agent_command' } });
  expect(await lane.run('turn run-once --timeout soon', sh('true'))).toMatchObject({ exit: 2 });
  expect(await lane.states()).toEqual({ a: 'ready' });
  const config = { ...JSON.parse(read(repo, '.loopx/config.yaml')), agent: { run: WRITE } };
  repo.commit({ '.loopx/config.yaml': JSON.stringify(config) });
  expect(await lane.ok('turn run-once --op-id first')).toMatchObject({ outcome: 'done', op_id: 'first' });
  expect(await lane.ok('turn run-once --op-id first')).toMatchObject({ outcome: 'done', changed: false });
});

describe('ending the agent', () => {
  const STUBBORN = `process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)`;
  const FAMILY = `const child = child_process.spawn(process.execPath, ['-e', ${JSON.stringify(STUBBORN)}], { detached: !!process.env.OWN_GROUP, stdio: 'ignore' }); fs.writeFileSync(process.env.HOME + '/pids', process.pid + ' ' + child.pid); setInterval(() => {}, 1000)`;
  const pids = ({ world }) => read(world.home, 'pids').split(' ').filter(Boolean).map(Number);
  const started = (repo) => vi.waitFor(() => expect(pids(repo)).toHaveLength(2), 30_000);
  const ended = (repo) => vi.waitFor(() => expect(pids(repo).filter(isRunning)).toEqual([]), 30_000);

  test('a timeout leaves a note', async () => {
    const { lane } = await setUp();
    const { error } = await lane.run('turn run-once --timeout 1s', node(STUBBORN));
    expect(error.message).toContain('timed out after 1s');
    expect((await notesOf(lane, 'a'))[0]).toContain('timed out');
  });

  test.skipIf(process.platform === 'win32')('Ctrl-C ends the whole tree, and counts against nothing', async () => {
    const { repo, lane } = await setUp();
    const runner = lane.with({ OWN_GROUP: '1' }).spawn(['turn', 'loop', ...node(FAMILY)]);
    await started(repo);
    runner.kill('SIGINT');
    expect((await runner.done).exit).toBe(130);
    await ended(repo);
    const { todo } = await lane.ok('todo show a');
    expect(todo).toMatchObject({ state: 'ready', notes: [{ text: expect.stringContaining('cut short') }] });
    expect(todo.strikes).toBeUndefined();
  });

  test('a killed runner takes its agent along, shows in status, and leaves no lock in the way', async () => {
    const { world, repo, lane } = await setUp();
    const runner = lane.spawn(['turn', 'loop', ...node(FAMILY)]);
    await started(repo);
    const second = await lane.run('turn loop', sh('true'));
    expect(second).toMatchObject({ exit: 3, error: { code: 'runner_active', runner: { pid: runner.pid } } });
    runner.kill('SIGKILL');
    await runner.done;
    await ended(repo);
    world.advance({ minutes: 46 });
    expect((await repo.text('status')).out).toContain('the runner of "builder" went silent on "a"');
    expect(await once(lane, { agent: writer(lane) })).toMatchObject({ outcome: 'done' });
  });

  test("a person's Gate on the work stops the agent", async () => {
    const { repo, lane } = await setUp();
    const agent = agentOf((turn) => Promise.all([untilAborted(turn), repo.ok('gate open "Wait?" --blocks a')]));
    await expect(once(lane, { agent, poll: '1s' })).rejects.toMatchObject({ code: 'turn_stopped' });
    expect(await lane.states()).toEqual({ a: 'blocked' });
  });

  test('after a takeover only a note is written', async () => {
    const { repo, lane } = await setUp();
    const other = await repo.lane('other');
    const agent = agentOf(async () => {
      await other.write({ 'a.txt': 'late' }).ok('todo takeover a --force --reason "Mine now"');
      return { summary: 'The parser is the cause' };
    });
    await expect(once(lane, { agent })).rejects.toMatchObject({
      code: expect.stringMatching(/stale_epoch|turn_stopped/),
    });
    expect((await notesOf(lane, 'a')).at(-1)).toContain('The parser is the cause');
    expect((await lane.ok('quota show')).quota.spent).toBe(0);
  });
});

test('the lease is renewed while the agent runs', async () => {
  const { world, repo, lane } = await setUp();
  world.setTime(Date.now());
  const agent = agentOf(async () => {
    world.advance({ minutes: 40 });
    await vi.waitFor(() => expect(subjects(repo).at(-1)).toMatch(/^Renew the lease/), 30_000);
    world.advance({ minutes: 10 });
    expect(await repo.states()).toEqual({ a: 'claimed' });
    lane.write({ 'a.txt': 'work' });
  });
  const session = await lane.session({ clock: () => world.env.LOOPX_NOW });
  expect(await runOnce(session, { agent, poll: '1s' })).toMatchObject({ outcome: 'done' });
});

describe('a result that could not be pushed', () => {
  test('is written back later by the command that the error names, without the agent', async () => {
    const { world, lane } = await setUp({ remote: true });
    hook(world.remote.dir, 'pre-receive', '[ ! -e "$HOME/down" ]');
    const agent = sh(`${WRITE}; touch "$HOME/down"; echo called >> "$HOME/calls"`);
    const { exit, error } = await lane.run('turn run-once', agent);
    expect([exit, error.kept, error.next[0]]).toEqual([4, true, expect.stringContaining(' -- sh -c ')]);
    expect(await lane.run('turn run-once', agent)).toMatchObject({ exit: 4 });
    world.home.write({ down: null });
    world.advance({ hours: 3 });
    expect(await lane.ok('turn run-once', agent)).toMatchObject({ outcome: 'done', spent: 1 });
    expect([read(world.home, 'calls'), read(lane, 'a.txt')]).toEqual(['called\n', 'work\n']);
  });

  test('is kept when it is a failure too', async () => {
    const { world, lane } = await setUp({ remote: true });
    const agent = agentOf(() => ({ ok: !!hook(world.remote.dir, 'pre-receive', 'exit 1'), summary: 'Out of credit' }));
    await expect(once(lane, { agent })).rejects.toMatchObject({ exit: 4 });
    hook(world.remote.dir, 'pre-receive', 'exit 0');
    await expect(once(lane, { agent })).rejects.toMatchObject({ code: 'agent_failed' });
    expect([agent.calls.length, await notesOf(lane, 'a')]).toEqual([1, [expect.stringContaining('Out of credit')]]);
  });

  test('holds no loop up once the remote is back', async () => {
    const { world, lane } = await setUp({ remote: true });
    const away = `${world.remote.dir}.away`;
    const agent = agentOf(() => {
      lane.write({ 'a.txt': 'work' });
      renameSync(world.remote.dir, away);
    });
    let pauses = 0;
    const result = await loop(lane, { agent, each: () => ++pauses === 3 && renameSync(away, world.remote.dir) });
    expect(result).toMatchObject({ stopped: 'closed', spent: 1 });
    expect(agent.calls).toHaveLength(1);
  });
});
