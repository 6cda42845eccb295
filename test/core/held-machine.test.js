import { expect, test } from 'vitest';
import { goalStatus } from '../../src/core/status.ts';
import { askAboutMachine } from '../../src/core/turn/job.ts';
import { givenGoal } from '../support/rules.js';

test('the answer comes next while a machine is held and no other is at work', async () => {
  const goal = givenGoal().withTodo('a').withTodo('b');
  goal.given((tx, g) => askAboutMachine(tx, g, 'laptop', { message: 'No key.' }));
  const status = () => goal.person.session.peek((tx) => goalStatus(tx, goal.person.session.goal(tx)));

  const held = await status();
  expect(held.next_actor).toMatchObject({ kind: 'user', action: expect.stringContaining('loopx gate answer') });
  expect(held.waiting_on.map(({ kind }) => kind)).toEqual(['gate']);

  await goal.agent('other').startTurn();
  expect((await status()).next_actor.kind).toBe('agent');
});
