import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { BoardReader } from '../../src/board/reader.ts';
import { link } from '../../src/board/views/html.ts';
import { elementId } from '../../src/board/views/parts.ts';
import { MARKUP, START } from '../people/story.js';
import { project } from '../support/world.js';
import { served, wordsOf } from './served.js';

const plan = (todos, gates) => ({ goal: { id: 'ship', objective: 'Ship it' }, todos, gates });
const titled = (count) => Array.from({ length: count }, (_, n) => ({ id: `t${n}`, title: `Item ${n}` }));

async function started(options) {
  const made = await project(options);
  made.world.setTime(START);
  return made;
}

test('without its remote it says that it does not know, why, and when it last did', async () => {
  const { repo, world } = await started({ remote: true, plan: plan(titled(1)) });
  const board = await served(repo);
  expect(await board.words()).toMatch(/Live .*Nothing waits for a person/);
  world.advance({ hours: 3 });
  renameSync(world.remote.dir, join(world.root, 'moved'));
  const words = await board.words();
  expect(words).toMatch(/may be out of date\. The state was last fetched at 2027-01-08 09:00 UTC, 3h ago\. .*origin/);
  expect(words).toMatch(/not known whether anything waits.*Item 0/);
  expect(words).not.toMatch(/Live|Nothing waits/);
  expect(await (await served(repo)).words()).toContain('This board has not fetched the state.');
  renameSync(join(world.root, 'moved'), world.remote.dir);
  expect(await board.words()).toContain('Nothing waits for a person');
});

test('a remote that hangs holds up no page, and is warned of', async () => {
  const session = await (await project()).repo.session();
  const reader = new BoardReader(session, { freshMs: 0, patienceMs: 1, staleMs: 0 });
  await reader.refresh();
  vi.spyOn(session.store, 'head').mockReturnValue(new Promise(() => {}));
  expect((await reader.read()).state.doubt.cause).toContain('still waiting for the remote');
});

test('a long question is whole, with its line breaks', async () => {
  const question = `${'Is this the right way? '.repeat(16)}\n\nIt deletes the table.`;
  const { repo } = await project({ plan: plan(titled(1), [{ id: 'g', question, blocks: ['t0'] }]) });
  expect(await (await served(repo)).view()).toContain(question);
});

test('agents in trouble come first, with the time since they were heard from', async () => {
  const { repo, world } = await started({ plan: plan(titled(3)) });
  const agents = {};
  for (const id of ['busy', 'fails', 'holds', 'quiet']) agents[id] = await repo.lane(id);
  await agents.holds.ok('todo claim t0 --lease 10m');
  await agents.quiet.ok('turn start --lease 10m');
  await repo.ok('todo edit t2 --check test');
  for (const n of [1, 2]) await agents.fails.turn({ broken: `${n}` });
  world.advance({ hours: 2 });
  await agents.busy.ok('todo add --id more "More"');
  await agents.busy.ok('todo claim more');
  const words = await (await served(repo)).words();
  expect(words).toMatch(/went silent Agent "holds" let its lease on Todo "t0" run out\. last heard from 2h ago/);
  expect(words).toMatch(/went silent Agent "quiet" let its lease on Todo "t1" run out\. last heard from 2h ago/);
  expect(words).toMatch(/Trouble 4 .*failing Agent "fails" has failed 2 turns in a row\..*check failed.*Ship it/);
  expect(words).toMatch(/Agents holds went silent.* quiet went silent.* fails failing.* busy working/);
  expect(words).not.toContain('Nothing waits');
});

test('an agent that went silent on a replan has an age too', async () => {
  const { repo, world } = await started({ plan: plan([]) });
  await (await repo.lane('planner')).ok('turn start');
  world.advance({ hours: 5 });
  expect(await (await served(repo)).words()).toMatch(/lease on the replan run out\. last heard from 5h ago/);
});

test('evidence is newest first, with its time and author, and the rest is a link away', async () => {
  const { repo, world } = await started({ plan: plan(titled(1)) });
  for (let n = 1; n <= 7; n++) {
    await repo.ok(`evidence add --todo t0 "Seen ${n}"`);
    world.advance({ minutes: 10 });
  }
  await repo.write({ broken: '' }).run('evidence run test --todo t0');
  const board = await served(repo);
  expect(await board.words()).toMatch(
    /Evidence failed check test .*?maintainer, <1m ago.*Seen 7 .*10m ago.*Show 2 more/,
  );
  expect(await board.words('show_evidence=106')).toContain('Seen 1 ');
});

test('every note, answer, successor and finished Todo can be found and opened', async () => {
  const { repo } = await started({ plan: plan(titled(11), [{ id: 'g', question: 'Go on?', blocks: ['t10'] }]) });
  for (let n = 1; n <= 5; n++) await repo.ok(`todo note t0 "Note ${n}"`);
  await repo.ok('todo supersede t0 --by t10');
  for (let n = 1; n <= 8; n++) await repo.ok(`todo drop t${n} --reason No --as-person`);
  await repo.ok('gate answer g approve --note "Mind the cache" --as-person');
  const board = await served(repo);
  expect(await board.words('find=note+1')).toMatch(/1 of 11 match.*Item 0/);
  expect(await board.words('goal=ship&todo=t0')).toMatch(/Note 5.*Note 1.*Replaced by t10/);
  expect(await board.words('goal=ship&todo=t10')).toMatch(/Replaces t0.*approve maintainer.*Mind the cache/);
  const links = new Set((await board.view()).match(/(?<=href="#)[^"]*todo=[^"]*/g));
  expect(links.size).toBe(11);
  expect(await board.words('goal=ship&todo=gone')).toContain('has no Todo "gone"');
});

test('a pause keeps its age through an edit, and a proposal waits for a person', async () => {
  const { repo, world } = await started({ plan: plan(titled(1)) });
  await repo.ok('goal pause --reason "Freeze"');
  world.advance({ hours: 48 });
  await repo.ok('goal edit --objective "Ship it soon"');
  await repo.ok('proposal open', repo.plan(plan(titled(2))), '--name more');
  expect(await (await served(repo)).words()).toMatch(
    /Waiting for a person 2 2d The Goal is paused: Freeze.*Resume .*Proposal "more".*Item 1.*Accept/,
  );
});

test('with several Goals it opens on an overview, where a broken one comes first', async () => {
  const { repo, world } = await project({ remote: true });
  world.byHand({ 'goals/torn/goal.yaml': 'id: [' });
  const board = await served(repo);
  expect(await board.words()).toMatch(/Trouble 1 broken record goals\/torn\/goal\.yaml:1.*Goals 2 torn broken.*ship/);
  expect(await board.words('goal=ship')).toMatch(/Other Goals need attention: 2.*Implement formatter/);
});

test("a run's jobs, logs and landing are shown, and no credential", async () => {
  const { repo, world } = await started();
  const log = join(world.root, 'turn.log');
  writeFileSync(log, `${'x'.repeat(20_000)}\nReading format.js\nghp_${'a1B2'.repeat(9)}\n`);
  const turn = { kind: 'todo', todo: 'a', goal_id: 'ship', title: 'Formatter', started_at: START, cost_usd: 0.4, log };
  const view = () => ({
    now: '2027-01-08T09:03:00.000Z',
    jobs: [{ number: 1, turn }, { number: 2, turn: { ...turn, cost_usd: undefined } }, { number: 3 }],
    landing: [{ goal_id: 'ship', what: 'b and c' }],
    goals: [],
  });
  const words = await (await served(repo, { run: { view } })).words();
  expect(words).toMatch(
    /Job 1 working 3m · \$0\.40 Formatter.*Live log Reading format\.js.*cost unknown.*Job 3 idle landing The checks are running on b and c/,
  );
  expect(words).not.toContain('a1B2');
});

test("a Todo's page has its proof and its diff", async () => {
  const { repo } = await started({ plan: plan([{ id: 'a', title: 'A', checks: ['test'] }]) });
  await (await repo.lane('builder')).turn({ 'format.js': 'export const json = true;\n++ count;\n' });
  const page = await (await served(repo)).view('goal=ship&todo=a');
  expect(wordsOf(page)).toMatch(/done checks pass.*\+export const json = true;/);
  expect(page).toMatch(/"file">\+\+\+ b\/format\.js.*"added">\+\+\+ count;/);
});

test('elements get different ids, whatever text names them', () => {
  expect(new Set([elementId('a_b', 'c'), elementId('a', 'b_c'), elementId('a', 'half \ud83d')]).size).toBe(3);
});

test('a snapshot needs no other file, has no form, keeps markup as text, and can go to standard output', async () => {
  const { repo } = await project({
    plan: {
      goal: { id: 'x', objective: MARKUP },
      todos: [{ id: 'a', title: MARKUP, body: MARKUP, labels: [MARKUP] }],
      gates: [{ question: MARKUP, options: [MARKUP], authority: [MARKUP], blocks: ['a'] }],
    },
  });
  const { out } = await repo.text('board --out -');
  const markup = out.slice(0, out.lastIndexOf('<script>'));
  expect(markup).not.toMatch(/<img|<form/);
  expect(markup.match(/\b(?:src|href)="[^#][^"]*"/g)).toEqual(['href="data:,"']);
  expect(wordsOf(out)).toMatch(/Snapshot of.*Waiting for a person 1.*loopx gate answer/);
  expect([out.endsWith('</html>\n'), existsSync(join(repo.dir, '-'))]).toEqual([true, false]);
  expect(link('x', 'javascript:alert(1)').text).toBe('x');
});
