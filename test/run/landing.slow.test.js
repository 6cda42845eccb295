import { expect, test } from 'vitest';
import { served } from '../board/served.js';
import { soakTest } from '../support/soak.js';
import {
  branches,
  calls,
  filesOn,
  fresh,
  homeFile,
  INTO,
  landed,
  night,
  openGates,
  planFile,
  run,
  scripted,
  until,
} from './support.js';

/** The log to which the board leads from a Todo's failure. */
async function linkedLog(repo, todo) {
  const board = await served(repo);
  const [, log] = /log=([\w-]+)">the whole log of this run/.exec(await board.view(`goal=ship&todo=${todo}`));
  return JSON.parse((await board.ask(`log?goal=ship&log=${log}`)).body).markup;
}

test('work that fails only in combination is found by halving, and goes back with the output', async () => {
  const clash = 'if [ -e a.txt ] && [ -e d.txt ]; then echo "Error: a and d clash"; exit 1; fi';
  const together = (id) => `echo ${id} > ${id}.txt; await '[ $(wc -l < "$HOME/calls") -ge 4 ]'`;
  const { world, repo, code } = await night({
    todos: ['a', 'b', 'c', 'd'],
    config: { checks: { test: { run: clash } } },
    steps: Object.fromEntries([...'abcd'].map((id) => [id, [together(id), `mv ${id}.txt ${id}2.txt`]])),
    input: { jobs: 4 },
  });
  expect(landed(code).toSorted()).toEqual(['a', 'b', 'c', 'd']);
  const [again, ...others] = calls(world).slice(4);
  expect([['a', 'd'].includes(again), others]).toEqual([true, []]);
  expect(homeFile(world, `packet-${again}-2`)).toContain('Error: a and d clash');
  expect(await linkedLog(repo, again)).toContain('Error: a and d clash');
});

soakTest('a build that fails only at landing has its log on the board', async () => {
  const build = 'if [ -e a.txt ] && [ -e b.txt ]; then echo "Error: a and b clash"; exit 1; fi';
  const together = (id) => `echo ${id} > ${id}.txt; await '[ $(wc -l < "$HOME/calls") -ge 2 ]'`;
  const { world, repo } = await night({
    todos: ['a', 'b'],
    config: { build },
    steps: Object.fromEntries([...'ab'].map((id) => [id, [together(id), `mv ${id}.txt ${id}2.txt`]])),
    input: { jobs: 2 },
  });
  expect(await linkedLog(repo, calls(world)[2])).toContain('Error: a and b clash');
});

test('the default branch is merged in, and a conflict with it becomes a Todo', async () => {
  const made = fresh({ config: {} });
  const other = made.world.clone();
  const steps = {
    a: `echo ours > README.md; cd ${other.dir}; echo theirs > README.md; git commit -qam Theirs; git push -q`,
    'merge-base-1': 'grep -q "^<<<<<<<" README.md && echo both > README.md',
  };
  await run(made.repo, { plan: planFile(made.repo, ['a']), command: scripted(made.world, steps) });
  const resolver = calls(made.world)[1];
  expect(['a', 'merge-base-1']).toContain(resolver);
  expect(made.code.git('rev-list --count', `${INTO}..main`)).toBe('0');
  expect(made.code.git('show', `${INTO}:README.md`)).toBe(resolver === 'a' ? 'ours' : 'both');
});

test('a default branch that fails by itself is left out, and a push to into is adopted', async () => {
  const { world, repo, code, again } = await night({
    todos: ['a', 'b'],
    steps: { b: ['result "question: Go on?"', 'cp mine b.txt'] },
  });
  const person = world.clone();
  person.push({ broken: '' });
  person.git('switch -q', INTO);
  person.push({ mine: 'by hand\n' });
  await repo.ok(`gate answer ${(await openGates(repo))[0].id} approve --as-person`);

  const { said, goals } = await again();

  expect(said).toContain('main fails the checks by itself');
  expect(filesOn(code)).toEqual(['.loopx/config.yaml', 'README.md', 'a.txt', 'b.txt', 'mine']);
  expect(goals[0].waiting_on[0].what).toContain('waits to be merged');
});

test('two machines serve one Goal, and each Todo lands once', async () => {
  const { world, repo, code } = fresh({ config: {} });
  const ids = [...'abcdef'];
  const input = { plan: planFile(repo, ids), command: scripted(world), jobs: 2 };
  await Promise.all([run(repo, input), run(world.clone(), input)]);
  await run(repo, input);
  expect([landed(code).toSorted(), calls(world).toSorted()]).toEqual([ids, ids]);
  expect(branches(code)).toEqual([INTO, 'loopx/state', 'main']);
});

test('landing on the default branch keeps the closing Gate, with the state on another remote', async () => {
  const { world, repo, code } = fresh({ config: {} });
  world.home.git('init -q --bare state.git');
  await repo.ok('init --remote', [world.at('state.git').dir]);
  const command = scripted(world, { audit: `result 'findings: [{ item: 1, met: true, saw: It reads well }]'` });
  const plan = planFile(repo, ['a'], { acceptance: ['It reads well'] });
  await run(repo, { plan, command, into: 'main' });
  expect([landed(code, 'main'), branches(code)]).toEqual([['a'], ['main']]);

  const [gate] = await openGates(repo);
  await repo.ok(`gate answer ${gate.id} approve --as-person`);
  expect((await run(repo, { command })).stopped).toBe('closed');
});

soakTest('--all serves every open Goal, and their configs do not conflict', async () => {
  const { world, repo, code } = fresh();
  const command = scripted(world);
  await run(repo, { plan: planFile(repo, ['a']), command, test: 'true' });
  await run(repo, { plan: planFile(repo, ['b'], { id: 'other', objective: 'Other' }), command, test: 'exit 0' });
  const merge = (branch) => {
    repo.git('pull -q --no-rebase --no-edit origin', branch);
    repo.git('push -q');
  };
  merge(INTO);
  const { goals } = await run(repo, { all: true });
  expect(goals.map(({ goal_id, status }) => [goal_id, status]).toSorted()).toEqual([
    ['other', 'active'],
    ['ship', 'closed'],
  ]);

  merge('loopx/goal/other');
  expect((await run(repo, { all: true })).stopped).toBe('closed');
  expect(filesOn(code, 'main')).toEqual(expect.arrayContaining(['a.txt', 'b.txt']));
});

soakTest('under --all, a Goal that waits for an answer and then cannot be served holds no other up', async () => {
  const { world, repo, code } = fresh();
  const command = scripted(world, { a: ['result "question: Go on?"', 'touch a.txt'] });
  await run(repo, { plan: planFile(repo, ['a']), command, test: 'true' });
  await repo.ok(`gate answer ${(await openGates(repo))[0].id} approve --as-person`);
  await repo.ok('goal apply', [planFile(repo, ['b'], { id: 'other', objective: 'Other' })]);
  const ask = () => until(() => landed(code).length).then(() => 'no');
  repo.push({ 'package.json': '{}' });

  const { stopped, goals, said } = await run(repo, { all: true }, { ask });

  expect([stopped, goals.map(({ goal_id }) => goal_id).toSorted(), landed(code)]).toEqual([
    'idle',
    ['other', 'ship'],
    ['a'],
  ]);
  expect(said).toContain('Goal "other" is left alone. There is no check');
});

test('--all tries a Goal again once it or the default branch has changed, and not before', async () => {
  const { world, repo, code } = fresh({ config: { setup: 'test -e mended || { echo >> "$HOME/tries"; exit 1; }' } });
  await repo.ok('init');
  await repo.ok('goal apply', [planFile(repo, ['a'])]);
  const stop = new AbortController();
  const on_event = ({ kind }) => kind === 'landed' && stop.abort();
  // Each failure of `setup` is tried again once.
  const tries = () => homeFile(world, 'tries').length / 2;
  const input = { all: true, until_idle: false, command: scripted(world) };

  const running = run(repo, input, { on_event, signal: stop.signal });
  await until(() => tries() >= 1);
  await repo.ok('goal edit --objective Reworded --as-person');
  await until(() => tries() >= 2);
  repo.push({ mended: '' });
  await running;
  expect([tries(), landed(code)]).toEqual([2, ['a']]);
});

soakTest('a forced push to into is reported and adopted, and a deleted into comes back with its work', async () => {
  const { world, code, again } = await night({ todos: ['a', 'b'] });
  code.git('update-ref', [`refs/heads/${INTO}`, `${INTO}^`]);
  expect((await again()).said).toContain(`${INTO} was rewritten`);

  code.git('branch -D', INTO);
  world.clone().push({ later: '' });
  const { stopped } = await run(world.clone(), { command: scripted(world) });
  expect([stopped, landed(code)]).toEqual(['idle', ['a']]);
});

soakTest('an unnoticed line has its number in the commit that landed, before any audit', async () => {
  const lib = 'exports.one = 1;\n\n\n\n\nexports.two = 2;\n';
  const long = 'exports.long = (words) =>\n  words.filter((word) => word.length > 4).length;';
  const check =
    "require('node:test')('long', () => require('node:assert').equal(require('./lib').long(['a', 'longer']), 1));";
  const { repo, code } = await night({
    todos: ['a', 'b', { id: 'c', depends_on: ['a', 'b'] }],
    files: { 'lib.js': lib, 'one.test.js': "require('node:test')('loads', () => void require('./lib'));\n" },
    config: { checks: { test: { run: 'node --test' } } },
    steps: {
      a: `await 'git --git-dir "$HOME/remote.git" grep -q Above ${INTO}'; echo "${long}" >> lib.js; echo "${check}" > long.test.js`,
      b: `await 'grep -qx a "$HOME/calls"'; { echo '// Above'; cat lib.js; } > new; mv new lib.js; result 'untested: It is a comment'`,
      c: `result 'question: Go on?'`,
    },
    input: { jobs: 2 },
  });
  const { todo } = await repo.ok('todo show a');
  const [{ file, line }] = todo.broken_lines.unnoticed;
  expect(todo.broken_lines.commit).toBe(todo.code.merged);
  expect(code.git('show', `${INTO}:${file}`).split('\n')[line - 1]).toContain('word.length > 4');
});
