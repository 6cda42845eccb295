import { describe, expect, it } from 'vitest';
import { answerGate } from '../../src/app/gate/gate.ts';
import { machineOf } from '../../src/core/agent-jobs/capacity.ts';
import { planDispatch } from '../../src/core/agent-jobs/dispatch.ts';
import { createGoal } from '../../src/core/goal/edit.ts';
import { pauseGoal } from '../../src/core/goal/status.ts';
import { recordTriedBase } from '../../src/core/landing/base.ts';
import { recordUsageLimit } from '../../src/core/limits/usage-limit.ts';
import { askAboutMachine, startJobTurn } from '../../src/core/turn/job.ts';
import { givenGoal } from '../support/rules.js';

const withTodos = (ids, goal) => [...ids].reduce((scenario, id) => scenario.withTodo(id), givenGoal(goal));

/** Actions with room for `jobs`. Each sync gives the numbers of the jobs that it starts. */
function engine(scenario, jobs, agents = 1, baseTips = undefined) {
  const live = new Map();
  let serial = 0;
  const sync = (...endedJobs) => {
    const ended = endedJobs.map((job) => ({ dispatch: live.get(job), job, why: 'There was no key.' }));
    const id = `d-${++serial}`;
    let started;
    scenario.given((tx) => {
      started = planDispatch(tx, { jobs, agents, baseTips }, id, ended).jobs;
    });
    for (const job of started) live.set(job, id);
    return started;
  };
  const takeTurn = (job) => {
    const process = { machine: machineOf(job), pid: 7 };
    scenario.given((tx, g) =>
      startJobTurn(tx, g, { id: `turn-${++serial}`, process, host_surface: 'shell', idlePeers: 0 }),
    );
  };
  return { sync, takeTurn };
}

describe('how many jobs start', () => {
  it.for([
    ['one to plan a Goal with no Todos', () => givenGoal(), [1]],
    ['one for each ready Todo', () => withTodos('ab'), [1, 2]],
    ['no more than the limit', () => withTodos('abcde'), [1, 2, 3]],
    ['none for a Todo that waits for another', () => withTodos('a').withTodo('b', { depends_on: ['a'] }), [1]],
    [
      'one for Todos that write the same files',
      () =>
        givenGoal()
          .withTodo('a', { write_scope: ['src/**'] })
          .withTodo('b', { write_scope: ['src/b'] }),
      [1],
    ],
    ['no more than the quota has slots', () => withTodos('abc', { quota: { slots: 2, window: '24h' } }), [1, 2]],
    ['none while a Gate blocks the work', () => withTodos('a').withGate('g', { blocks: ['a'] }), []],
    ['none for a paused Goal', () => withTodos('a').given((tx, g) => pauseGoal(tx, g, 'Later')), []],
    ['none at the usage limit', () => withTodos('a').given((tx, g) => recordUsageLimit(tx, g, 'claude')), []],
    [
      'none while a person is asked about failing jobs',
      () => withTodos('a').given((tx, g) => askAboutMachine(tx, g, machineOf(1), { message: 'No key.' })),
      [],
    ],
    [
      'one for each Goal to plan',
      () => givenGoal().given((tx) => createGoal(tx, { id: 'other', objective: 'More' })),
      [1, 2],
    ],
  ])('%s', ([, given, jobs]) => {
    expect(engine(given(), 3).sync()).toEqual(jobs);
  });

  it('a second preset works while the first is at its limit', () => {
    const scenario = withTodos('a').given((tx, g) => recordUsageLimit(tx, g, 'claude'));
    expect(engine(scenario, 3, 2).sync()).toEqual([1]);
  });

  it('only work beyond the live jobs starts more', () => {
    const scenario = withTodos('a');
    const { sync, takeTurn } = engine(scenario, 3);
    expect([sync(), sync()]).toEqual([[1], []]);
    takeTurn(1);
    expect(sync()).toEqual([]);
    scenario.withTodo('b');
    expect([sync(), sync()]).toEqual([[2], []]);
  });

  it('a sync with nothing to start writes nothing', () => {
    const scenario = withTodos('a').withGate('g', { blocks: ['a'] });
    engine(scenario, 3).sync();
    expect(scenario.look((tx) => tx.state.settings.engine)).toBeUndefined();
  });
});

it('a lost job gives up its turn at once and is replaced, and the other job keeps its own', () => {
  const scenario = withTodos('ab');
  const { sync, takeTurn } = engine(scenario, 2);
  for (const job of sync()) takeTurn(job);
  expect(sync(1)).toEqual([1]);
  expect(scenario.states()).toEqual({ a: 'ready', b: 'claimed' });
  expect(scenario.look((_, g) => g.todos.get('a').strikes)).toBeUndefined();
});

describe('a base branch that moves after the hand-over', () => {
  const [commit, tried, moved] = [...'abc'].map((letter) => letter.repeat(40));
  const offered = (progress) =>
    givenGoal({ into: 'loopx/goal/ship', base: 'main' }).given((tx, g) =>
      Object.assign(g.progress, {
        done: 1,
        handover: { commit, since: tx.now, pr: 1, tried_base: tried },
        ...progress,
      }),
    );

  it.for([
    ['starts one job', offered, moved, [1]],
    ['starts none once that tip is tried', offered, tried, []],
    ['starts none once that tip has failed', () => offered({ failing_base: moved }), moved, []],
    ['starts one when it moves on from a failure', () => offered({ failing_base: moved }), tried, [1]],
    ['starts none for a paused Goal', () => offered().given((tx, g) => pauseGoal(tx, g, 'Later')), moved, []],
    ['starts none while a Gate is open', () => offered().withGate('g', { blocks_goal: true }), moved, []],
  ])('%s', ([, given, tip, jobs]) => {
    expect(engine(given(), 3, 1, new Map([['ship', tip]])).sync()).toEqual(jobs);
  });

  it('each trial is an achievement, and three jobs that make none are asked about', () => {
    const [scenario, tips] = [offered(), new Map([['ship', moved]])];
    const { sync } = engine(scenario, 1, 1, tips);
    sync();
    for (const digit of '1234') {
      scenario.given((tx, g) => recordTriedBase(tx, g, { tip: commit, baseTip: tips.get('ship') }));
      tips.set('ship', digit.repeat(40));
      expect(sync(1)).toEqual([1]);
    }
    expect([sync(1), sync(1), sync(1)]).toEqual([[1], [1], []]);
    expect(scenario.gates()).toMatchObject([{ origin: { kind: 'dispatch' } }]);
  });
});

describe('dispatches that achieve nothing', () => {
  const failThrice = ({ sync }) => [sync(), sync(1), sync(1), sync(1), sync()];

  it('the third opens one Gate for all Goals, and an approval starts again', async () => {
    const scenario = withTodos('a').given((tx) => createGoal(tx, { id: 'zoo', objective: 'More' }));
    const actions = engine(scenario, 1);
    expect(failThrice(actions)).toEqual([[1], [1], [1], [], []]);
    const [gate, ...others] = scenario.look((tx) => [...tx.state.goals.values()].flatMap((g) => [...g.gates.values()]));
    expect([gate.question, others]).toEqual([expect.stringContaining('There was no key.'), []]);
    await scenario.person.with({ goal_id: 'ship' }).call(answerGate, { id: gate.id, choice: 'approve' });
    expect(failThrice(actions)).toEqual([[1], [1], [1], [], []]);
  });

  it('jobs that fail one after another make no fourth dispatch', () => {
    const scenario = withTodos('ab');
    const { sync } = engine(scenario, 2);
    expect([sync(), sync(1), sync(2), sync(1), sync(2)]).toEqual([[1, 2], [1], [2], [], []]);
    expect(scenario.gates()).toHaveLength(1);
  });

  it('a turn that is lost each time is no achievement', () => {
    const scenario = withTodos('a');
    const { sync, takeTurn } = engine(scenario, 1);
    for (let jobs = sync(), round = 0; jobs.length && round < 5; jobs = sync(1), round++) takeTurn(1);
    expect(scenario.gates()).toMatchObject([{ origin: { kind: 'dispatch' } }]);
  });

  it('progress starts the count again, and work done elsewhere withdraws the Gate', async () => {
    const scenario = withTodos('abc');
    const [{ sync }, laptop] = [engine(scenario, 1), scenario.agent('laptop')];
    expect([sync(), sync(1), sync(1)]).toEqual([[1], [1], [1]]);
    await laptop.takeTurn();
    expect([sync(1), sync(1), sync(1), sync(1)]).toEqual([[1], [1], [1], []]);
    await laptop.takeTurn();
    expect([sync(), scenario.gates()]).toMatchObject([[1], [{ status: 'withdrawn' }]]);
  });

  it('a Goal that comes later is not held by the Gate', () => {
    const scenario = withTodos('a');
    const actions = engine(scenario, 1);
    failThrice(actions);
    scenario.given((tx) => createGoal(tx, { id: 'later', objective: 'More' }));
    expect(actions.sync()).toEqual([1]);
  });
});
