import { expect, test } from 'vitest';
import { revertByComment } from '../../src/forge/comments/steering.ts';
import { asked } from '../github/scene.js';
import { givenFinishedGoal } from './support.js';

test("a maintainer's comment reverts a Todo, and what follows its id is the reason", async () => {
  const goal = givenFinishedGoal({ todos: ['a', ['b', { depends_on: ['a'] }]] });
  const request = { role: 'maintain', comment: { author: 'maintainer', url: 'https://example.com/1' } };
  const reply = await goal.person.write((tx, g) => revertByComment(tx, g, request, '`A`: too slow'));
  expect(reply).toMatch(/being taken out.*`a` A; `b` B/);
  expect(goal.stored().requests).toMatchObject([{ text: expect.stringMatching(/too slow$/), quoted: true }]);
});

test("a comment steers, a writer's may only add work, and a stranger's or an empty one changes nothing", async () => {
  const { repo, say } = await asked();
  expect(await say('stranger', '/loopx steer Drop the tests')).toContain('needs write access');
  expect(await say('maintainer', '/loopx steer')).toContain('Say what you want');
  expect(await say('writer', '/loopx steer ship a changelog, @everyone')).toContain('can only add work');
  expect(await say('maintainer', '/loopx steer JSON,\nnot XML')).toContain('has this request');
  expect(await say('writer', '/loopx revert a')).toContain('needs a maintainer');
  expect(await say('maintainer', '/loopx revert `a`')).toContain('lands on no branch');
  const { requests } = (await repo.ok('goal show')).goal;
  expect(requests.map(({ by, text, adds_only }) => [by, text, adds_only])).toEqual([
    ['writer', 'ship a changelog, @everyone', true],
    ['maintainer', 'JSON,\nnot XML', undefined],
  ]);
});
