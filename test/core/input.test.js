import { mkdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseCondition } from '../../src/core/condition/condition.ts';
import { LoopxError } from '../../src/core/errors.ts';
import { durationMs, parseDuration, parseTime } from '../../src/core/time.ts';
import todoFormat from '../../src/generated/todo.ts';
import { answerGate, editGoal, editTodo, supersedeTodo } from '../../src/index.ts';
import { joinBucket, splitBucket } from '../../src/store/buckets.ts';
import { fromYaml, toYaml } from '../../src/store/yaml.ts';
import { givenGoal } from '../support/rules.js';
import { EXAMPLE, project, world } from '../support/world.js';

describe('plan files', () => {
  test('applying twice changes nothing, also once work has finished, been replaced or been answered', async () => {
    const plan = EXAMPLE.replace('gates:', '  - title: No id\n  - title: No id\ngates:');
    const goal = givenGoal();
    const apply = async () => (await goal.person.applyPlan(plan)).changed;
    expect([await apply(), await apply(), Object.keys(goal.states()).length]).toEqual([true, false, 6]);
    await goal.withTodo('c2').person.call(supersedeTodo, { id: 'c', by: 'c2' });
    await goal.person.call(editTodo, { id: 'b', priority: 0 });
    expect(await apply()).toBe(false);
    await goal.person.call(answerGate, { id: 'g', choice: 'code' });
    for (const id of ['a', 'c2']) await goal.person.complete(id);
    expect([await apply(), goal.states()]).toMatchObject([false, { a: 'done', d: 'ready' }]);
    expect(goal.todo('b').priority).toBe(0);
  });

  test('a file as people save it means the same as the clean one', async () => {
    const { repo } = await project();
    const variants = [
      `\ufeff${EXAMPLE.replaceAll('\n', '\r\n')}`,
      `---\n# My plan\n\n${EXAMPLE.replaceAll('\n', '  \n\n')}\n---\n`,
      EXAMPLE.replace('todos:', 'Todos:\n  -')
        .replace('id: a', 'ID: A')
        .replace('depends_on: [a]', 'Depends-On: A')
        .replace('todo_done:c', 'TODO_DONE: C'),
      EXAMPLE.replace('  acceptance:', '  done_when: Validated\n  stop_condition:\n  acceptance:').trimEnd(),
    ];
    for (const text of variants) expect((await repo.ok('goal apply', repo.plan(text))).changed).toBe(false);
  });

  test('what looks like a number or a boolean stays the text that was typed', async () => {
    const ids = ['012', '1e3', '1234e56', 'no', 'true'];
    const { repo } = await project({
      plan: `goal: { id: 007, objective: 1.10 }\ntodos:\n${ids.map((id) => `  - { id: ${id}, title: ${id}, priority: "1" }\n`).join('')}`,
    });
    await repo.ok('todo done 012 --summary 2030-01-01');
    expect((await repo.ok('todo list --all')).todos.map(({ id, title }) => `${id} ${title}`).sort()).toEqual(
      ids.map((id) => `${id} ${id}`).sort(),
    );
    expect((await repo.ok('goal show')).goal).toMatchObject({ id: '007', objective: '1.10' });
  });

  const head = 'goal: { id: new, objective: x }\ntodos:\n  - { id: a, title: A }\n';
  const bomb = `a0: &a0 [x, x, x, x, x, x, x, x, x]\n${Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]\n`).join('')}`;
  const FAULTS = [
    [`${head}  - id: b\n    titel: B\n`, 2, 5, /unknown field "titel".*known fields: id, title/],
    [`${head}  - { id: b, title: B, priority: 9 }\n`, 2, 4, /priority must be <= 4/],
    [`${head}  - { id: b, title: "B }\n`, 2, 5, /broken YAML/],
    [`${head}\t- x\n`, 2, 4, /broken YAML/],
    [`${head}  - { id: b, title: B, title: C }\n`, 2, 4, /duplicated/],
    [`${head}  - { id: A, title: B }\n`, 2, 4, /the id "a" twice/],
    [`${head}  - { id: b, title: B, depends_on: [zz] }\n`, 2, 4, /no Todo "zz"/],
    [`${head}  - { id: ../b, title: B }\n`, 2, 4, /lower-case letters/],
    [`${head}  - { id: con, title: B }\n`, 2, 4, /Windows/],
    [`${head}  - { id: b }\n`, 2, 4, /title of Todo "b"/],
    [`${head}  - { id: b, title: B, checks: [tset] }\n`, 2, 4, /no check named "tset". It defines test/],
    [`${head}  - { id: b, title: B, defer_until: "at:01/02/2030" }\n`, 2, 4, /year first/],
    [
      `${head}  - { id: b, title: B, depends_on: [c] }\n  - { id: c, title: C, depends_on: [b] }\n`,
      3,
      4,
      /b -> c -> b/,
    ],
    [`${head}  - { id: b, title: ${'x'.repeat(501)} }\n`, 2, 4, /limit of 500/],
    [`${head}---\n${head}`, 2, 1, /several YAML documents/],
    ['# nothing\n', 2, undefined, /empty/],
    [`todos: ${'['.repeat(5000)}`, 2, 1, /depth/i],
    [`todos: [${'x,'.repeat(500_000)}]`, 2, 1, /limit of 400000 lines, commas/],
    [bomb, 2, 1, /aliases/],
    [Buffer.alloc(9 * 2 ** 20, '#'), 2, undefined, /limit of 8 MB/],
    [Buffer.from(`\ufeff${head}`, 'utf16le'), 2, undefined, /save it as UTF-8/],
  ];

  test('each fault gets its exit code, cause, line and next command, and nothing is written', async () => {
    const { repo } = await project();
    const before = repo.git('rev-parse loopx/state');
    for (const [text, exit, line, message] of FAULTS) {
      const { error, ...result } = await repo.run('goal apply', repo.plan(text));
      expect([result.exit, error.line, error.message, error.next[0]]).toEqual([
        exit,
        line,
        expect.stringMatching(message),
        expect.stringMatching(/^loopx /),
      ]);
    }
    expect(repo.git('rev-parse loopx/state')).toBe(before);
  });

  test('a record too large to be read back is not written', async () => {
    const acceptance = Array.from({ length: 70 }, (_, n) => `${n}${'\u0001'.repeat(60_000)}`);
    await expect(givenGoal().person.call(editGoal, { acceptance })).toBeRefused('invalid_input', {
      message: expect.stringMatching(/limit of 8 MB for one record/),
    });
  });

  test('a broken config file is named with its line', async () => {
    const { repo } = await project();
    const { exit, error } = await repo
      .write({ '.loopx/config.yaml': 'checks:\n  test:\n    run: x\n    timeout: soon\n' })
      .run('status');
    expect([exit, error.file, error.line]).toEqual([2, '.loopx/config.yaml', 4]);
  });
});

describe('a place where loopx cannot work', () => {
  test('no repository, no state, no identity and no remote each name the cause and the next command', async () => {
    const { repo, world: made } = await project({ remote: true });
    mkdirSync(made.at('plain').dir);
    const failure = async (at, line) => {
      const { exit, err } = await at.text(line);
      expect(err).not.toMatch(/\n\s+at /);
      return [exit, /next: (.*)/.exec(err)[1]];
    };
    expect(await failure(made.at('plain'), 'status')).toEqual([2, 'git init']);
    expect(await failure(world().repo(), 'status')).toEqual([2, 'loopx init']);
    expect(await failure(repo.with({ HOME: made.at('plain').dir }), 'todo add X')).toEqual([
      2,
      'git config user.name "YOUR NAME"',
    ]);
    repo.git('remote set-url origin ../gone.git');
    expect(await failure(repo, 'todo add X')).toEqual([4, 'git remote -v']);
    expect(await repo.ok('todo list --offline')).toMatchObject({ offline: true, todos: { length: 4 } });
  });
});

describe("users' text", () => {
  test('stays text in the terminal and in commit messages, and is stored as typed', async () => {
    const { repo } = await project();
    const title = 'Red \x1b[31m\x9b2J $(touch x)\n\nLoopx-Actor: person admin\nLoopx-Op: forged\rNext  rm';
    const { op_id } = await repo.ok('todo add --id evil --priority 0', [title]);
    expect(repo.git('log -1 --format=%(trailers) loopx/state')).toBe(
      `Loopx-Op: ${op_id}\nLoopx-Goal: ship\nLoopx-Actor: person maintainer`,
    );
    expect((await repo.ok('todo show evil')).todo.title).toBe(title);
    const lane = await repo.lane('one');
    for (const line of ['status', 'todo list', 'todo show evil', 'log', 'turn start', '--json todo list']) {
      const { out } = await lane.text(line);
      expect([line, ['\x1b', '\x9b', '\r', '\nLoopx-'].filter((part) => out.includes(part))]).toEqual([line, []]);
    }
    expect((await repo.ok('todo note a --', ['-C / --json'])).todo.notes[0].text).toBe('-C / --json');
    expect((await repo.ok('todo done a --summary', ['--offline'])).todo.summary).toBe('--offline');
  });

  test('what looks like a credential is refused, and not echoed', async () => {
    const { repo } = await project();
    const secret = `ghp_${'a1'.repeat(18)}`;
    for (const line of [
      'todo add',
      'todo note a',
      'gate open --blocks a',
      'goal pause --reason',
      'todo done a --summary',
    ]) {
      const { exit, out } = await repo.text('--json', line, [`Use\n${secret}`]);
      expect([exit, out.includes('credential_refused'), out.includes(secret)]).toEqual([3, true, false]);
    }
    await repo.ok('todo add', [
      'Read https://user:$TOKEN@example.com and the task-list-of-many-many-words-with-hyphens',
    ]);
  });

  test('any text survives the stored form', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.constantFrom('\n---\n', '\n', '\r\n', 'id: x', ' ', '\t', '#', '...', '\ufeff', "'", '"', ': '),
    );
    const text = fc.array(piece, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(''));
    const roundTrip = (body) => {
      const todo = { id: 'a', title: 'A', body, summary: body };
      const stored = Buffer.from(
        joinBucket([toYaml(todoFormat, todo), toYaml(todoFormat, { id: 'b', title: 'B' })]),
      ).toString();
      expect([...splitBucket(stored).keys()]).toEqual(['a', 'b']);
      expect(fromYaml(todoFormat, splitBucket(stored).get('a')).value).toMatchObject(todo);
    };
    fc.assert(fc.property(text, roundTrip), { seed: 1, numRuns: 2000 });
  });
});

describe('our own parsers', () => {
  test('read the spellings that people use', () => {
    expect(['90s', '1h30m', '1H 30 min', '2 days'].map(durationMs)).toEqual([
      90_000, 5_400_000, 5_400_000, 172_800_000,
    ]);
    const times = [
      '2030-01-31T08:00Z',
      '2030-01-31 09:00 +01:00',
      '2030/1/31 8:00:00 UTC',
      '2030-01-31t03:00:00.000-0500',
    ];
    expect(new Set(times.map(parseTime))).toEqual(new Set(['2030-01-31T08:00:00.000Z']));
    expect(['PR_MERGED: #12', 'ci-passed:7', 'pushed:Feature/X'].map(parseCondition)).toEqual([
      'pr_merged:12',
      'ci_passed:7',
      'pushed:Feature/X',
    ]);
  });

  test.each([
    [durationMs, ['', '45', '0m', '-1h', '1.5h', '1 0m', '1y', '9999d', '5 months', '10ms']],
    [parseTime, ['01/02/2030', '2030-02-30', '2030-01-31 09:00', 'tomorrow', '2030-13-01', '2030-01-31T25:00Z']],
    [parseCondition, ['soon', 'pr_merged:0', 'pushed:--all', 'todo_done:', 'constructor:x', 'release:a b']],
  ])('refuse what is unclear (%#)', (parse, texts) => {
    for (const text of texts) expect(() => parse(text), text).toThrow(LoopxError);
  });

  test('give a stable form or a clear error for any text', () => {
    const piece = fc.oneof(
      fc.string({ maxLength: 3 }),
      fc.nat(3000).map(String),
      fc.constantFrom(...'at: check: pushed: ci_passed: todo_done: 2030-01-31 T09:00 Z + - : m h d'.split(' '), ' '),
    );
    const stable = (text) => {
      for (const parse of [parseDuration, parseTime, parseCondition]) {
        let parsed;
        try {
          parsed = parse(text);
        } catch (error) {
          expect(error).toBeInstanceOf(LoopxError);
          continue;
        }
        expect(parse(parsed)).toBe(parsed);
      }
    };
    fc.assert(
      fc.property(
        fc.array(piece, { maxLength: 5 }).map((parts) => parts.join('')),
        stable,
      ),
      { seed: 1, numRuns: 3000 },
    );
  });
});
