// Whole stories on real repositories, with only the commands that the skill and the packets give.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SKILL, skillFile } from '../../src/agents/chat/skill.ts';
import { connect } from '../mcp/client.js';
import { project } from '../support/world.js';

const FILES = {
  '.loopx/config.yaml': 'checks:\n  test: { run: node check.js }\n',
  'check.js': `if (require('fs').existsSync('broken')) {
  console.log('AssertionError at f:3');
  for (let n = 0; n < 200; n++) console.log('line', n);
  process.exit(1);
}`,
};

const packetIn = async (agent, ...flags) => (await agent.ok('turn start', ...flags)).packet;

function runFirstSteps(clone, packet) {
  const steps = /^First run:\n(.*?)\n\n/ms.exec(packet)[1].split('\n');
  for (const step of steps) execSync(step.replace(/ +#.*/, ''), { cwd: clone.dir, env: clone.env, stdio: 'pipe' });
}

test('the skill is under 3 KB', () => {
  expect(Buffer.byteLength(skillFile().text)).toBeLessThan(3000);
});

test("the skill's commands work word for word, and lead to code that a fresh clone can go on with", async () => {
  const { repo, world } = await project({ plan: null, remote: true, files: FILES });
  const values = { ID: 'ship', TEXT: 'Words', NAME: 'builder', CHECK: 'test', TODO: 'a', QUESTION: 'Publish?' };
  const unused = new Set(SKILL.match(/(?<=`)(loopx|--)[^`]+(?=`)/g));
  const follow = (clone, ...starts) => {
    const quotes = [...starts, '--agent-id'].map((start) => SKILL.match(new RegExp(`(?<=\`)${start}[^\`]*`))[0]);
    for (const quote of quotes) unused.delete(quote);
    return clone.run(
      quotes
        .join(' ')
        .slice('loopx '.length)
        .replace(/[A-Z]{2,}/g, (name) => values[name]),
    );
  };
  const ok = async (...args) => {
    const result = await follow(...args);
    expect(result.error).toBeUndefined();
    return result;
  };
  await ok(repo, 'loopx start-goal --goal-id', '--host-surface');
  expect((await ok(repo, 'loopx turn start')).packet).toContain('test: node check.js');
  await repo.ok('todo add Write --id a --agent-id builder');
  await ok(repo, 'loopx turn finish');
  expect((await ok(repo, 'loopx turn start')).packet).toContain('git push -u origin HEAD');
  await ok(repo, 'loopx todo note');
  await ok(repo, 'loopx goal note');
  repo.git('switch -q -c work');
  repo.push({ 'a.js': 'half', broken: '' });
  expect(await ok(repo, 'loopx turn finish', '--outcome')).toMatchObject({ outcome: 'progress' });

  const fresh = world.clone();
  expect((await ok(fresh, 'loopx agent list')).agents).toMatchObject([{ id: 'builder' }]);
  await ok(fresh, 'loopx start-goal(?! )', '--host-surface');
  const { packet } = await ok(fresh, 'loopx turn start', '--resume');
  expect(packet).toMatch(
    /check-test\.log.*> AssertionError at f:3.*pushed, on branch work.*Changed so far: a\.js, broken/s,
  );
  runFirstSteps(fresh, packet);
  fresh.push({ 'a.js': 'whole', broken: null });
  const { gate } = await ok(fresh, 'loopx gate open');
  await ok(fresh, 'loopx turn finish');
  const waiting = await fresh.text('turn start --agent-id builder');
  expect(waiting).toMatchObject({ exit: 10, out: expect.stringMatching(/Publish\?.*Tell the user this, and stop/s) });
  await repo.ok(`gate answer ${gate.id} approve --as-person`);
  await ok(fresh, 'loopx turn start');
  expect(await ok(fresh, 'loopx turn finish', '--done(?!-)')).toMatchObject({ outcome: 'done' });

  const auditor = world.clone().with({ LOOPX_AGENT_ID: 'auditor' });
  values.NAME = 'auditor';
  await ok(auditor, 'loopx start-goal(?! )', '--host-surface', '--new-peer');
  runFirstSteps(auditor, await packetIn(auditor));
  const report = 'goal close --met "1: a.js holds whole"';
  expect((await auditor.write({ 'a.js': 'mended' }).run(report)).error.code).toBe('audit_changed_code');
  expect((await auditor.write({ 'a.js': 'whole' }).run(report)).error.code).toBe('acceptance_unconfirmed');
  const closing = (await repo.ok('gate list')).gates.at(-1);
  expect(closing.question).toMatch(
    /Met: a\.js holds whole.*passed: test.*branch main.*a\.js \| \+1 -0.*git fetch origin main && git diff \w+ \w+/s,
  );
  await repo.ok(`gate answer ${closing.id} approve --as-person`);
  expect(await ok(auditor, 'loopx goal close')).toMatchObject({ goal: { status: 'closed' } });
  expect([...unused]).toEqual([]);
});

test('work that was never pushed is said to be missing in a fresh clone, and not where it was made', async () => {
  const plan = { goal: { id: 'ship', objective: `Ship ${'it '.repeat(400)}today` }, todos: [{ id: 'a', title: 'A' }] };
  const { repo, world } = await project({ plan, remote: true, files: FILES });
  const here = await repo.lane('one');
  here.git('switch -q -c work');
  await here.turn({ 'a.js': 'half' }, '--wip');
  const packet = await packetIn(here.write({ 'a.js': 'more' }));
  expect(packet).toContain('Changed so far: a.js');
  expect(packet).not.toContain('missing');
  expect(readFileSync(/Read all of it in (.*)\. It begins/.exec(packet)[1], 'utf8')).toContain('it today');
  const there = world.clone().with({ LOOPX_AGENT_ID: 'one' });
  const resumed = await packetIn(there, '--resume');
  expect(resumed).toContain('was not pushed, and is missing from this clone');
  expect(resumed).toContain('git switch work || git switch -c work');
});

test('over MCP, an audit whose checks fail asks nobody, and its replan has the output', async () => {
  const { repo } = await project({ plan: null, files: FILES });
  const call = await connect(repo);
  await call('join', { goal_id: 'ship', objective: 'Ship', checks: ['test'], agent_id: 'one', host_surface: 'shell' });
  expect(await call('turn_start')).toMatch(/Call plan with todos.*acceptance/s);
  await call('plan', { todos: [{ id: 'a', title: 'Write' }], acceptance: ['It works'] });
  await call('note', { text: 'Use two spaces' });
  await call('turn_finish', { summary: 'Planned' });
  expect(await call('turn_start')).toContain('Use two spaces');
  await call('turn_finish', { summary: 'Wrote it', done: true });
  expect(await call('status', { search: 'SPACES' })).toMatch(/^Goal "ship", one.*\n {2}Use two spaces$/);
  expect(await call('status')).toContain('The agents of Goal "ship": "one"');

  repo.commit({ broken: '' });
  expect(await call('turn_start')).toMatch(/Try the request itself, and acceptance item 1,.*the tool close: findings/s);
  expect(await call('close', { findings: [{ item: 1, met: true, saw: 'It ran' }] })).toMatch(/^Goal "ship" stays open/);
  expect(await call('turn_start')).toMatch(/audit failed.*> AssertionError at f:3.*check-test\.log/s);
  expect(JSON.parse(await call('status', { goal: true }))).toMatchObject({ objective: 'Ship', gates: [] });
});
