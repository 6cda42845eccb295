import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { waitForWork } from '../../src/engine/loop/index.ts';
import { soakTest } from '../support/soak.js';
import {
  agentOf,
  head,
  loop,
  once,
  openGates,
  PAGER,
  pages,
  setUp,
  sh,
  simulated,
  subjects,
  writer,
} from './support.js';

const todos = (...ids) => ids.map((id) => ({ id, title: `Do ${id}`, checks: ['test'] }));
const GATE = { id: 'g', question: 'Which name?', options: ['code'], blocks: ['a'] };

test('a loop works through a Gate and closes the Goal', async () => {
  const { repo, lane } = await setUp({ todos: todos('a', 'b'), gates: [GATE] });
  const [agent, events] = [writer(lane), []];
  const each = () => repo.run('gate answer g code --note "As in the HTTP API" --as-person');
  expect(await loop(lane, { agent, each, on_event: (event) => events.push(event) })).toMatchObject({
    stopped: 'closed',
    spent: 2,
  });
  expect(agent.calls.map(({ env }) => env.LOOPX_TODO_ID)).toEqual(['b', 'a']);
  expect(agent.calls[1].packet).toContain('As in the HTTP API');
  expect(events.find(({ kind }) => kind === 'waiting').decision.mode).toBe('user_gate');
});

test('it stops at its limits and at a pause, and says what it waits for once', async () => {
  const { repo, lane } = await setUp({ todos: todos('a', 'b'), gates: [GATE] });
  expect(await loop(lane, { agent: writer(lane), max_turns: 0 })).toMatchObject({ stopped: 'max_turns', turns: 0 });
  expect(await loop(lane, { agent: writer(lane), max_turns: 1 })).toMatchObject({ stopped: 'max_turns', turns: 1 });
  const { exit, out, err } = await lane.text('turn loop --max-time 1s', sh('true'));
  expect([exit, out.split('\n')[0]]).toEqual([0, 'The time is up after 0 turns, of which 0 counted toward the quota.']);
  expect(err.match(/Todo "a" waits for an answer to Gate "g" \(undelivered\)/g)).toHaveLength(1);
  await repo.ok('goal pause');
  expect(await loop(lane, { agent: agentOf() })).toMatchObject({ stopped: 'paused' });
  expect(await loop(lane, { agent: agentOf(), stay: true, max_time: '2h' })).toMatchObject({ stopped: 'max_time' });
});

test('a loop waits through a state that is invalid, and goes on once it is mended', async () => {
  const { repo, lane } = await setUp({ todos: todos('a') });
  const [events, work] = [[], writer(lane)];
  let sound;
  const agent = (turn) => {
    sound = head(repo);
    repo.git('worktree add -q --detach ../state loopx/state');
    writeFileSync(join(repo.dir, '../state/loopx.yaml'), 'format: [\n');
    repo.git('-C ../state commit -qam Break');
    repo.git(`update-ref refs/heads/loopx/state ${repo.git('-C ../state rev-parse HEAD')}`);
    return work(turn);
  };
  const each = () => repo.git(`update-ref refs/heads/loopx/state ${sound}`);
  const on_event = (event) => events.push(event.text);
  expect(await loop(lane, { agent, each, on_event, max_turns: 1, max_time: '1h' })).toMatchObject({
    turns: 1,
    spent: 1,
  });
  expect(events).toContainEqual(expect.stringMatching(/^loopx\.yaml:.* loopx keeps trying\.$/));
});

test('a wait wakes on a write from another clone, long before its hint', async () => {
  const { world, lane } = await setUp({ remote: true, gates: [GATE] });
  const person = world.clone();
  world.advance({ hours: 10 });
  expect(await lane.run('turn wait --max-time 1s')).toMatchObject({ exit: 10, scheduler: { wake_after_s: 3600 } });
  let slept = 0;
  const { clock, sleep } = simulated(world, async (ms) => {
    slept += ms;
    await person.run('gate answer g code --as-person');
  });
  expect(await waitForWork(await lane.session({ clock }), { sleep })).toMatchObject({ should_run: true });
  expect(slept).toBeLessThanOrEqual(20_000);
});

soakTest('story 2: a question waits 29 hours, and costs its deliveries and nothing else', async () => {
  const { world, repo, lane } = await setUp({ config: { notify: { phone: PAGER } } });
  const before = head(repo);
  world.setTime(Date.now());
  await lane.ok('gate open "Which name?" --id g --blocks a');
  const [agent, asked] = [agentOf(), Date.parse(world.env.LOOPX_NOW)];
  expect(await loop(lane, { agent, max_time: '29h' })).toMatchObject({ stopped: 'max_time', quota: { spent: 0 } });
  expect(agent.calls).toEqual([]);
  expect(pages(world).map(({ reminder }) => reminder)).toEqual([0, 1, 2, 3]);
  expect(subjects(repo, before)).toEqual([
    'Ask g: Which name?',
    'Deliver gate g by phone',
    ...Array(3).fill('Remind about gate g by phone'),
  ]);
  const times = repo.git('log -3 --reverse --format=%at loopx/state').split('\n');
  expect(times.map((seconds) => Math.round((seconds * 1000 - asked) / 3_600_000))).toEqual([4, 12, 28]);
});

test('one runner for each lane and each work tree', async () => {
  const { world, repo, lane } = await setUp({ remote: true, todos: todos('a', 'b') });
  const other = await repo.lane('other');
  repo.git('worktree add -q --detach ../second');
  const [second, far] = [world.at('second'), world.clone()];
  const as = (clone, id) => clone.with({ LOOPX_AGENT_ID: id });
  const results = [];
  const agent = agentOf(async () => {
    for (const clone of [other, as(second, 'builder'), as(far, 'builder'), as(second, 'other')])
      results.push((await clone.run('turn loop --max-turns 1', sh('true'))).error);
  });
  await once(lane, { agent });
  expect(results).toMatchObject([
    { code: 'runner_active', message: expect.stringMatching(/^This work tree .* agent "builder"/) },
    { code: 'runner_active', message: expect.stringContaining(repo.dir) },
    { code: 'turn_open' },
    undefined,
  ]);
});

describe('no loop spins', () => {
  test('a failing agent backs off, then a person is asked, and work goes on after the answer', async () => {
    const { world, repo, lane } = await setUp({ config: { notify: { phone: PAGER } } });
    const [broken, pauses] = [agentOf(() => ({ ok: false, summary: 'Not logged in' })), []];
    await loop(lane, { agent: broken, max_time: '10m', each: (ms) => pauses.push(ms) });
    expect(pauses.slice(0, 4)).toEqual([5000, 10_000, 20_000, 40_000]);
    expect(broken.calls).toHaveLength(5);
    expect(pages(world)).toMatchObject([{ question: expect.stringContaining('Not logged in') }]);
    await repo.ok(`gate answer ${pages(world)[0].id} approve --as-person`);
    expect(await loop(lane, { agent: writer(lane) })).toMatchObject({ stopped: 'closed', turns: 2 });
  });

  test('a command that does not exist ends the loop at once', async () => {
    const { lane } = await setUp();
    expect(await lane.run('turn loop -- no-such-agent')).toMatchObject({
      exit: 2,
      error: { code: 'agent_not_started' },
    });
    expect(await lane.states()).toEqual({ a: 'ready' });
  });

  test('three idle turns call a replan, and an empty replan asks a person', async () => {
    const { repo, lane } = await setUp();
    const agent = agentOf();
    expect(await loop(lane, { agent, max_time: '5m' })).toMatchObject({ mode: 'user_gate', spent: 0 });
    expect(agent.calls.map(({ env }) => env.LOOPX_TURN_KIND).slice(0, 4)).toEqual(['todo', 'todo', 'todo', 'replan']);
    expect(agent.calls.length).toBeLessThanOrEqual(10);
    expect((await openGates(repo)).map(({ origin }) => origin.kind)).toEqual(['stuck']);
  });
});

describe('a replan is called by', () => {
  const planner = (lane) =>
    agentOf(async (_, todo) => {
      if (todo) lane.write({ [`${todo}.txt`]: 'work', ...(todo === 'mend' && { broken: null }) });
      else await lane.ok('todo add Mend --id mend');
    });

  test('a Goal with no Todo', async () => {
    const { lane } = await setUp({ todos: [] });
    const agent = planner(lane.write({ broken: '' }));
    expect(await loop(lane, { agent })).toMatchObject({ stopped: 'closed', spent: 2 });
    expect(agent.calls[0].packet).toContain('no Todo yet');
  });

  soakTest('a failed audit', async () => {
    const { lane } = await setUp({ todos: [{ id: 'a', title: 'Unchecked' }] });
    const agent = planner(lane.write({ broken: '' }));
    expect(await loop(lane, { agent })).toMatchObject({ stopped: 'closed', spent: 3 });
    expect(agent.calls[1].packet).toContain('the final audit failed');
  });

  test('a rejected Gate', async () => {
    const { repo, lane } = await setUp({ gates: [GATE] });
    await repo.ok('gate answer g reject --note "Keep the old name" --as-person');
    const agent = planner(lane);
    expect(await once(lane, { agent })).toMatchObject({ turn: { kind: 'replan' }, spent: 1 });
    expect(agent.calls[0].packet).toContain('Keep the old name');
  });

  soakTest("a Vision's trigger, once", async () => {
    const { repo, lane } = await setUp({ remote: true, todos: todos('a', 'b') });
    await lane.ok('agent vision --role "Guard the API" --replan-when release:v2');
    const agent = planner(lane);
    await once(lane, { agent });
    repo.git('push -q origin HEAD:refs/tags/v2');
    await once(lane, { agent });
    await once(lane, { agent });
    expect(agent.calls.map(({ env }) => env.LOOPX_TURN_KIND)).toEqual(['todo', 'replan', 'todo']);
    expect(agent.calls[0].packet).toContain('Guard the API');
  });
});

test('lanes keep to their capabilities, and off overlapping write scopes', async () => {
  const { world, repo, lane } = await setUp({
    todos: [
      { id: 'a', title: 'All of src', write_scope: ['src/**'] },
      { id: 'b', title: 'One file', write_scope: ['src/b.js'] },
      { id: 'c', title: 'Deploy', capabilities: ['deploy'] },
    ],
  });
  repo.git('worktree add -q --detach ../second');
  const other = await world.at('second').lane('other');
  let meanwhile;
  const agent = agentOf(async () => {
    meanwhile = await once(other, { agent: agentOf() });
    lane.write({ 'src/a.js': '' });
  });
  await once(lane, { agent });
  expect(meanwhile).toMatchObject({ should_run: false, mode: 'agent_scope_wait' });
  const able = await world.at('second').lane('ops', '--capability deploy');
  await other.ok('todo claim b');
  expect(await once(able, { agent: writer(able) })).toMatchObject({ todo: { id: 'c', state: 'done' } });
});

soakTest('an exhausted quota reaches a person, and the loop goes on when the window frees', async () => {
  const goal = { quota: { slots: 1, window: '2h' } };
  const { world, lane } = await setUp({ goal, todos: todos('a', 'b'), config: { notify: { phone: PAGER } } });
  const began = Date.now();
  expect(await loop(lane, { agent: writer(lane) })).toMatchObject({ stopped: 'closed', spent: 2 });
  expect(pages(world)).toMatchObject([{ kind: 'quota' }]);
  expect(Math.round((Date.parse(world.env.LOOPX_NOW) - began) / 3_600_000)).toBe(2);
});
