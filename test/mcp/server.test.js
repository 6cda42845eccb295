import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, test } from 'vitest';
import { BIN, CONFIG, project, world } from '../support/world.js';
import { connect } from './client.js';

const BUILDER = { agent_id: 'builder' };
const GATED = {
  goal: { id: 'ship', objective: 'Ship' },
  todos: [{ id: 'c', title: 'Name the field' }],
  gates: [{ id: 'g', question: 'Which name?', options: ['code', 'kind'], blocks: ['c'] }],
};

async function joined(options, setUp) {
  const { repo } = await project(setUp);
  const call = await connect(repo, options);
  expect(await call('join', BUILDER)).toContain('You are agent "builder" of Goal "ship"');
  return { repo, call };
}

test('over stdio, a Goal runs from an empty repository to its audit', async () => {
  const repo = world().repo();
  repo.commit({ '.loopx/config.yaml': CONFIG });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [BIN, 'mcp'],
    cwd: repo.dir,
    env: repo.env,
  });
  const call = await connect(repo, { transport, person: () => ({ action: 'accept', content: { choice: 'approve' } }) });
  await call('join', {
    ...BUILDER,
    goal_id: 'ship',
    objective: 'Ship',
    acceptance: [{ text: 'Passes', check: 'test' }],
  });
  expect(await call('turn_start')).toContain('replan');
  expect(await call('plan', { todos: [{ id: 'a', title: 'Write it', checks: ['test'] }] })).toContain('Added 1');
  await call('turn_finish', { summary: 'Planned' });
  await call('turn_start');
  await call('note', { todo: 'a', text: 'A map would be slower' });
  repo.write({ broken: '' });
  expect(await call('turn_finish', { summary: 'Done', done: true })).toMatch(/^ERROR .*test failed/);
  expect(await call('turn_start')).toContain('A map would be slower');
  repo.write({ broken: null, 'a.js': '' });
  expect(await call('turn_finish', { summary: 'Done', done: true })).toContain('Outcome: done on a');
  expect(await call('turn_start')).toContain('final audit');
  // The agent wrote this acceptance itself, so a person must confirm it.
  expect(await call('close')).not.toContain('is closed');
  expect(await call('turn_start')).toMatch(/A person answered[\s\S]*final audit/);
  expect(await call('close')).toBe('Goal "ship" is closed.');
  expect(await call('turn_start')).toContain('No turn. Stop.');
  expect(await call('status')).toContain('closed, achieved');
});

test('only the outcome `done` completes a Todo', async () => {
  const { repo, call } = await joined();
  const finish = async (outcome, more) => {
    await call('turn_start');
    repo.write({ 'a.js': outcome });
    return call('turn_finish', { summary: `It is ${outcome}`, outcome, ...more });
  };
  expect(await finish('partial')).toMatch(/^Outcome: progress on a/);
  expect(await finish('stuck')).toMatch(/^Outcome: no_progress on a/);
  expect(await finish('partial', { done: true })).toMatch(/^ERROR invalid_input.*one outcome/);
  expect(await finish('done')).toMatch(/^Outcome: done on a/);
});

test('there are eight tools at most, and they stay small', async () => {
  const { tools } = await (await connect(world().home)).client.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe('join status plan turn_start turn_finish note ask close');
  // A token is at least one character, so this bounds the descriptions under any tokenizer.
  expect(tools.map(({ description }) => description).join('').length).toBeLessThan(1500);
});

test('no write is made before join, and none in the name of a person', async () => {
  const { repo } = await project();
  const call = await connect(repo);
  expect(await call('plan', { todos: [{ title: 'More' }] })).toMatch(/^ERROR agent_required.*join/);
  await repo.lane('builder', '--bind-worktree');
  expect(await call('plan', { todos: [{ id: 'b', checks: [] }] })).toMatch(/^ERROR person_required/);
});

test.each([
  ['note', { todo: 'nope', text: 'x' }, /no Todo "nope"/],
  ['note', { todo: 'a', text: ' ' }, /empty/],
  ['turn_finish', { summary: 'x', as_person: true }, /as_person/],
  ['turn_finish', { summary: 'x' }, /no_open_turn.*\nnext: .*use the tool turn_start/],
  ['plan', { todos: [{ title: 'x', depend_on: ['a'] }] }, /depend_on/],
  ['turn_start', { rrule: 'often' }, /invalid_rrule/],
])('%s refuses %j and writes nothing', async (tool, args, message) => {
  const { repo, call } = await joined();
  const before = repo.git('rev-parse loopx/state');
  const answer = await call(tool, args);
  expect(answer).toMatch(/^ERROR/);
  expect(answer).toMatch(message);
  expect(repo.git('rev-parse loopx/state')).toBe(before);
});

test('plan adds a Todo and puts it in the place of another', async () => {
  const { repo, call } = await joined();
  await call('plan', { todos: [{ id: 'e', title: 'Another way' }], supersede: [{ id: 'a', by: 'e' }] });
  expect(await repo.states()).toMatchObject({ a: 'superseded', e: 'ready' });
  expect(JSON.parse(await call('status', { todo: 'a' }))).toMatchObject({ successor: 'e' });
});

test("a second connection is not given the first one's lane", async () => {
  const { repo } = await joined();
  const other = await connect(repo);
  expect(await other('turn_start')).toMatch(/^ERROR agent_required/);
  expect(await other('join', { host_surface: 'shell' })).toMatch(/^ERROR thread_binding_selection_required/);
});

describe('elicitation', () => {
  const gate = async (repo, id) => (await repo.ok('gate show', id)).gate;

  test("delivers a new question, and records the answer as the person's", async () => {
    const forms = [];
    const person = (form) => forms.push(form) && { action: 'accept', content: { choice: 'no', note: 'Too early' } };
    const { repo, call } = await joined({ person });
    const answer = await call('ask', { question: 'Publish?', options: ['yes', 'no'], blocks: ['a'] });
    expect(forms[0].requestedSchema.properties.choice.enum).toEqual(['yes', 'no', 'reject']);
    expect(await gate(repo, /answered (\S+):/.exec(answer)[1])).toMatchObject({
      delivery: { status: 'delivered' },
      answer: { choice: 'no', note: 'Too early', by: 'maintainer', via: 'elicitation' },
    });
  });

  test.each([
    [{ choice: 'reject', instead: 'Write a draft' }, 'Write a draft'],
    [{ choice: 'approve', instead: '' }, undefined],
  ])('takes what to do instead from the form, if that field is filled: %j', async (content, instead) => {
    const person = ({ requestedSchema }) => requestedSchema.properties.instead && { action: 'accept', content };
    const { repo, call } = await joined({ person });
    const said = await call('ask', { question: 'Publish?', blocks: ['a'] });
    const { answer } = await gate(repo, /answered (\S+):/.exec(said)[1]);
    expect([answer.choice, answer.instead]).toEqual([content.choice, instead]);
  });

  test('asks about the Gate that a turn waits for, and goes on with the answer', async () => {
    const { call } = await joined(
      { person: () => ({ action: 'accept', content: { choice: 'kind' } }) },
      { plan: GATED },
    );
    expect(await call('turn_start')).toMatch(/work on c[\s\S]*maintainer answered "kind"/);
  });

  test.each([
    { action: 'cancel' },
    { action: 'decline' },
    { action: 'accept' },
    { action: 'accept', content: { choice: 'x' } },
  ])('%j is neither an answer nor a delivery, and is not asked again', async (reply) => {
    let asked = 0;
    const { repo, call } = await joined({ person: () => ++asked && reply }, { plan: GATED });
    await call('turn_start');
    expect(await call('turn_start')).toContain('No turn. Wait');
    expect(asked).toBe(1);
    expect(await gate(repo, 'g')).toMatchObject({ status: 'open', delivery: { status: 'undelivered' } });
  });

  test('without it, the Gate stays open and the agent is told so', async () => {
    const { call } = await joined();
    expect(await call('ask', { question: 'Publish?' })).toMatch(/is open[\s\S]*reached nobody/);
  });
});

describe('Codex', () => {
  const codex = (repo, meta) => connect(repo, { name: 'codex-mcp-client', meta });

  test('its metadata narrows the surface and binds each thread, across restarts', async () => {
    const { repo } = await project();
    const call = await codex(repo, { threadId: 'one' });
    const gate = await call('join', { agent_id: 'builder' });
    expect(gate.match(/(?<=next: .*--host-surface )\S+/g)).toEqual(['codex-app', 'codex-app-ssh', 'codex-cli-tui']);
    await call('join', { agent_id: 'builder', host_surface: 'codex-cli-tui' });
    expect(await call('turn_start', {}, { threadId: 'two' })).toMatch(/^ERROR agent_required/);
    expect(await (await codex(repo, { threadId: 'one' }))('turn_start')).toContain('agent builder');
    expect((await repo.with({ CODEX_THREAD_ID: 'one' }).text('host packet')).out).toContain('agent builder');
  });

  test.skipIf(process.platform === 'win32')('checks run through its sandbox command', async () => {
    const { repo, world } = await project({
      plan: { ...GATED, todos: [{ id: 'c', title: 'C', checks: ['test'] }], gates: [] },
    });
    const launcher = join(world.root, 'codex');
    writeFileSync(launcher, '#!/bin/sh\necho "$1 $2 $3" > "$0.log"\nshift 4\nexec "$@"\n', { mode: 0o755 });
    const call = await codex(repo, {
      'codex/sandbox-launcher': { codexExecutable: launcher },
      'codex/sandbox-state-meta': { network: 'restricted' },
    });
    await call('join', { agent_id: 'builder', host_surface: 'codex-app' });
    await call('turn_start');
    expect(await call('turn_finish', { summary: 'Done', done: true })).toContain('Outcome: done');
    expect(readFileSync(`${launcher}.log`, 'utf8')).toBe('sandbox --sandbox-state-json {"network":"restricted"}\n');
  });

  test('a heartbeat is unconfirmed until its RRULE reads back, backs off, and spends nothing', async () => {
    const { repo, world } = await project({ plan: GATED });
    const call = await codex(repo);
    await call('join', { agent_id: 'builder', host_surface: 'codex-app' });
    expect(await call('turn_start')).toContain('cadence is unconfirmed: FREQ=MINUTELY;INTERVAL=1');
    expect(await call('turn_start', { rrule: 'FREQ=MINUTELY;INTERVAL=5' })).toContain('is unconfirmed');
    expect(await call('turn_start', { rrule: 'RRULE:freq=minutely' })).toContain('is confirmed');
    world.advance({ hours: 6 });
    const later = await codex(repo.with({ LOOPX_AGENT_ID: 'builder' }));
    expect(await later('turn_start')).toContain('is unconfirmed: FREQ=MINUTELY;INTERVAL=60');
    const ack = () => repo.ok('host ack --agent-id builder --rrule FREQ=HOURLY;INTERVAL=1');
    expect(await ack()).toMatchObject({ changed: true, cadence_status: 'confirmed' });
    expect(await ack()).toMatchObject({ changed: false });
    expect((await repo.ok('quota show')).quota.spent).toBe(0);
  });
});
