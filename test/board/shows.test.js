import { appendFileSync, existsSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { BoardReader } from '../../src/board/reader.ts';
import { link } from '../../src/board/views/html.ts';
import { elementId } from '../../src/board/views/parts.ts';
import { recordUsageLimit } from '../../src/core/limits/usage-limit.ts';
import { noteFailedLanding } from '../../src/core/todo/note.ts';
import { MARKUP, START } from '../people/story.js';
import { soakTest } from '../support/soak.js';
import { project } from '../support/world.js';
import { formOf, served, wordsOf } from './served.js';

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
  expect(words).toMatch(/may be out of date\. The state was last fetched at 2027-01-08 09:00 UTC , 3h ago\. .*origin/);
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
  const page = await (await served(repo)).view();
  for (const paragraph of question.split('\n\n')) expect(page).toContain(`>${paragraph}</p>`);
});

soakTest('agents in trouble come first, with the time since they were heard from', async () => {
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
  const board = await served(repo);
  const words = await board.words();
  expect(await board.words('goal=ship&todo=t0')).toMatch(
    /Item 0 ready (?!.*Held by).*Left by holds, whose lease ran out/,
  );
  expect(words).toMatch(/went silent Agent "holds" let its lease on Todo "t0" run out\. last heard from 2h ago/);
  expect(words).toMatch(/went silent Agent "quiet" let its lease on Todo "t1" run out\. last heard from 2h ago/);
  expect(words).toMatch(/Ship it .*Trouble 4 .*failing Agent "fails" has failed 2 turns in a row\..*check failed/);
  expect(words).toMatch(/Agents holds went silent.* quiet went silent.* fails failing.* busy working/);
  expect(words).not.toContain('Nothing waits');
});

test('an agent that went silent on a replan has an age too', async () => {
  const { repo, world } = await started({ plan: plan([]) });
  await (await repo.lane('planner')).ok('turn start');
  world.advance({ hours: 5 });
  expect(await (await served(repo)).words()).toMatch(/lease on the replan run out\. last heard from 5h ago/);
});

test('a turn that asks a question is tagged so, and the next one is not', async () => {
  const { repo, world } = await started({ plan: plan(titled(2)) });
  const builder = await repo.lane('builder');
  await builder.ok('turn start');
  world.advance({ minutes: 1 });
  await builder.ok('gate open Which? --blocks t0');
  await builder.ok('turn finish --summary Asked');
  await builder.ok('turn start');
  await builder.write({ 'half.js': '1' }).ok('turn finish --summary Half');
  expect(await (await served(repo)).words()).toMatch(/Turns progress builder on t1 .* asked a question builder on t0 /);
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
  expect(await board.words('find=seen+2')).toMatch(/1 of 1 match.*Item 0.*Evidence Seen 2 /);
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
  expect(await board.words('goal=ship&todo=t10')).toMatch(/approve maintainer.*Mind the cache.*Replaces t0/);
  const links = new Set((await board.view()).match(/(?<=href="#)[^"]*todo=[^"]*/g));
  expect(links.size).toBe(11);
  expect(await board.words('goal=ship&todo=gone')).toContain('has no Todo "gone"');
});

test('"and 2 more" leads to the Todos that this question holds up', async () => {
  const ids = titled(7).map(({ id }) => id);
  const gates = [
    { id: 'g', question: 'Go on?', blocks: ids },
    { id: 'g2', question: 'And this?', blocks: ['t7'] },
  ];
  const board = await served((await project({ plan: plan(titled(8), gates) })).repo);
  const [, route] = /href="#([^"]*)">2 more/.exec(await board.view());
  expect((await board.view(route.replaceAll('&#38;', '&'))).match(/(?<=id="at_ship_todo_)\w+/g)).toEqual(ids);
});

test('a usage limit is at the top, with its end', async () => {
  const { repo } = await started({ plan: plan(titled(1)) });
  const limit = (tx, g) => recordUsageLimit(tx, g, 'claude', '2027-01-08T14:00:00.000Z') ?? {};
  await (await repo.session()).change('turn fail', {}, limit);
  const words = await (await served(repo)).words();
  expect(words).toMatch(/usage limit "claude" takes no turn until 2027-01-08 14:00 UTC , which is in 5h\..* Steer /);
  expect(words).not.toMatch(/Nothing waits|on the outside/);
});

test('a pause keeps its age through an edit, and a proposal waits for a person', async () => {
  const { repo, world } = await started({ plan: plan(titled(1)) });
  await repo.ok('goal pause --reason "Freeze"');
  world.advance({ hours: 48 });
  await repo.ok('goal edit --objective "Ship it soon"');
  await repo.ok('proposal open', repo.plan(plan(titled(2))), '--name more');
  expect(await (await served(repo)).words()).toMatch(
    /Waiting for a person 2 2d The Goal is paused: Freeze.*Resume .*Proposal "more".*Item 1.*accept reject/,
  );
});

test('Resume leads, also where more questions wait than the list shows', async () => {
  const gates = titled(12).map(({ id }) => ({ id: `about-${id}`, question: 'Go on?', blocks: [id] }));
  const { repo, world } = await started({ plan: plan(titled(12), gates) });
  world.advance({ hours: 1 });
  await repo.ok('goal pause --reason "Freeze"');
  const board = await served(repo);
  const page = await board.view();
  expect(wordsOf(page)).toMatch(
    /Waiting for a person 13 <1m The Goal is paused: Freeze.*Resume .*Go on\?.*Show 3 more/,
  );
  expect((await board.act(formOf(page, 'resume'))).body).toContain('Resumed');
});

test('with several Goals it opens on an overview, where a broken one comes first', async () => {
  const { repo, world } = await project({ remote: true });
  world.byHand({ 'goals/torn/goal.yaml': 'id: [' });
  const board = await served(repo);
  expect(await board.words()).toMatch(/Trouble 1 broken record goals\/torn\/goal\.yaml:1.*Goals 2 torn broken.*ship/);
  expect(await board.words('goal=ship')).toMatch(/Other Goals need attention: 2.*Implement formatter/);
});

test("a run's jobs have their agents' names, and its landing is shown", async () => {
  const { repo } = await started();
  const turn = { kind: 'todo', todo: 'a', goal_id: 'ship', title: 'Formatter', started_at: START };
  const view = () => ({
    now: '2027-01-08T09:03:00.000Z',
    jobs: [
      { number: 1, turn: { ...turn, agent: 'job-2', cost_usd: 0.4 } },
      { number: 2, turn: { ...turn, agent: 'job-1', stage: 'review' } },
      { number: 3 },
    ],
    landing: [{ goal_id: 'ship', what: 'b and c' }],
    goals: [],
  });
  expect(await (await served(repo, { run: { view } })).words()).toMatch(
    /job-2 working 3m · \$0\.40 Formatter.*job-1 under review 3m · cost unknown.* idle landing The checks are running on b and c/,
  );
});

test('a log comes in pieces of whole lines, and no other file can be read as one', async () => {
  const { repo } = await project();
  const lines = Array.from({ length: 30_000 }, (_, n) => `line ${n === 15_000 ? 'long '.repeat(40_000) : n}\n`).join(
    '',
  );
  repo.write({ '.loopx/local/logs/turn-1.log': `${lines}half a` });
  const board = await served(repo);
  const piece = async (query) => JSON.parse((await board.ask(`log?goal=ship&log=turn-1&${query}`)).body);
  const end = await piece('');
  let [whole, { from }] = [end.markup, end];
  while (from > 0) {
    const earlier = await piece(`before=${from}`);
    [whole, from] = [earlier.markup + whole, earlier.from];
  }
  expect([whole === lines, end.from > 0, end.rest]).toEqual([true, true, 'half a']);
  const logs = join(repo.dir, '.loopx/local/logs');
  appendFileSync(join(logs, 'turn-1.log'), ' line\n');
  expect(await piece(`after=${end.to}`)).toMatchObject({ from: end.to, markup: 'half a line\n', rest: '' });

  if (process.platform !== 'win32') symlinkSync(join(repo.dir, 'README.md'), join(logs, 'turn-2.log'));
  for (const name of ['turn-2', '../../../README.md', join(repo.dir, 'README.md')])
    expect((await board.ask(`log?goal=ship&log=${encodeURIComponent(name)}`)).status).toBe(400);
});

test("a Todo's page leads with its failure and the log of that run, and later has its proof and its diff", async () => {
  const files = { '.loopx/config.yaml': 'checks:\n  test: { run: "cat said; test ! -e broken" }\n' };
  const { repo } = await started({ plan: plan([{ id: 'a', title: 'A', checks: ['test'] }]), files });
  const [builder, board] = [await repo.lane('builder'), await served(repo)];
  await builder.turn({ broken: '', said: 'Error: the first run\n' });
  const failed = await board.view('goal=ship&todo=a');
  expect(wordsOf(failed)).toMatch(/The last failure .*Error: the first run.*the whole log of this run.*Its changes/);
  const [ofCheck, ofTurn] = [/log=failed-\w+/, /(?<=id="at_turn_)[\w-]+/].map((name) => failed.match(name)[0]);
  expect(await board.words(`goal=ship&${ofCheck}`)).toMatch(/a failed check A builder, .*check test failed/);
  expect(await board.words(`goal=ship&log=${ofTurn}`)).toMatch(/the log of the failed check Error: the first run/);

  const why = { summary: 'check test failed.', details: 'not ok: together' };
  await (await repo.session()).change(
    'run return',
    {},
    (tx, g) => noteFailedLanding(tx, g, g.todos.get('a'), why) ?? {},
  );
  expect(await board.words('goal=ship&todo=a')).toMatch(
    /The last failure It could not land.*together.*Evidence.*failed It could not land/,
  );

  await builder.turn({ broken: null, said: 'A later run\n', 'format.js': 'export const json = true;\n++ count;\n' });
  const [, log] = /log=(failed-\w+)/.exec(failed);
  expect(JSON.parse((await board.ask(`log?goal=ship&log=${log}`)).body).markup).toContain('Error: the first run');
  const words = await board.words('goal=ship&todo=a');
  expect(words).toMatch(/done no test proves it.*export const json = true; \+\+ count;/);
  expect(words).not.toMatch(/Trouble|The last failure/);
  await repo.ok('todo reopen a');
  expect(await board.words('goal=ship&todo=a')).not.toMatch(/Trouble|The last failure/);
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
