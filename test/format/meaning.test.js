// Each release wrote a state in the middle of its work. It must mean what that release said, before and after the upgrade.
import { describe, expect, test } from 'vitest';
import { unfinishedWork } from '../../src/store/upgrade/steps/unfinished-work.ts';
import { releasedState } from './support.js';

const SHIP = '--goal-id ship';

const standingOf = ({ goals }) =>
  goals.map(({ goal_id, status, mode, counts, quota, next_actor, waiting_on, todos, agents }) => ({
    ...{ goal_id, status, mode, counts, quota, next: next_actor.kind },
    waits: waiting_on.map(({ kind, id, since, todos }) => [kind, since, todos.length ? todos.toSorted() : id]).sort(),
    todos: todos.map(({ id, state, claim }) => [id, state, claim]),
    agents: agents.map(({ id, activity, turn }) => [id, activity, turn?.id]),
  }));
const decisionOf = ({ should_run, mode, todo }) => ({ should_run, mode, todo: todo?.id });
const MEANINGS = { status: standingOf, quota: decisionOf, monitor: (a) => a.monitors, effect: (a) => a.effects };

async function expectSameMeaning(repo, answers) {
  for (const [line, answer] of Object.entries(answers)) {
    const meaningOf = MEANINGS[line.split(' ')[0]];
    if (meaningOf) expect(meaningOf(await repo.run(line)), line).toEqual(meaningOf(answer));
  }
}

describe.each(['format-1-midway', 'format-2-midway'])('%s', (name) => {
  test('has the same status and decisions, and the packet tells the same failure', async () => {
    const { repo, answers, packet: oldPacket } = releasedState(name);
    await expectSameMeaning(repo, answers);
    await repo.ok('monitor add release:v9 --goal-id audit');
    await expectSameMeaning(repo, answers);

    const { packet } = await repo.ok(`turn start ${SHIP} --agent-id failing`);
    const failure = oldPacket.match(/(The turn failed|The whole log|> Error|The agent had said): .*/g);
    expect(
      packet
        .split('Why the last attempt failed')[1]
        .match(/(The turn failed|The whole log|> Error|The agent had said): .*/g),
    ).toEqual(failure);
    expect((await repo.ok('verify')).problems).toEqual([]);
  });

  test('keeps which rejection the replan is for', async () => {
    const { repo } = releasedState(name);
    await repo.ok('monitor add release:v9 --goal-id audit');
    expect(repo.git('show loopx/state:goals/turned/progress.yaml')).toMatch(/rejected:\s+- flag/);
  });

  test('keeps where each turn stood', async () => {
    const { repo } = releasedState(name);
    const stored = (await repo.ok(`export ${SHIP}`)).goals[0].agents;
    expect(Object.fromEntries(stored.flatMap(({ id, turn }) => (turn ? [[id, turn.state]] : [])))).toEqual({
      busy: 'open',
      finishing: 'completed',
      replaced: 'fenced',
      silent: 'lapsed',
    });
  });
});

test('code that was never completed is unfinished, also while its Todo is deferred', () => {
  const todos = ['open', 'deferred', 'in_review'].map((status) => ({ status, code: { tree: 'a' } }));
  unfinishedWork.goal({ todos: new Map(todos.entries()) });
  expect(todos.map(({ unfinished }) => unfinished)).toEqual(['cut_short', 'cut_short', undefined]);
});

test('a failed audit still counts, so that the next one asks a person', async () => {
  const { repo } = releasedState('format-2-midway');
  expect((await repo.run('goal close --goal-id audit --as-person')).error.code).toBe('audit_failed');
  expect((await repo.ok('gate list --goal-id audit')).gates).toMatchObject([
    { question: expect.stringContaining('failed 2 times') },
  ]);
});

test('an owed effect returns with its Todo, and a usage limit is no failure and can be ended early', async () => {
  const { repo } = releasedState('format-2-midway');
  await repo.ok(`todo reopen given-up ${SHIP} --as-person`);
  const { todo } = await repo.ok(`todo show given-up ${SHIP}`);
  expect(todo.effects).toMatchObject([{ condition: 'release:v0', status: 'pending' }]);
  expect(todo.notes).toMatchObject([{ kind: 'dropped', text: 'Dropped: Nobody uses it' }]);

  expect(repo.git('ls-tree -r --name-only loopx/state')).not.toContain('monitors/');
  await repo.ok(`monitor remove usage-limit-limited ${SHIP}`);
  const { packet } = await repo.ok(`turn start ${SHIP} --agent-id limited`);
  expect(packet).toContain('The tokens are done');
  expect(packet).not.toContain('failed');
});
