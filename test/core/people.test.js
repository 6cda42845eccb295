import { describe, expect, test } from 'vitest';
import { main } from '../../src/cli/main.ts';
import { CONFIG, project } from '../support/world.js';

const PLAN = {
  goal: {
    id: 'g1',
    objective: 'Ship',
    done_when: 'pushed',
    checks: ['test'],
    acceptance: ['It works'],
    stop_condition: 'at:2999-01-01',
  },
  todos: [
    { id: 'a', title: 'A', checks: ['test'], write_scope: ['src/**'], effects: ['release:v1'], scopes: ['api'] },
    { id: 'b', title: 'B' },
    { id: 'c', title: 'C' },
    { id: 'e', title: 'E', write_scope: ['lib/**'] },
    { id: 'wide', title: 'Wide', write_scope: ['**'] },
  ],
  gates: ['q', 'r', 's'].map((id) => ({
    id,
    question: 'May we?',
    blocks: ['b', 'c'],
    scope: id === 'r' ? 'api' : undefined,
  })),
};

const ACTS = [
  'gate answer q approve',
  'gate edit r --blocks b',
  'gate edit r --authority write',
  'gate withdraw s',
  'todo drop c',
  'quota set --slots 25',
  'quota set --window 1h',
  'goal edit --acceptance Other',
  'goal edit --check ""',
  'goal edit --done-when validated',
  'goal edit --stop-condition ""',
  'todo edit a --check ""',
  'todo edit a --effect ""',
  'todo edit a --write-scope **',
  'todo edit a --scope ""',
  'todo supersede e --by wide',
  'goal close --abandon',
];

describe("acts that are a person's alone", () => {
  test('each is refused to an agent and a host, needs confirming, and is then recorded', async () => {
    const { repo } = await project({ plan: PLAN });
    const agent = await repo.lane('one');
    for (const act of ACTS) {
      const codes = [
        await agent.run(act, '--as-person'),
        await repo.with({ CLAUDECODE: '1' }).run(act, '--as-person'),
        await repo.run(act),
      ];
      expect(codes.map(({ exit, error }) => `${act}: ${exit} ${error?.code}`)).toEqual([
        `${act}: 3 person_required`,
        `${act}: 3 person_required`,
        `${act}: 3 confirmation_required`,
      ]);
      expect(codes[2].error.next[0]).toMatch(/--as-person$/);
      expect((await repo.ok(act, '--as-person')).changed).toBe(true);
    }
    expect((await repo.ok('log')).entries[0]).toMatchObject({
      as_person: true,
      actor: { kind: 'person', id: 'maintainer' },
    });
  });

  test('a plan is no way around them, and tightening needs nobody', async () => {
    const { repo } = await project({ plan: PLAN });
    const agent = await repo.lane('one');
    for (const plan of [
      { todos: [{ id: 'a', checks: [] }] },
      { goal: { acceptance: [] } },
      { gates: [{ id: 'q', blocks: ['b'] }] },
      { goal: { quota: { slots: 99 } } },
    ]) {
      expect((await agent.run('goal apply', repo.plan(plan))).error.code).toBe('person_required');
    }
    for (const act of [
      'todo edit a --write-scope src/cli/**',
      'quota set --slots 3',
      'goal edit --done-when merged',
      'gate edit q --blocks a --blocks b --blocks c',
      'todo edit b --check test',
    ]) {
      expect((await agent.ok(act)).changed).toBe(true);
    }
  });

  test("a work tree's binding does not lock the person out, and a terminal can confirm", async () => {
    const { repo } = await project();
    await repo.ok('start-goal --host-surface shell --agent-id one --bind-worktree');
    const atTerminal = (yes) =>
      main(['gate', 'answer', 'g', 'CODE'], {
        cwd: repo.dir,
        env: repo.env,
        out() {},
        err() {},
        terminal: false,
        confirm: async () => yes,
      });
    expect((await repo.run('gate answer g code')).error.code).toBe('confirmation_required');
    expect(await atTerminal(false)).toBe(3);
    expect(await atTerminal(true)).toBe(0);
    expect((await repo.ok('gate show g')).gate.answer).toMatchObject({ choice: 'code', by: 'maintainer', via: 'cli' });
  });

  test("an agent cannot undo a person's pause", async () => {
    const { repo } = await project();
    const agent = await repo.lane('one');
    await agent.ok('goal pause');
    await agent.ok('goal resume');
    await repo.ok('goal pause');
    expect((await agent.run('goal resume')).error.code).toBe('person_required');
    expect((await repo.ok('goal resume')).goal.status).toBe('active');
  });

  test('a changed check is refused until it is restored or pinned anew', async () => {
    const { repo } = await project({
      plan: { goal: { id: 'g1', objective: 'Ship' }, todos: [{ id: 'a', title: 'A', checks: ['test'] }] },
    });
    const agent = await repo.lane('one');
    const weak = { '.loopx/config.yaml': 'checks: { test: { run: node -e 0 } }' };
    expect((await agent.turn({ ...weak, broken: '' })).error.code).toBe('check_changed');
    expect((await agent.run('evidence run test')).error.code).toBe('check_changed');
    expect((await agent.run('goal edit --pin test')).error.code).toBe('person_required');
    repo.write({ '.loopx/config.yaml': `\ufeff# a comment\r\n${CONFIG.replaceAll('\n', '\r\n')}` });
    expect((await agent.run('evidence run test')).error.code).toBe('validation_failed');
    await repo.write(weak).ok('goal edit --pin test --as-person');
    expect((await agent.turn()).outcome).toBe('done');
  });
});
