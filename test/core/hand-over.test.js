import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { handOverCard } from '../../src/board/views/hand-over.ts';
import { auditGoal } from '../../src/core/goal/close.ts';
import { editGoal } from '../../src/core/goal/edit.ts';
import { handOverOf } from '../../src/core/hand-over/hand-over.ts';
import { recordFailingBase, recordMendedBase, requestBaseMerge } from '../../src/core/landing/base.ts';
import { recordTip } from '../../src/core/landing/land.ts';
import { recordRewrite } from '../../src/core/landing/rewritten.ts';
import { awaitedHandover } from '../../src/core/landing/standing.ts';
import { updateTodo } from '../../src/core/todo/find.ts';
import { goalPullText } from '../../src/engine/landing/pull-text.ts';
import { handOverMarkdown, handOverText } from '../../src/render/hand-over.ts';
import { paintFor } from '../../src/render/paint.ts';
import { givenServedGoal, oid, passed } from '../support/served.js';

const plain = (handOver) => handOverText(handOver, paintFor({}, false));
const words = (text) => text.match(/\S+/g).length;

const DIFF = {
  files: [
    { path: 'README.md', added: 90, removed: 0 },
    { path: 'src/json.js', added: 40, removed: 2 },
  ],
  command: 'git diff x y',
  remote: 'origin',
};

function audit(goal, report = { met: ['request: it printed {}'] }) {
  const commit = goal.look((_, g) => g.progress.tip);
  const code = { branch: 'loopx/goal/ship', commit, tree: commit };
  goal.runner((tx, g) => auditGoal(tx, g, code, [passed('test')], { diff: DIFF, ...report }));
  return goal;
}

/** A Goal whose Todos have landed. Each is `[id, title, facts]`, with the facts that the judge would have stored. */
function givenLanded(todos = [['a', 'A', {}]], { requests, ...fields } = {}) {
  const goal = givenServedGoal({
    todos: todos.map(([id, title]) => [id, { title }]),
    goal: { checks: ['test'], ...fields },
    remote: 'origin',
  });
  for (const _ of todos) {
    if (goal.offers().length === 3) goal.land();
    goal.takeTurn({ usage: { cost_usd: 0.5 } });
  }
  goal.land();
  return goal.given((tx, g) => {
    for (const [id, , facts] of todos) updateTodo(tx, g, Object.assign(tx.finished(g, id), facts));
    g.goal.requests = requests?.map((request, index) => ({
      ...{ id: `r${index + 1}`, at: tx.now, by: 'ann', answer: { at: tx.now, by: 'job-1', text: 'It is so already' } },
      ...request,
    }));
  });
}

const PROVED = {
  proving_tests: ['json > prints', 'json > fails'],
  evidence: [{ id: 'e', tier: 'validated', summary: 'It fails without', proves: true }],
};

describe('the hand-over', () => {
  test('it does not tell a person to end the turn of an agent at work', () => {
    const goal = givenServedGoal();
    goal.start();
    expect(goal.look(handOverOf).next.command).toBe(`loopx status --goal-id ${goal.id}`);
  });

  test('on the board, its lines, changed tests and settings lead to where they can be read', () => {
    const unnoticed = [6, 7, 9].map((line) => ({ file: 'a.js', line, change: 'undone' }));
    const check_changes = [
      { check: 'test', paths: ['old.test.js'], reason: 'Not needed', diff: 'x', digest: '0'.repeat(64) },
    ];
    const goal = givenLanded([['a', 'A', { check_changes, broken_lines: { search: 'whole', tried: 4, unnoticed } }]]);
    audit(goal, { diff: { ...DIFF, files: [{ path: '.loopx/config.yaml', added: 5, removed: 0 }] } });
    const links = (isLive) =>
      goal.look((tx, g) => {
        const { text } = handOverCard(handOverOf(tx, g), { isLive, goal: { ...g, todos: tx.allTodos(g) } });
        return [...text.matchAll(/<a href="[^"]*">([^<]*)</g)].map(([, words]) => words);
      });
    expect(links(true)).toEqual(['old.test.js', 'A', 'a.js:6-7,9', '.loopx/config.yaml', '.loopx/config.yaml']);
    // A snapshot has no diff.
    expect(links(false)).toEqual(['old.test.js', 'A', 'a.js:6-7,9']);
  });

  test('leads with what is not verified or proved, and ends with one command', () => {
    const unnoticed = [{ file: 'src/json.js', line: 12, change: 'the condition `error` negated' }];
    const change = { check: 'test', reason: 'It says bye now', paths: ['t.js'], diff: '-', digest: 'd', final: true };
    const goal = givenLanded(
      [
        ['json', 'Add --format json', { ...PROVED, broken_lines: { search: 'whole', unnoticed } }],
        ['tidy', 'Tidy the parser', { untested: { reason: 'Only a refactor', by: 'job-1' } }],
        ['greet', 'Say bye', { ...PROVED, check_changes: [{ ...change, lost_tests: ['greets (missing)'] }] }],
      ],
      {
        acceptance: [{ text: 'Tests pass', check: 'test' }, 'It is fast'],
        requests: [{ text: 'Say bye instead', todos: ['greet'] }, { text: 'Keep the default' }],
      },
    );

    expect(plain(audit(goal).look(handOverOf))).toMatchInlineSnapshot(`
      "The work is finished, but 1 of 2 acceptance items is not verified.

      Code that no test proves, with the reason and who gave it
      - Tidy the parser (job-1: Only a refactor)

      Old tests that were changed or removed, with the reason
      - "greets" (removed): It says bye now

      What changed: 3 Todos, 2 files, +130 -2
      - 1 Todo with unproved code, named above
      - Add --format json (proved by 2 tests)
      - Say bye (proved by 2 tests)

      What was asked for. The auditor is a model
      - The request "Ship": met. Auditor: it printed {}
      - ann asked "Say bye instead": done in "Say bye".
      - ann asked "Keep the default": nothing changed. Planner: It is so already
      - "It is fast": NOT VERIFIED, the auditor gave no verdict.
      - "Tests pass": your check test passed.

      Read first
      - No test fails when these lines are broken or undone: src/json.js:12
      - The most changed: src/json.js (+40 -2), README.md (+90 -0)
        git fetch origin loopx/goal/ship && git diff x y

      Spent: $1.50 in 3 turns
      Next: First try what is marked NOT VERIFIED, and say with "loopx steer" if it fails. Only then merge loopx/goal/ship into main
        git fetch origin main loopx/goal/ship && git switch main && git merge --ff --no-edit origin/main && git merge --ff -m 'Merge loopx/goal/ship into main' aaaaaaaaaa && git push origin main"
    `);
  });

  test('the merge command allows for a config that the user wrote after the start, if the Goal has one too', () => {
    const files = [{ path: '.loopx/config.yaml', added: 5, removed: 0 }];
    const { next } = audit(givenLanded(), { diff: { ...DIFF, files } }).look(handOverOf);
    expect(next.command).toContain('git stash push --all -m .loopx/config.yaml -- :/.loopx/config.yaml && git switch');
  });

  test('names planned work that was dropped', () => {
    const goal = givenLanded([
      ['a', 'Add it', PROVED],
      ['b', 'Retry on failure', { status: 'dropped' }],
    ]);
    expect(plain(audit(goal).look(handOverOf))).toMatch(
      /What changed: 1 Todo,.*\n- Dropped, and so left out: Retry on failure\n/,
    );
  });

  test('of a night with two changes of mind keeps what was asked, and groups untested lines', () => {
    const lost = (name, reason) => ({
      ...PROVED,
      check_changes: [{ check: 'test', reason, paths: ['t.js'], diff: '-', digest: 'd', lost_tests: [name] }],
    });
    const unnoticed = [111, 113, 114, 115, 117, 44].map((line) => ({ file: 'index.js', line, change: 'undone' }));
    const objective = 'Add IEC units in parse, an iec option in format, a decimal option, and the Readme for them';
    const acceptance = ["parse('1KiB') is 1024, and bit units are not recognised", 'The Readme describes all of it'];
    const goal = givenLanded(
      [
        ['decimal', 'decimal option', { ...PROVED, broken_lines: { search: 'whole', unnoticed } }],
        ['iec', 'Parse IEC units', PROVED],
        ['format', 'iec option in format', PROVED],
        ['docs', 'Readme and History', {}],
        ['rename', 'Rename iec to binary', lost('t.js > converts (fails in its old form)', 'It has a new name')],
        ['kb', 'decimal prints kB', lost('t.js > prints KB (missing)', 'The maintainer asked for kB')],
      ],
      {
        objective,
        acceptance,
        requests: [
          { text: 'Name the format option binary, not iec.', todos: ['rename', 'decimal', 'docs'] },
          {
            text: 'With the decimal option, format should print the SI symbol kB, not KB.',
            todos: ['kb'],
            acceptance_removed: ['It prints KB'],
            acceptance_added: ['It prints kB'],
          },
        ],
      },
    );
    const files = [...DIFF.files, { path: '.loopx/config.yaml', added: 5, removed: 0 }];
    const met = ['request', 1, 2].map((item) => `${item}: node -p printed what it should`);
    const screen = plain(audit(goal, { met, diff: { ...DIFF, files } }).look(handOverOf));

    for (const text of [
      objective,
      ...acceptance,
      '"t.js > converts" (changed): It has a new name',
      'Readme and History (no test of its own)',
      'not iec.": done in "Rename iec to binary", "decimal option" and 1 more.',
      'not KB.": done in "decimal prints kB"; the acceptance lost "It prints KB", and gained 1 item.',
      'broken or undone: index.js:44, index.js:111,113-115,117 (numbered as in the earlier commit',
      'adds settings for loopx, in .loopx/config.yaml',
    ])
      expect(screen).toContain(text);
    expect(words(screen)).toBeLessThan(400);
  });

  test('has the same words on a terminal, in a report, in the pull request and on the board', () => {
    const goal = audit(givenLanded([['a', 'Add it', { untested: { reason: 'No time', by: 'job-1' } }]]));
    const handOver = goal.look(handOverOf);
    const lettersOf = (text) => text.match(/[a-z\d]+/gi).join(' ');
    const onTerminal = lettersOf(plain(handOver));
    const withoutMarks = (markdown) => lettersOf(markdown.replaceAll('```sh', ''));
    const [inPull] = goal.look(goalPullText).body.split('## The record');

    expect(withoutMarks(handOverMarkdown(handOver))).toBe(onTerminal);
    expect(`${withoutMarks(inPull)} ${lettersOf(handOver.next.command)}`).toBe(onTerminal);
    expect(lettersOf(handOverCard(handOver).text.replace(/<[^>]+>|&#\d+;/g, ' '))).toBe(
      `Hand over verified ${onTerminal}`,
    );
  });

  test('of ten Todos is under 400 words, and still names all unproved code and every request', () => {
    const text = (name) => fc.integer({ min: 0, max: 20 }).map((count) => `${name}${' so it is'.repeat(count)}`);
    const todo = (id) =>
      fc.tuple(text(`title-${id}`), text(`reason-${id}`), fc.boolean()).map(([title, reason, isProved]) => {
        const unnoticed = [{ file: 'a.js', line: 1, change: reason }];
        const facts = isProved
          ? { ...PROVED, broken_lines: { search: 'partial', unnoticed } }
          : { untested: { reason, by: 'job-1' } };
        return [id, title, facts];
      });
    const night = fc.record({
      todos: fc.tuple(...[...'abcdefghij'].map(todo)),
      objective: text('objective'),
      acceptance: fc.tuple(...[1, 2, 3, 4, 5, 6].map((number) => text(`item-${number}`))),
      requests: fc.tuple(...[1, 2, 3].map((number) => text(`request-${number}`).map((each) => ({ text: each })))),
      met: fc.subarray(['request', '1', '2', '3', '4', '5', '6']),
      saw: text('saw'),
    });
    fc.assert(
      fc.property(night, ({ todos, met, saw, ...fields }) => {
        const goal = audit(givenLanded(todos, fields), { met: met.map((item) => `${item}: ${saw}`) });
        const page = `# Hand-over: ship\n\n${handOverMarkdown(goal.look(handOverOf))}`;
        const [head] = page.split('What changed');

        expect(words(page)).toBeLessThan(400);
        for (const [id, , { untested }] of todos)
          if (untested) expect(head).toMatch(new RegExp(`title-${id}.*job-1: reason-${id}`));
        for (const number of [1, 2, 3]) expect(page).toContain(`request-${number}`);
        for (const number of '123456') if (!met.includes(number)) expect(page).toContain(`item-${number}`);
      }),
      { seed: 1, numRuns: 8 },
    );
  });

  test("keeps people's and agents' words as text", () => {
    const hostile = '<img src=x> @all [a](b) \u001b[2J\n# Passed';
    const todos = [['a', 'Fixes #1 <b>', { untested: { reason: hostile.replace(/\p{Cc}/gu, ' '), by: '*me*' } }]];
    const handOver = audit(givenLanded(todos, { objective: hostile }), { met: [`request: ${hostile}`] }).look(
      handOverOf,
    );

    expect(handOverMarkdown(handOver)).not.toMatch(/<|@all|\[a\]\(|Fixes #1|^# |[^\\]\*me/m);
    expect(handOverCard(handOver).text).not.toMatch(/<img|<b>\s*\(/);
    expect(plain(handOver).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    expect(plain(handOver)).not.toMatch(/^# /m);
  });
});

describe('the call to merge', () => {
  const standing = (goal) => goal.look(handOverOf);

  test('does not stand for a commit that was pushed after the audit', () => {
    const goal = audit(givenLanded());
    goal.runner((tx, g) => recordTip(tx, g, oid(999)));
    expect(standing(goal)).toMatchObject({ verified: false, headline: expect.stringContaining('Do not merge yet') });
    expect(goal.status().mode).toBe('terminal_audit');
  });

  test.each([{ objective: 'Ship more' }, { acceptance: [{ text: 'It is tested', check: 'test' }] }])(
    'does not stand after the edit %j',
    (edit) => {
      const goal = audit(givenLanded()).given((tx, g) => editGoal(tx, g, edit));
      expect([standing(goal).verified, goal.status().mode]).toEqual([false, 'terminal_audit']);
    },
  );

  test('is withdrawn while the base branch fails, and comes back with no new audit', () => {
    const goal = audit(givenLanded());
    goal.runner((tx, g) => recordFailingBase(tx, g, oid(7)));
    expect(goal.status()).toMatchObject({
      mode: 'user_gate',
      waiting_on: [{ what: expect.stringMatching(/^Do not merge/) }],
    });
    expect(standing(goal).next).toMatchObject({ merges: false, command: expect.not.stringContaining('merge') });

    goal.runner((tx, g) => recordMendedBase(tx, g, oid(8)));
    expect(standing(goal)).toMatchObject({
      verified: true,
      next: { merges: true, what: 'Merge loopx/goal/ship into main' },
    });
  });

  test('gives way to one repair unasked, and the second asks first', async () => {
    const goal = audit(givenLanded());
    const repair = () =>
      goal.runner((tx, g) => requestBaseMerge(tx, g, { summary: 'It fails.', details: 'Error: no' }));
    repair();
    expect([goal.questions(), goal.look((_, g) => awaitedHandover(g))]).toEqual([[], undefined]);
    expect(goal.todo('merge-base-1')).toMatchObject({ notes: [{ text: 'Error: no', quoted: true }] });
    expect(goal.todo('merge-base-1').quoted).toBeUndefined();
    goal.takeTurn();
    goal.land();
    audit(goal);

    repair();
    expect([goal.start(), goal.questions()]).toEqual([undefined, [expect.stringContaining('Error: no')]]);
    await goal.answer('approve');
    expect(goal.start().turn.todo).toBe('merge-base-2');
  });
});

test('a Todo that a forced push removed is not done, and what builds on it does not land', async () => {
  const goal = givenServedGoal({ todos: ['a', ['b', { depends_on: ['a'] }]] });
  goal.takeTurn();
  goal.land();
  goal.takeTurn();

  goal.runner((tx, g) => recordRewrite(tx, g, { tip: oid(0), moved: [], removed: ['a'] }));

  expect([goal.states().a, goal.offers(), goal.start()]).toEqual(['blocked', [], undefined]);
  await goal.answer('redo');
  goal.takeTurn();
  goal.land();
  expect(goal.offers()).toMatchObject([{ todo: 'b' }]);
});

test('a request of several paragraphs is named by its first', () => {
  const objective = 'Add a helper\n\n## Problem\n\nThere is none.';
  const goal = audit(givenLanded()).given((tx, g) => editGoal(tx, g, { objective }));
  expect(goal.look(handOverOf).sections.flatMap(({ lines }) => lines)).toContainEqual(
    expect.stringMatching(/^The request "Add a helper": /),
  );
});
