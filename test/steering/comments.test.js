import { expect, test } from 'vitest';
import { asked } from '../github/scene.js';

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
