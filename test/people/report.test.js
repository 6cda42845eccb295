import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { project, world } from '../support/world.js';
import { MARKUP, story } from './story.js';

const HOUR = 3600;

describe('goal report', () => {
  test('it holds decisions, reasons, evidence and where the time went', async () => {
    const { repo, world } = await story();
    await repo.ok('gate answer g error_code --as-person --note "Clients already read it"');
    await repo.ok('todo note c', [MARKUP]);
    world.advance({ hours: 2 });
    const { markdown, timeline, run } = await repo.ok('goal report');
    expect(timeline.seconds).toEqual({
      working: 3 * HOUR,
      paused: 4 * HOUR,
      person: HOUR,
      outside: 0,
      limited: 0,
      idle: 2 * HOUR,
    });
    expect(markdown).toContain(
      '**error_code**, by maintainer, 2027-01-08 17:00 UTC, after 8h\n  - Reason: Clients already read it',
    );
    expect(markdown).toContain('Result: Kept the default output as it was');
    expect(markdown).toMatch(/\| `b` \| checks pass \| check test passed \| `\w+` fresh \|/);
    expect(markdown).toContain('| Paused | 4h | 40% |');
    expect(markdown).not.toMatch(/<|\[b\]\(/);
    expect(run.measures).toEqual({
      completed: null,
      verifier_passed: null,
      erroneous_writes: null,
      human_interventions: 4,
      stop_policy_correct: null,
      wall_time_s: null,
      cost_usd: null,
    });
  });

  test('an agent that died in mid-turn is not counted as working ever after', async () => {
    const { repo, world } = await project();
    const lane = await repo.lane('builder');
    world.advance({ minutes: 1 });
    await lane.ok('turn start');
    world.advance({ minutes: 10 });
    await lane.ok('todo note a Halfway');
    world.advance({ minutes: 10 });
    expect((await repo.ok('goal report')).timeline.seconds.working).toBe(1200);
    world.advance({ hours: 5 });
    expect((await repo.ok('goal report')).timeline.seconds.working).toBe(600);
  });

  test.each([
    { costs: [0.25, 0.5], spent: '$0.75 in 2 turns, 2,000 tokens', measured: 0.75 },
    { costs: [undefined, 0.5], spent: '$0.50 in 2 turns, with no cost reported for 1 of them', measured: null },
    { costs: [undefined], spent: '1 turn, with no cost reported', measured: null },
  ])('turns that cost $costs are reported as "$spent"', async ({ costs, spent, measured }) => {
    const { repo } = await project();
    const agent = await repo.lane('builder');
    for (const cost of costs) {
      await agent.ok('turn start');
      await agent.ok(
        `turn finish --summary Looked${cost === undefined ? '' : ` --cost-usd ${cost} --input-tokens 1000`}`,
      );
    }
    await repo.ok('goal close --abandon --as-person');
    const report = await repo.ok('goal report');
    expect(report.markdown).toContain(`Spent: ${spent}`);
    repo.write({ 'report.json': JSON.stringify(report) });
    expect((await repo.ok('compare report.json')).approaches[0].measures.cost_usd.value).toBe(measured);
  });

  test.each([
    ['goal close --abandon --as-person', 'closed, abandoned'],
    ['goal close --abandon --as-person --reason Outdated', 'closed, abandoned (Outdated)'],
    ['goal pause --reason Holiday', 'paused (Holiday)'],
  ])('after `%s` the status is "%s", and turns are counted in one place', async (command, status) => {
    const { repo } = await project();
    await (await repo.lane('builder')).ok('turn start');
    await repo.ok(command);
    const { markdown } = await repo.ok('goal report');
    expect(markdown).toContain(`- Status: ${status}\n`);
    expect(markdown.match(/\d+ turns?/g)).toEqual(['1 turn']);
  });

  test("a closed Goal's report is a run that compare takes", async () => {
    const { repo, world } = await story();
    await repo.ok('goal close --abandon --as-person');
    world.advance({ hours: 9 });
    repo.write({ 'report.json': (await repo.text('goal report --json')).out });
    const { kind, approaches } = await repo.ok('compare report.json');
    expect(kind).toBe('experience');
    expect(approaches[0].measures).toMatchObject({
      completed: { value: 0 },
      wall_time_s: { value: 8 * HOUR },
      cost_usd: { value: null, known: 0 },
    });
  });
});

describe('export', () => {
  test('JSON has finished work and evidence, and text exactly as stored', async () => {
    const { repo } = await story();
    await repo.ok('todo note c', ['bell \u0007 and \u009b']);
    const { out } = await repo.text('export');
    const [goal] = JSON.parse(out).goals;
    expect(goal.todos.map(({ id, state }) => `${id} ${state}`)).toEqual([
      'a done',
      'b done',
      'c blocked',
      'd deferred',
    ]);
    expect(goal.evidence).toMatchObject([{ todo: 'b', result: 'passed' }]);
    expect(goal.todos[2].notes[0].text).toBe('bell \u0007 and \u009b');
    expect(out.trim()).not.toMatch(/\p{Cc}/u);
  });

  test('no CSV cell can start a formula', async () => {
    const titles = ['=1+1', '+1', '-1', '@SUM(A1)', 'a;=1', '＝1', 'say "x", then y'];
    const { repo } = await project({
      plan: {
        goal: { id: 'x', objective: 'X' },
        todos: titles.map((title, n) => ({ id: `t${n}`, title, labels: ['=A1'], body: ' \t=1' })),
      },
    });
    await repo.ok('export --out out/todos.csv');
    const [head, ...rows] = readFileSync(join(repo.dir, 'out/todos.csv'), 'utf8').trimEnd().split('\r\n');
    expect(head).toMatch(/^\ufeff"goal_id","id","title"/);
    expect(rows.map((row) => /^"x","t\d",(".*"),"ready",2,"?'=A1/.exec(row)?.[1])).toEqual([
      `"'=1+1"`,
      `"'+1"`,
      `"'-1"`,
      `"'@SUM(A1)"`,
      `"a;'=1"`,
      `"'＝1"`,
      '"say ""x"", then y"',
    ]);
    expect(rows[0]).toContain(`"' \t'=1"`);
  });

  test('a plan changes nothing here, and rebuilds the remaining work elsewhere', async () => {
    const { repo } = await story();
    await repo.ok(
      'todo add',
      ['no'],
      '--id 1e3 --depends-on a --depends-on c --label 012 --write-scope src/** --check test --body',
      ['two\nlines'],
    );
    await repo.ok('todo add Risky --id risky');
    await repo.ok('gate open "Risk it?" --id risk --blocks risky');
    await repo.ok('gate answer risk reject --as-person');
    const plan = (await repo.text('export --as plan')).out;
    expect(await repo.ok('goal apply', repo.plan(plan))).toMatchObject({ changed: false });
    const elsewhere = (await project({ plan })).repo;
    expect(await elsewhere.states()).toEqual({ c: 'blocked', d: 'deferred', '1e3': 'blocked', risky: 'blocked' });
    expect((await elsewhere.text('export --as plan')).out).toBe(plan);
  });
});

describe('compare', () => {
  const setup = { task: 'T', runner: 'R', model: { name: 'M', temperature: 0 }, verifier: 'V', budget: '2h' };
  const run = (approach, measures, changed) => ({ approach, setup: { ...setup, ...changed }, measures });
  const folder = (runs) => world().home.write({ 'runs.json': typeof runs === 'string' ? runs : JSON.stringify(runs) });

  test('matching runs give medians, rates and differences', async () => {
    const here = folder([
      ...[10, 30, 80].map((wall_time_s) =>
        run('conversation', { wall_time_s, completed: wall_time_s > 50, cost_usd: 1 }),
      ),
      run('loopx', { wall_time_s: 10, completed: true, cost_usd: 0 }, { model: { temperature: 0, name: 'M' } }),
      run('loopx', { wall_time_s: 15, completed: true }),
    ]);
    const { kind, runs, approaches, differences } = await here.ok('compare runs.json');
    expect([kind, runs, approaches.map((each) => each.runs)]).toEqual(['controlled', 5, [3, 2]]);
    expect(differences[0].measures).toMatchObject({
      wall_time_s: -17.5,
      completed: 0.666667,
      cost_usd: null,
      erroneous_writes: null,
    });
    const { out } = await here.text('compare runs.json');
    expect(out).toMatch(/Completed +1 of 3 +2 of 2\n/);
    expect(out).toMatch(/Cost +\$1\.00 +\$0\.00, 1 unknown\n/);
    expect(out).toContain('With 2 runs on one side');
  });

  test.each(Object.keys(setup))('another or an unrecorded %s makes it experience', async (setting) => {
    for (const [first, second] of [
      ['x', 'y'],
      ['x', null],
      [null, null],
      ['unknown', 'unknown'],
    ]) {
      const here = folder([
        run('host_goal', { cost_usd: 9 }, { [setting]: first }),
        run('loopx', { cost_usd: 1 }, { [setting]: second }),
      ]);
      expect(await here.ok('compare runs.json')).toMatchObject({
        kind: 'experience',
        mismatches: [{ setting }],
        differences: [],
      });
      expect((await here.text('compare runs.json')).out).toMatch(new RegExp(`experience.*no uplift:\\n- ${setting} `));
    }
  });

  test('a typed file may leave a measure empty, which is unknown and not zero', async () => {
    const here = folder(
      '\ufeffApproach: LoopX\r\nmeasures:\r\n  Cost USD: ""\r\n  completed:\r\n  erroneous_writes: unknown\r\n  wall_time_s: "60"\r\n  human_interventions: 0\r\n',
    );
    const values = Object.values((await here.ok('compare runs.json')).approaches[0].measures).map(({ value }) => value);
    expect(values).toEqual([null, null, null, 0, null, 60, null]);
  });

  test.each([
    ['[]', 'holds no run'],
    ['{', 'neither JSON nor YAML'],
    [[{ approach: 'other' }], 'must be one of'],
    [[run('loopx', {}), run('loopx', { cost: 1 })], 'in run 2, unknown field "cost"'],
    [[run('loopx', { cost_usd: -1 })], 'measures.cost_usd'],
    [[run('loopx', { cost_usd: '1,50' })], 'measures.cost_usd'],
    [[run('loopx', { cost_usd: false })], 'measures.cost_usd'],
    ['approach: loopx\nmeasures: { cost_usd: .inf }', 'measures.cost_usd'],
  ])('bad input is refused: %j', async (runs, message) => {
    expect(await folder(runs).run('compare runs.json')).toMatchObject({
      exit: 2,
      error: { message: expect.stringContaining(message) },
    });
  });
});
