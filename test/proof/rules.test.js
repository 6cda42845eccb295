import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../src/app/config/parse.ts';
import { lineText } from '../../src/core/hand-over/fit.ts';
import { changedTestsSections } from '../../src/core/hand-over/work.ts';
import { changedChecks, recordCheckChanges, todosChangingOldTests } from '../../src/core/proof/check-change.ts';
import { withOldSettings } from '../../src/core/proof/manifest.ts';
import { matchesAny, parseGlob, pathsOutside, scopesOverlap, scopeWithin } from '../../src/core/scope.ts';
import { submitWork } from '../../src/core/todo/done.ts';
import { addTodo, answerGate, deferTodo, dropTodo, editTodo, reopenTodo, supersedeTodo } from '../../src/index.ts';
import { givenExample, givenGoal } from '../support/rules.js';

describe('globs', () => {
  test.each([
    [
      ['src/**', '!src/secret/**'],
      ['src/a', 'src/.b/c'],
      ['README.md', 'src/secret/s'],
    ],
    [
      ['src/', '!secret', 'src/secret/open'],
      ['src/a', 'src/secret/open'],
      ['src/x/secret/s', 'src/secret/s'],
    ],
    [['!*.lock'], ['a', 'b/c'], ['yarn.lock', 'b/Cargo.lock']],
    [['*.md'], ['a.md', 'docs/a.md'], ['a.mdx']],
    [
      ['/*.md', './README'],
      ['a.md', 'README'],
      ['docs/a.md', 'docs/README'],
    ],
    [['app/(auth)/**', 'pages/[id].tsx'], ['app/(auth)/page.tsx', 'pages/[id].tsx'], ['app/auth/page.tsx']],
    [
      ['{src,lib}/**/*.{js,ts}', 'a[[]b'],
      ['src/a.js', 'lib/x/y.ts', 'a[b'],
      ['bin/a.js', 'src/a.md'],
    ],
    [['src\\core\\'], ['src/core/a'], ['src/cores']],
  ])('%j allows %j and not %j', (typed, inside, outside) => {
    expect(pathsOutside(typed.map(parseGlob), [...inside, ...outside])).toEqual(outside);
  });

  test('a glob that would make a backtracking matcher hang gets an answer', () => {
    expect(matchesAny([`${'*a'.repeat(12)}b`], `b${'a'.repeat(60)}`)).toBe(false);
    expect(matchesAny([`${'{a,a*}'.repeat(30)}b`, `${'+(a|aa)'.repeat(12)}b`], 'a'.repeat(60))).toBe(false);
    expect(matchesAny([`${'*a'.repeat(12)}b`], `${'a'.repeat(60)}b`)).toBe(true);
  });

  test('a scope that counts as narrower allows no more, and scopes that count as apart share no file', () => {
    const pathOf = (names) =>
      fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
    const glob = fc.tuple(fc.constantFrom('', '', '!'), pathOf(['a', 'b', 'a.js', '*', '**', '*.js', '*.md']));
    const scope = fc.array(
      glob.map((parts) => parts.join('')),
      { minLength: 1, maxLength: 3 },
    );
    const paths = ['', 'a/', 'b/', 'a/a/', 'a/b/', 'b/a/', 'a/b/a/'].flatMap((folder) =>
      ['a', 'b', 'c', 'a.js', 'b.md'].map((name) => folder + name),
    );
    const allowed = (globs) => paths.filter((path) => matchesAny(globs, path));
    const rule = fc.property(scope, scope, (first, second) => {
      if (scopeWithin(first, second)) expect(pathsOutside(second, allowed(first))).toEqual([]);
      if (!scopesOverlap(first, second)) expect(allowed(first).filter((path) => matchesAny(second, path))).toEqual([]);
    });
    fc.assert(rule, { seed: 12, numRuns: Number(process.env.LOOPX_RUNS ?? 400) });
  });

  test.each(['../up', 'src/{a,b', 'a[b', '!'])('%s is named when it is set', async (glob) => {
    await expect(givenGoal().person.call(addTodo, { title: 'A', write_scope: [glob] })).toBeRefused('invalid_glob');
  });
});

test.each([
  ['checks:\n  test: { run: x, files: ["test/{a"] }', /never closed/],
  ['stall: soon', /soon/],
  ['setup: { run: x, timeout: long }', /long/],
  ['agent: { with: [claude], run: x }', /with and run/],
])('the config %j is refused', (text, message) => {
  expect(() => parseConfig(text)).toThrow(message);
});

describe('the files of a check', () => {
  test('of a manifest, only the test settings go back', () => {
    const old = { scripts: { test: 'npm run unit', unit: 'vitest', build: 'a' } };
    const now = {
      scripts: { test: 'npm run unit', unit: 'true', pretest: 'rm -r test', build: 'b' },
      dependencies: { x: '1' },
    };
    expect(JSON.parse(withOldSettings('package.json', JSON.stringify(old), JSON.stringify(now), 'npm test'))).toEqual({
      scripts: { ...old.scripts, build: 'b' },
      dependencies: { x: '1' },
    });
    const toml = '[project]\r\ndependencies = ["x"]\r\n[tool.pytest.ini_options]\r\naddopts = "-k nothing"\r\n';
    expect(withOldSettings('pyproject.toml', '[project]\n', toml, 'pytest')).toBe('[project]\ndependencies = ["x"]\n');
  });

  test('a Goal with a branch of its own shows a changed check in its pull request, and asks nobody', async () => {
    const goal = givenGoal({ checks: ['test'] }).withTodo('a');
    goal.given((_, g) => Object.assign(g.goal, { into: 'loopx/goal/ship', base: 'main' }));
    const one = goal.agent('one');
    const weakened = [{ check: 'test', paths: ['test/a.js'], diff: '-assert', digest: 'd', output: '' }];
    const offer = {
      summary: 'Done',
      done: true,
      work: one.work({ changed: true, code: { pushed: true } }),
      proof: { weakened, reason: 'Obsolete' },
    };
    const runs = [{ check: 'test', result: 'passed', summary: 'passed', digest: 'd' }];
    await one.write((tx, g) => submitWork(tx, g, g.todos.get('a'), offer, runs));
    expect([goal.gates(), goal.look(changedChecks)]).toMatchObject([
      [],
      [{ todo: 'a', reason: 'Obsolete', paths: ['test/a.js'] }],
    ]);
  });

  const OLD = 'Old tests that were changed or removed, with the reason';
  const NEW = 'Tests that this Goal added and later changed or removed, with the reason';
  const losing = (...lost_tests) => ({ paths: ['t.js'], lost_tests });

  test.each([
    ['a test that it added', {}, losing('t.js > new (missing)'), { [NEW]: '"t.js > new" (removed)' }],
    [
      'both kinds',
      {},
      losing('t.js > old (skipped)', 't.js > new (missing)'),
      { [OLD]: '"t.js > old" (skipped)', [NEW]: '"t.js > new" (removed)' },
    ],
    ['a file that it added, beside a new one', {}, { paths: ['a.sh', 'b.sh'] }, { [NEW]: '"a.sh" (changed)' }],
    [
      'more files than its record holds',
      {},
      { paths: ['a.sh', ...Array(49).fill('b.sh')] },
      { [OLD]: '"a.sh" (changed)' },
    ],
    ['nothing but a new file', {}, { paths: ['b.sh'] }, { [OLD]: '"b.sh" (changed)' }],
    [
      'a test that a revert brought back',
      { reverts: ['x'] },
      losing('t.js > new (missing)'),
      { [OLD]: '"t.js > new" (removed)' },
    ],
  ])('only tests from before the Goal are called old, where a Todo changes %s', (_, ofFirst, change, expected) => {
    const goal = givenGoal({ checks: ['test'] })
      .withTodo('a')
      .withTodo('b');
    const [sections, called] = goal.look((tx, g) => {
      const [a, b] = [
        Object.assign(g.todos.get('a'), ofFirst),
        Object.assign(g.todos.get('b'), { status: 'in_review' }),
      ];
      recordCheckChanges(tx, g, a, { weakened: [], added: ['a.sh', 't.js > new'] });
      const weakened = [{ check: 'test', diff: '-', digest: 'd', ...change }];
      recordCheckChanges(tx, g, b, { weakened, reason: 'Why', added: ['b.sh'] });
      return [changedTestsSections([a, b]), todosChangingOldTests(tx, g)];
    });
    expect(sections.flatMap(({ title, lines }) => lines.map((line) => [title, lineText(line)]))).toEqual(
      Object.entries(expected).map(([title, line]) => [title, `${line}: Why`]),
    );
    expect(called).toEqual(OLD in expected ? ['b'] : []);
  });
});

describe('no edit of a Todo is a way around it', () => {
  test('`prove` needs a check, passes to a successor, and is lifted only by a person', async () => {
    const goal = givenGoal()
      .withTodo('a', { prove: true, checks: ['test'] })
      .withTodo('b');
    const one = goal.agent('one');
    await expect(one.call(editTodo, { id: 'b', prove: true })).toBeRefused('no_checks');
    await expect(one.call(addTodo, { id: 'c', title: 'C', prove: true })).rejects.toMatchObject({
      next: ['loopx todo add "TITLE" --id c --prove --check NAME'],
    });
    await expect(one.call(editTodo, { id: 'a', prove: false })).toBeRefused('person_required');
    expect((await one.call(supersedeTodo, { id: 'a', by: 'b' })) && goal.todo('b').prove).toBe(true);
    await expect(one.complete('b', { changed: true })).toBeRefused('not_proved', { exit: 3 });
  });

  test('an effect stands when its Todo is dropped and reopened', async () => {
    const goal = givenGoal().withTodo('a', { effects: ['release:v1'] });
    await goal.person.call(dropTodo, { id: 'a' });
    await goal.person.call(reopenTodo, { id: 'a' });
    await expect(goal.agent('one').complete('a')).toBeRefused('effect_pending');
  });

  test('only a person lifts a deferral that waits behind a Gate', async () => {
    const goal = givenExample().withTodo('e');
    const one = goal.agent('one');
    await expect(one.call(reopenTodo, { id: 'd' })).toBeRefused('person_required');
    await expect(one.call(editTodo, { id: 'd', defer_until: '' })).toBeRefused('person_required');
    await expect(one.call(deferTodo, { id: 'd', until: 'at:2001-01-01' })).toBeRefused('person_required');
    await one.call(supersedeTodo, { id: 'd', by: 'e' });
    expect(goal.todo('e').defer_until).toBe('todo_done:c');
    await goal.person.call(answerGate, { id: 'g', choice: 'code' });
    expect((await one.call(reopenTodo, { id: 'e' })).todo.state).toBe('ready');
  });

  test('work in review goes back to work when more is asked of it', async () => {
    const goal = givenGoal({ done_when: 'merged' }).withTodo('a');
    await goal.agent('one').takeTurn({ changed: true, code: { pushed: true, branch: 'work' } });
    expect((await goal.person.call(editTodo, { id: 'a', priority: 0 })).todo.state).toBe('in_review');
    const { todo, warnings } = await goal.person.call(editTodo, { id: 'a', body: 'On Windows too' });
    expect([todo.state, warnings]).toEqual(['ready', [expect.stringContaining('goes back to work')]]);
  });
});

test('several Todos are dropped in one commit, and nobody is asked about one that goes too', async () => {
  const goal = givenGoal()
    .withTodo('a')
    .withTodo('b', { depends_on: ['a'] })
    .withTodo('c');
  await expect(goal.person.call(dropTodo, { id: 'a', more: ['nope'] })).toBeRefused('unknown_todo');
  const { todos } = await goal.person.call(dropTodo, { id: 'a', more: ['b', 'A'] });
  expect([todos.map(({ id }) => id), goal.states(), goal.gates()]).toEqual([
    ['a', 'b'],
    { a: 'dropped', b: 'dropped', c: 'ready' },
    [],
  ]);
});

test('in a Goal with `--review`, only a job or a person completes a Todo', async () => {
  const goal = givenGoal().withTodo('a');
  goal.given((_, g) => Object.assign(g.goal, { review: true }));
  await expect(goal.agent('one').takeTurn({ changed: true })).rejects.toMatchObject({ code: 'review_missing' });
});
