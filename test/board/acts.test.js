import { expect, onTestFinished, test } from 'vitest';
import { main } from '../../src/cli/main.ts';
import { project } from '../support/world.js';
import { formOf, served } from './served.js';

const revisionOf = async (repo) => (await repo.ok('status')).revision;

test("each act is recorded as the person's own command", async () => {
  const { repo } = await project();
  await repo.ok('proposal open', repo.plan({ todos: [{ id: 'e', title: 'Announce' }] }), '--name more');
  const board = await served(repo);
  const acts = [
    ['answer', { choice: 'code', note: 'Shorter\r\nand clearer' }],
    ['correct', { choice: 'error_code' }],
    ['proposal', { choice: 'accept' }],
    ['pause'],
    ['resume'],
    ['budget', { usd: '.5' }],
  ];
  for (const [name, typed] of acts)
    expect(await board.act({ ...formOf(await board.view(), name), ...typed })).toMatchObject({ status: 200 });

  const { entries } = await repo.ok('log --limit 6');
  expect(entries.map(({ command, actor }) => `${command}, ${actor.kind} ${actor.id}`).sort()).toEqual(
    ['gate answer', 'gate answer', 'goal edit', 'goal pause', 'goal resume', 'proposal accept'].map(
      (command) => `${command}, person maintainer`,
    ),
  );
  expect((await repo.ok('gate show g')).gate).toMatchObject({
    answer: { choice: 'error_code', by: 'maintainer' },
    replaced: [{ choice: 'code', note: 'Shorter\nand clearer' }],
  });
  expect((await repo.ok('goal show')).goal).toMatchObject({ status: 'active', budget_usd: 0.5 });
  expect(await board.words()).toMatch(/nothing yet of \$0\.50.*Announce.*error_code maintainer.*code replaced/);
});

test('an answer that holds a token is refused', async () => {
  const { repo } = await project();
  const [board, token] = [await served(repo), `ghp_${'a1'.repeat(18)}`];
  const reply = await board.act({ ...formOf(await board.view(), 'answer'), choice: 'code', note: token });
  expect(JSON.stringify(reply)).toContain('a GitHub token');
  expect(repo.git('log -p loopx/state')).not.toContain(token);
  expect((await repo.ok('gate show g')).gate.status).toBe('open');
});

test('a button rejects a Gate and takes the words as what to do instead', async () => {
  const { repo } = await project();
  const board = await served(repo);
  const page = await board.view();
  expect(page).toContain('name="redirect" value="yes"');
  const form = { ...formOf(page, 'answer'), redirect: 'yes' };
  expect(await board.act({ ...form, note: '' })).toMatchObject({ status: 400 });
  expect(await board.act({ ...form, note: 'Use <b>numbers</b>' })).toMatchObject({ status: 200 });
  expect((await repo.ok('gate show g')).gate.answer).toMatchObject({ choice: 'reject', instead: 'Use <b>numbers</b>' });
  expect(await board.view()).toMatch(/Instead:<\/b> Use &(lt|#60);b/);
});

test('without the key, from another site, or with a bad form, nothing is written', async () => {
  const { repo } = await project();
  const [board, before] = [await served(repo), await revisionOf(repo)];
  const page = (await board.ask('')).body;
  const form = { ...formOf(page, 'answer'), choice: 'code' };
  const status = async (...args) => (await board.act(...args)).status;
  expect(page).not.toContain(board.key);
  for (const authorization of ['', 'Bearer ', 'Bearer 0000-0000-0000-0000', `Bearer ${board.key.slice(0, -1)}`])
    expect(await status(form, { authorization })).toBe(401);
  for (const origin of ['', 'null', 'http://127.0.0.1:1', 'https://example.com'])
    expect(await status(form, { origin })).toBe(403);
  expect(await status(form, { host: 'example.com', origin: 'http://example.com' })).toBe(403);
  expect(await status({ ...form, note: 'x'.repeat(300_000) })).toBe(413);
  for (const wrong of [{ choice: 'maybe' }, { act: 'constructor' }, { id: '' }, { goal: 'other' }])
    expect(await status({ ...form, ...wrong })).toBe(400);
  for (const usd of ['', '0', '-1', '1e9', 'NaN']) expect(await status({ ...formOf(page, 'budget'), usd })).toBe(400);
  expect(await revisionOf(repo)).toBe(before);
  expect(await status(form, { authorization: `Bearer ${board.key.toLowerCase().replaceAll('-', '')}` })).toBe(200);
});

test('a stale page is refused, and told what has happened', async () => {
  const { repo } = await project();
  const proposal = (title) => [...repo.plan({ todos: [{ id: 'e', title }] }), '--name', 'more'];
  await repo.ok('proposal open', proposal('Announce'));
  const board = await served(repo);
  const page = await board.view();
  const refusal = async (name, typed) => {
    const before = await revisionOf(repo);
    const { status, body } = await board.act({ ...formOf(page, name), ...typed });
    expect([status, await revisionOf(repo)]).toEqual([409, before]);
    return body;
  };
  await repo.ok('gate edit g --question "May the field be dropped?" --as-person');
  expect(await refusal('answer', { choice: 'code' })).toContain('out of date: Gate "g" has been edited');
  await repo.ok('gate answer g error_code --as-person');
  expect(await refusal('answer', { choice: 'code' })).toContain('maintainer has answered Gate "g" with "error_code"');
  await repo.ok('goal edit --budget 50');
  expect(await refusal('budget', { usd: '20' })).toContain('the budget is $50.00 now');
  await repo.ok('proposal open', proposal('Delete everything'), '--replace');
  for (const choice of ['accept', 'reject'])
    expect(await refusal('proposal', { choice })).toContain('proposal "more" does something else now');
});

test('a proposal is shown whole, and can be rejected', async () => {
  const { repo } = await project();
  const body = `${'Announce it well. '.repeat(20)}Then delete the database.`;
  await repo.ok('proposal open', repo.plan({ todos: [{ id: 'e', title: 'Announce', body }] }), '--name more');
  const board = await served(repo);
  const page = await board.view();
  expect([page, (await repo.text('proposal diff more')).out]).toEqual(Array(2).fill(expect.stringContaining(body)));
  expect(await board.act({ ...formOf(page, 'proposal'), choice: 'reject' })).toMatchObject({ status: 200 });
  expect((await repo.ok('proposal list')).proposals).toEqual([]);
});

test('a correction offers the old note, and names the work that it reopens before it is written', async () => {
  const todos = [{ id: 'a', title: 'Name the field', scopes: ['names'] }];
  const gates = [{ id: 'g', question: 'Which?', options: ['x', 'y'], scope: 'names' }];
  const { repo } = await project({ plan: { goal: { id: 'ship', objective: 'Ship it' }, todos, gates } });
  await repo.ok('gate answer g x --note "Mind the cache" --as-person');
  await repo.ok('todo done a --summary Named');
  const board = await served(repo);
  const [page, before] = [await board.view('goal=ship&todo=a'), await revisionOf(repo)];
  expect(page).toContain('>Mind the cache</textarea>');
  const form = { ...formOf(page, 'correct'), choice: 'y' };
  const asked = await board.act({ ...form, confirmed: 'yes' });
  const { effects, confirmed } = JSON.parse(asked.body);
  expect([asked.status, effects]).toEqual([428, ['Todo "a" (Name the field) is finished, and is reopened.']]);
  expect(await revisionOf(repo)).toBe(before);
  expect(await board.act({ ...form, confirmed })).toMatchObject({ status: 200 });
  expect(await repo.states()).toEqual({ a: 'ready' });
});

test('a question can be answered on the page of a Todo that it blocks, and of no other', async () => {
  const todos = ['a', 'b'].map((id) => ({ id, title: id }));
  const gates = [{ id: 'g', question: `${'Is it so? '.repeat(30)}The end.`, blocks: ['a'] }];
  const { repo } = await project({ plan: { goal: { id: 'ship', objective: 'Ship it' }, todos, gates } });
  const board = await served(repo);
  expect(await board.view('goal=ship&todo=b')).not.toContain('at_form_answer');
  const page = await board.view('goal=ship&todo=a');
  expect(page).toContain(gates[0].question);
  expect(await board.act({ ...formOf(page, 'answer'), choice: 'approve' })).toMatchObject({ status: 200 });
});

test('where answers come only from GitHub, the board takes none', async () => {
  const { repo, world } = await project({ remote: true });
  const board = await served(repo);
  const form = formOf(await board.view(), 'answer');
  world.byHand({ 'loopx.yaml': 'format: 3\ngithub:\n  answers: github-only\n' });
  expect(await board.view()).not.toContain('name="choice"');
  for (const act of ['answer', 'correct'])
    expect((await board.act({ ...form, act, choice: 'code' })).body).toContain('only as GitHub comments');
});

test('only a person at a terminal is shown a key, and never on standard output', async () => {
  const { repo } = await project();
  async function start(env, confirm) {
    const [stop, seen] = [new AbortController(), { out: '', err: '' }];
    onTestFinished(() => stop.abort());
    const [out, err] = ['out', 'err'].map((name) => (text) => (seen[name] += text));
    await main(['board'], { cwd: repo.dir, env: { ...repo.env, ...env }, out, err, confirm, signal: stop.signal });
    const url = /http\S+/.exec(seen.out)[0];
    const { status } = await fetch(`${url}act`, { method: 'POST', headers: { origin: new URL(url).origin } });
    return { ...seen, status };
  }
  const KEY = /\w{4}(-\w{4}){3}/;
  const [person, piped, agent] = [
    await start({}, () => true),
    await start({}),
    await start({ CLAUDECODE: '1' }, () => true),
  ];
  expect(person).toEqual({ err: expect.stringMatching(KEY), out: expect.not.stringMatching(KEY), status: 401 });
  expect(piped).toMatchObject({ err: expect.stringContaining('not started on a terminal'), status: 403 });
  expect(agent).toMatchObject({ err: expect.stringContaining('an agent started it'), status: 403 });
});

test('the server answers only to its own name and addresses', async () => {
  const { repo } = await project();
  const { ask, url } = await served(repo);
  const { port } = new URL(url);
  const status = async (path, options) => (await ask(path, options)).status;
  expect(await status('', { headers: { host: `localhost:${port}` } })).toBe(200);
  for (const host of ['example.com', `localhost.example.com:${port}`, `127.0.0.1.example.com:${port}`])
    expect(await status('view', { headers: { host } })).toBe(403);
  expect([await status('', { method: 'POST' }), await status('act'), await status('.git/config')]).toEqual([
    405, 404, 404,
  ]);
  for (const taken of [port, 70_000])
    expect((await repo.run(`board --port ${taken}`)).error.code).toBe('port_unavailable');
});
