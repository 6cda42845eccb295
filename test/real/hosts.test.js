// The real agent hosts, each with an empty environment, a scratch home and a scripted model on loopback.
import { on, once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { project } from '../support/world.js';
import { codexSession, SESSIONS } from './hosts/sessions.js';
import { stage } from './hosts/stage.js';
import { start } from './hosts/start.js';

const files = { '.loopx/config.yaml': 'checks:\n  made: { run: test -f a.txt }\n' };
const goal = { id: 'ship', objective: 'Ship', acceptance: [{ text: 'It is made', check: 'made' }] };
const todo = (id, more) => ({ id, title: `Make ${id}.txt`, checks: ['made'], ...more });
const gate = { id: 'g', question: 'Go on?', blocks: ['b'] };
const SKILL_TEXT = 'Stop when told';
const eventually = (look) => expect.poll(look, { timeout: 60_000, interval: 500 });

async function hosted(id, plan = { goal, todos: [todo('a')] }, extras = '') {
  const { repo } = await project({ plan, files });
  const host = await stage(repo, id);
  const installed = await host.run(['loopx', 'host', 'install', id, ...(extras.match(/\S+/g) ?? [])]);
  expect(installed).toMatchObject({ exit: 0 });
  repo.commit({});
  return { repo, ...host };
}

const make = (agent, name) => agent.shell(`touch ${name}`);

test.for([
  ['claude-code', '/loopx', {}],
  ['codex-cli-tui', '$loopx', { host_surface: 'codex-cli-tui' }],
])('%s finds the skill and the MCP server, and completes a turn', async ([id, entry, surface]) => {
  const { repo, agent, headless } = await hosted(id);
  const ended = headless(entry);
  expect((await agent.asked()).prompt).toContain(SKILL_TEXT);
  expect(await agent.mcp('join', { agent_id: 'builder', ...surface })).toContain('You are agent "builder"');
  expect(await agent.mcp('turn_start')).toContain('work on a');
  expect(await agent.mcp('turn_finish', { summary: 'A lie', done: true })).toContain('made failed');
  await agent.mcp('turn_start');
  await make(agent, 'a.txt');
  expect(await agent.shell('loopx agent vision --json'), 'its shell has the same thread').toContain('"builder"');
  expect(await agent.mcp('turn_finish', { summary: 'Made it', done: true })).toContain('Outcome: done');
  expect(await agent.mcp('ask', { question: 'Publish?' }), 'nobody is there').toContain('reached nobody');
  await agent.say('Done.');
  expect(await ended).toMatchObject({ exit: 0 });
  expect((await repo.ok('agent list')).agents).toMatchObject([{ id: 'builder', host_surface: id }]);
});

test.for(['gemini-cli', 'copilot-cli'])(
  '%s finds the skill and the MCP server, and is known by its mark',
  async (id) => {
    const { repo, agent, headless } = await hosted(id, { goal, todos: [todo('a'), todo('b')], gates: [gate] });
    const ended = headless('/loopx');
    if (id === 'copilot-cli') await agent.call(/^skill$/, () => ({ skill: 'loopx' }));
    expect((await agent.asked()).prompt).toContain(SKILL_TEXT);
    expect(await agent.mcp('join', { agent_id: 'builder' })).toContain('You are agent "builder"');
    expect(await agent.mcp('turn_start')).toContain('work on a');
    await agent.write(join(repo.dir, 'a.txt'), 'made');
    expect(await agent.mcp('turn_finish', { summary: 'Made it', done: true })).toContain('Outcome: done');
    const refusal = await agent.shell('loopx gate answer g approve --as-person');
    expect(refusal, 'its shell has the mark too').toContain(id);
    await agent.say('Done.');
    expect(await ended).toMatchObject({ exit: 0 });
    expect((await repo.ok('agent list')).agents[0]).toMatchObject({ id: 'builder', host_surface: id });
  },
);

test("in Codex's sandbox the command line points to MCP, and a check cannot get out", async () => {
  const { repo, agent, headless } = await hosted('codex-cli-tui', { goal: { id: 'ship', objective: 'Ship' } });
  repo.commit({ '.loopx/config.yaml': 'checks:\n  write: { run: touch inside .git/outside }\n' });
  await repo.ok('todo add A --id a --check write');
  const ended = headless('$loopx');
  expect(await agent.shell('loopx start-goal --host-surface codex-cli-tui --agent-id b')).toContain('MCP server');
  await agent.mcp('join', { agent_id: 'b', host_surface: 'codex-cli-tui' });
  expect(await agent.shell('loopx turn start')).toContain('MCP server');
  await agent.mcp('turn_start');
  expect(await agent.mcp('turn_finish', { summary: 'Done', done: true })).toMatch(/Read-only|not permitted/);
  await agent.say('It failed.');
  await ended;
  expect(['inside', '.git/outside'].map((name) => existsSync(join(repo.dir, name)))).toEqual([true, false]);
});

test.for([
  'claude-code',
  'codex-cli-tui',
  'gemini-cli',
  'copilot-cli',
  'opencode',
  'opencode2',
  'pi',
  'deepseek-harness',
])('turn loop knows the headless command of %s, and judges its work', async (id) => {
  const { repo, agent, run } = await hosted(id, { goal, todos: [todo('a'), todo('b')] });
  await repo.ok(`start-goal --host-surface ${id} --agent-id builder`);
  const write = (path, text) =>
    id === 'deepseek-harness' ? agent.shell(`echo '${text}' > ${path}`) : agent.write(path, text);
  async function create(name) {
    const [tree] = /[\w./-]+\/git-loopx\/runs\/[\w./-]+/.exec(await agent.shell('pwd'));
    await write(join(tree, name), 'made');
    expect([tree, repo.dir].map((folder) => existsSync(join(folder, name)))).toEqual([true, false]);
  }
  const ended = run(['loopx', 'turn', 'loop', '--host-surface', id, '--agent-id', 'builder']);
  onTestFailed(async () => console.log((await ended).out));
  expect((await agent.asked()).prompt).toContain('work on a');
  await create('a.txt');
  await agent.say('Made it, and left the rest to the runner.');
  expect((await agent.asked()).prompt).toMatch(/left the rest to the runner[\s\S]*You stopped without/);
  await agent.say('outcome: done');
  expect((await agent.asked()).prompt).toContain('work on b');
  await create('b.txt');
  if (id.startsWith('codex')) await agent.mcp('turn_finish', { summary: 'Made it', done: true });
  else await agent.shell('loopx turn finish --summary "Made it" --done');
  await agent.say('Ended the turn myself.');
  const { prompt } = await agent.asked();
  expect(prompt).toMatch(/audit/);
  const [resultFile] = /\/\S+result\.yaml/.exec(prompt);
  await write(resultFile, JSON.stringify({ findings: [{ item: 1, met: true, saw: 'The file is there.' }] }));
  await agent.say('Audited.');
  expect(await ended).toMatchObject({ exit: 0 });
  expect((await repo.ok('todo show b')).todo).toMatchObject({ status: 'done', summary: 'Made it' });
  expect((await repo.ok('goal show')).goal.status).toBe('closed');
  expect(repo.git('status --porcelain'), 'the work is delivered to the checkout').toBe('?? a.txt\n?? b.txt');
});

test.for(Object.keys(SESSIONS))('in a session of %s the loop waits for free, wakes, and stays stopped', async (id) => {
  const plan = { goal, todos: [todo('a'), todo('b'), todo('c', { depends_on: ['b'] })], gates: [gate] };
  const { repo, agent, model, options, run } = await hosted(id, plan, '--loop');
  const session = await SESSIONS[id](options);
  await session.enter();
  expect((await agent.asked()).prompt).toContain(SKILL_TEXT);
  expect(await agent.shell('loopx start-goal --agent-id builder')).toContain(`from ${id}`);
  expect(await agent.shell('loopx turn start'), 'the thread is bound').toContain('work on a');
  expect(await agent.shell('touch a.txt && loopx turn finish --summary Made --done')).toContain('Done on a');
  await agent.say('Waiting for g.');
  const worker = () => run(['loopx', 'turn', 'loop', '--host-surface', id, '--agent-id', 'builder']);
  if (id === 'opencode2') worker();

  const calls = model.calls.length;
  await sleep(5000);
  expect(model.calls).toHaveLength(calls);
  expect(await worker(), 'one loop for each agent').toMatchObject({ exit: 3 });

  await repo.ok('gate answer g approve --as-person');
  expect((await agent.asked()).prompt, 'in the same conversation').toMatch(/Waiting for g[\s\S]*work on b/);
  await make(agent, 'b.txt');
  await agent.say('Made it.');
  expect((await agent.asked()).prompt).toContain('work on c');

  await session.interrupt();
  await eventually(async () => (await repo.ok('agent list')).agents[0].activity).toBe('idle');
  await agent.say('Too late.');
  await session.type('Just a question.');
  expect((await agent.asked()).prompt).toContain('Just a question.');
  await agent.say('An answer.');
  const stopped = model.calls.length;
  await sleep(5000);
  expect(model.calls).toHaveLength(stopped);
  expect(await repo.states()).toMatchObject({ a: 'done', b: 'done', c: expect.not.stringMatching('done') });
});

test.for(['pi', 'opencode'])('%s sees the open packet again after a compaction', async (id) => {
  const { agent, options } = await hosted(id, undefined, '--hooks');
  const session = await SESSIONS[id](options);
  await session.enter();
  await agent.shell('loopx start-goal --agent-id builder && loopx turn start >/dev/null');
  await agent.say('Started.');
  await sleep(1000);
  await session.compact();
  await sleep(5000);
  await session.type('Go on.');
  expect((await agent.asked()).prompt).toContain('work on a');
});

test('Claude Code sees the open packet again after a compaction, and /loop reads our file', async () => {
  const { agent, model, headless } = await hosted('claude-code', undefined, '--hooks --loop');
  const first = headless('/loopx');
  await agent.mcp('join', { agent_id: 'builder' });
  await agent.shell('loopx turn start >/dev/null');
  await agent.say('Started.');
  await first;
  model.script = () => ({ text: '<summary>A turn was started.</summary>' });
  await headless('/compact', '--continue');
  await headless('/loop', '--continue');
  expect(model.calls.at(-1).prompt).toMatch(/compact hook success: Turn .* work on a/);
  expect(model.calls.at(-1).prompt).toContain('When loopx says to stop');
});

test('Claude Code goes on with the open turn after /clear', async () => {
  const { repo, agent, options } = await hosted('claude-code', undefined, '--hooks');
  const formats = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const claude = start('claude', ['--print', ...formats, '--allowedTools', 'Bash,mcp__loopx'], options);
  const lines = on(createInterface({ input: claude.stdout }), 'line');
  const type = (content) =>
    claude.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
  const replied = async () => {
    while (JSON.parse((await lines.next()).value[0]).type !== 'result');
  };
  type('/loopx');
  await agent.mcp('join', { agent_id: 'builder' });
  await agent.mcp('turn_start');
  await agent.say('Started.');
  await replied();
  type('/clear');
  await replied();
  type('Go on.');
  const { prompt } = await agent.asked();
  expect(prompt).not.toContain('Started.');
  expect(prompt).toContain('work on a');
  await agent.shell('touch a.txt && loopx todo note a "After the clear"');
  expect(await agent.mcp('turn_finish', { summary: 'Made it', done: true })).toContain('done');
  expect((await repo.ok('todo show a')).todo.notes).toMatchObject([{ by: 'builder', text: 'After the clear' }]);
});

test('a Gate that Codex opens reaches a webhook, which its sandbox cannot', async () => {
  const posts = [];
  const webhook = createServer(async (request, response) => response.end(String(posts.push(await json(request)))));
  await once(webhook.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => webhook.close());
  const { repo, agent, options, headless } = await hosted('codex-cli-tui');
  options.env.CHAT_WEBHOOK_URL = `http://127.0.0.1:${webhook.address().port}/`;
  repo.commit({
    '.loopx/config.yaml': `${files['.loopx/config.yaml']}notify:\n  chat: { run: node .loopx/chat.mjs }\n`,
    '.loopx/chat.mjs': readFileSync(new URL('../../examples/notifiers/chat.mjs', import.meta.url), 'utf8'),
  });
  const ended = headless('$loopx');
  await agent.mcp('join', { agent_id: 'builder', host_surface: 'codex-cli-tui' });
  expect(await agent.shell(`echo '{"text":"x"}' | node .loopx/chat.mjs`)).toContain('could not be reached');
  expect(await agent.mcp('ask', { question: 'Publish?' })).toContain('chat delivered');
  await agent.say('Asked.');
  await ended;
  expect(posts).toEqual([{ text: expect.stringContaining('Publish?') }]);
});

test('Codex sees the open packet again after a compaction', async () => {
  const { repo, agent, options } = await hosted('codex-cli-tui', undefined, '--hooks');
  const session = await codexSession(options);
  await session.type('$loopx');
  await agent.mcp('join', { agent_id: 'builder', host_surface: 'codex-cli-tui' });
  await repo.ok('turn start --agent-id builder');
  await agent.say('Started.');
  await session.idle();
  await session.compact();
  await session.idle();
  await session.type('Go on.');
  expect((await agent.asked()).prompt).toContain('work on a');
});

test("Codex's native goal blocks on a wait, and its own dialog answers the Gate", async () => {
  const { repo, agent, model, options } = await hosted('codex-cli-tui', {
    goal,
    todos: [todo('b')],
    gates: [gate],
  });
  const answers = [{ action: 'cancel' }, { action: 'accept', content: { choice: 'approve' } }];
  const session = await codexSession(options, () => answers.shift());
  const { text } = await repo.ok('host bootstrap codex-cli-tui');
  await session.goal({ objective: text.replace('/goal ', '') });
  expect((await agent.asked()).prompt).toContain('Take turns until loopx gives no packet');
  await agent.mcp('join', { agent_id: 'builder', host_surface: 'codex-cli-tui' });
  expect(await agent.mcp('turn_start')).toContain('No turn. Wait');
  await agent.call(/update_goal$/, () => ({ status: 'blocked' }));
  await agent.say('Waiting for g. Type /goal resume afterwards.');
  const calls = model.calls.length;
  await sleep(5000);
  expect(model.calls).toHaveLength(calls);
  await repo.ok('gate answer g approve --as-person');
  await session.goal({ status: 'active' });
  expect(await agent.mcp('turn_start')).toContain('work on b');
  expect(await agent.mcp('ask', { question: 'Publish?', blocks: ['b'] })).toContain('A person answered');
});

test('one Goal starts in Claude Code, loses that clone, and finishes in Codex', async () => {
  const plan = { goal: { ...goal, done_when: 'pushed' }, todos: [todo('a'), todo('b', { depends_on: ['a'] })] };
  const { repo, world } = await project({ plan, files, remote: true });
  const claude = await stage(repo, 'claude-code');
  await claude.run(['loopx', 'init', '--host', 'claude-code', '--host', 'codex-cli-tui']);
  repo.push({});
  const first = claude.headless('/loopx', '--allowedTools', 'Bash');
  await claude.agent.mcp('join', { agent_id: 'builder' });
  await claude.agent.mcp('turn_start');
  await claude.agent.shell('touch a.txt && git add a.txt && git commit -qm "Make a" && git push -q');
  expect(await claude.agent.mcp('turn_finish', { summary: 'Made a', done: true })).toContain('Outcome: done');
  expect(await claude.agent.mcp('turn_start')).toContain('work on b');
  await claude.agent.mcp('note', { todo: 'b', text: 'Only confirm that a.txt is there' });
  await claude.agent.say('Out of time.');
  await first;
  rmSync(repo.dir, { recursive: true });

  const clone = world.clone();
  const codex = await stage(clone, 'codex-cli-tui');
  const second = codex.headless('$loopx');
  expect(await codex.agent.mcp('join', { host_surface: 'codex-cli-tui' })).toContain('--agent-id builder');
  await codex.agent.mcp('join', { host_surface: 'codex-cli-tui', agent_id: 'builder' });
  expect(await codex.agent.mcp('turn_start')).toContain('Only confirm that a.txt is there');
  expect(await codex.agent.mcp('turn_finish', { summary: 'It is', done: true })).toContain('Outcome: done');
  await codex.agent.mcp('turn_start');
  expect(await codex.agent.mcp('close')).toContain('is closed');
  await codex.agent.say('Closed.');
  await second;
  expect((await world.clone().ok('status')).goals).toMatchObject([{ status: 'closed', outcome: 'achieved' }]);
});
