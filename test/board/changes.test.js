import { expect, test } from 'vitest';
import { renumberLandedLines } from '../../src/engine/supervisor/landed-lines.ts';
import { landing } from './landed.js';
import { formOf, served, wordsOf } from './served.js';

const numbered = (count, word = 'line') => Array.from({ length: count }, (_, n) => `${word} ${n + 1}\n`).join('');
const unnoticed = (file, ...lines) => ({
  broken_lines: {
    search: 'whole',
    tried: 9,
    unnoticed: lines.map((line) => ({ file, line, change: `broke ${line}` })),
  },
});
const marked = (markup) =>
  [...markup.matchAll(/unnoticed" data-new="(\d+)">.*?<code>(.*?)<\/code>/g)].map(([, n, code]) => `${n}: ${code}`);

test('the diff is shown by file and by Todo, with marks that follow their lines, and a person acts on it', async () => {
  const todos = [
    { id: 'a', title: 'Count' },
    { id: 'b', title: 'Move it', depends_on: ['a'] },
  ];
  const { repo, commit, land } = await landing({ todos, files: { 'kind.txt': 'a file\n' } });
  commit('a', { 'first.js': 'const first = true;\n' });
  await land('a', { 'count.txt': numbered(20) }, { ...unnoticed('count.txt', 5, 9), proving_tests: ['counts to 20'] });
  const odd = process.platform === 'win32' ? 'ü b.txt' : 'ü "<b>*\n.txt';
  const moved = `two\nmore\n${numbered(20).replace('line 9\n', 'nine\n')}`;
  const others = {
    [odd]: '<img>\u202e\n',
    'logo.png': Buffer.from([0, 1]),
    'big.txt': numbered(2000),
    'huge.txt': numbered(20_001),
  };
  const tip = await land('b', { 'count.txt': null, 'moved.txt': moved, ...others });
  const board = await served(repo);

  const whole = await board.view('goal=ship&changes=file');
  expect(marked(whole)).toEqual(['7: line 5']);
  expect(wordsOf(whole)).toMatch(/6 files \+22,025.*moved\.txt:7 broke 5 .*count\.txt:9 broke 9 .*has changed since/);
  expect(wordsOf(whole)).toMatch(
    /Show its 2,000 changed lines.*20,001 changed lines are too many.*<img>\ufffd.*logo\.png new It is binary/,
  );
  expect(whole).toContain('<span class="hljs-keyword">const</span> first');
  expect(whole).not.toMatch(/<img|<b>\*/);
  const [, big] = /data-lines="(\w+)">Show its/.exec(whole);
  expect((await board.ask(`lines?goal=ship&changes=file&ids=${big}`)).body.match(/class="line added"/g)).toHaveLength(
    2000,
  );

  const byTodo = await board.view('goal=ship&changes=todo');
  expect(marked(byTodo)).toEqual(['5: line 5', '9: line 9']);
  expect(wordsOf(byTodo)).toMatch(
    /fail without it: counts to 20.*1 Todo built on it: Move it.*Commit 1 of the 2.*first\.js.*Commit 2 of the 2.*count\.txt → moved\.txt/,
  );

  const line = { ...formOf(whole, 'steer'), words: 'Test this', file: 'moved.txt', line: '7', commit: tip };
  for (const wrong of [{ words: ' ' }, { line: '0' }, { commit: 'HEAD' }])
    expect((await board.act({ ...line, ...wrong })).status).toBe(400);
  expect((await board.act(line)).status).toBe(200);
  await repo.ok('todo add --id c --depends-on b Later');
  expect(await board.act(formOf(byTodo, 'revert'))).toMatchObject({
    status: 409,
    body: expect.stringContaining('"a", "b", "c"'),
  });
  const reverted = await board.act({ ...formOf(await board.view('goal=ship&todo=a'), 'revert'), reason: 'Too slow' });
  expect(reverted.body).toContain('A run takes "a", "b", "c" out');
  expect((await repo.ok('goal show')).goal.requests.map(({ text }) => text)).toEqual([
    `Test this\n(about line 7 of "moved.txt", as of ${tip.slice(0, 12)})`,
    expect.stringMatching(/^Take out "a".*Too slow$/),
  ]);
});

test("another clone fetches the code, and leaves the base branch's commits out", async () => {
  const { repo, world, change, land } = await landing({ todos: [{ id: 'a', title: 'A' }], remote: true });
  const reader = world.clone();
  await land('a', { 'ours.txt': 'ours\n' });
  repo.git('switch -q main');
  repo.push({ 'theirs.txt': 'theirs\n' });
  reader.git('fetch -q origin main');
  repo.git('switch -q -');
  repo.git('merge -q --no-edit main');
  repo.git('push -q origin HEAD');
  await change((_, g) => Object.assign(g.progress, { tip: repo.git('rev-parse HEAD') }));
  const board = await served(reader);
  await expect.poll(() => board.words('changes=file'), { timeout: 20_000 }).toMatch(/1 file .*ours\.txt/);
});

test("among other people's commits, the view by file has all the Goal's files and no others", async () => {
  const todos = ['a', 'b'].map((id) => ({ id, title: id }));
  const { repo, land } = await landing({ todos, into: 'main', files: { 'old.txt': numbered(20) } });
  const start = repo.git('rev-parse HEAD');
  const first = await land('a', { 'a.txt': numbered(3), 'old.txt': numbered(21) }, unnoticed('a.txt', 2));
  // Somebody commits on what they had before, and pulls.
  repo.git('reset -q --hard', start);
  repo.commit({ 'theirs.txt': 'theirs\n' });
  repo.git('merge -q --no-edit', first);
  repo.commit({ 'old.txt': null, 'new.txt': numbered(21), 'a.txt': `above\n${numbered(3)}` });
  const tip = await land('b', { 'b.txt': 'b\n' });
  const page = await (await served(repo)).view('changes=file');
  expect(page.match(/(?<=data-path=")[^"]+/g).toSorted()).toEqual(['a.txt', 'b.txt', 'new.txt']);
  expect(marked(page)).toEqual(['3: line 2']);
  expect(wordsOf(page)).toContain(`git log -p '--grep=^Loopx-Goal: ship$' ${start.slice(0, 10)}..${tip.slice(0, 10)}`);
});

test('lines that moved as their work landed get the numbers of the commit that landed', async () => {
  const { repo, change, commit, land } = await landing({ todos: [{ id: 'a', title: 'A' }] });
  const offered = { commit: commit('other', { 'count.txt': numbered(9) }), tree: repo.git('rev-parse HEAD^{tree}') };
  const merged = await land('a', { 'count.txt': `above\n${numbered(9)}` }, unnoticed('count.txt', 5));
  await change((tx, g) => tx.setFinished(g, 'a', { ...tx.finished(g, 'a'), code: { ...offered, merged } }));
  const board = await served(repo);
  expect(marked(await board.view('changes=file'))).toEqual(['6: line 5']);
  await renumberLandedLines(await repo.session(), ['a']);
  expect((await repo.ok('todo show a')).todo.broken_lines).toMatchObject({ commit: merged, unnoticed: [{ line: 6 }] });
  expect(marked(await board.view('changes=file'))).toEqual(['6: line 5']);
});

test('a plan is shown whole, and neither an approval nor steering starts one that was not seen', async () => {
  const title = `${'Long '.repeat(30)}and its end`;
  const { repo, change } = await landing({ todos: [{ id: 'a', title, body: 'With care' }] });
  await change((_, g) => Object.assign(g.goal, { approve_plan: true }));
  const board = await served(repo);
  const page = await board.view();
  expect(wordsOf(page)).toMatch(
    /May this plan start\?.*and its end.*With care.*approve the plan.*changed, and then it starts/,
  );
  await repo.ok('todo edit a --title', [`${title}, and more`]);
  expect((await board.act({ ...formOf(page, 'answer'), choice: 'approve' })).status).toBe(409);
  expect((await board.act({ ...formOf(page, 'steer'), words: 'Shorter' })).status).toBe(409);
  expect((await board.act({ ...formOf(await board.view(), 'answer'), choice: 'approve' })).status).toBe(200);
  expect((await repo.ok('goal show')).goal.approve_plan).toBe(false);
});
