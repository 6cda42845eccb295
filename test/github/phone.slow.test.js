// What a maintainer reads on the issue and its pull request stays true as the Goal moves on.
import { expect } from 'vitest';
import { run, scripted } from '../run/support.js';
import { soakTest } from '../support/soak.js';
import { withLabel } from './scene.js';

const WITH_COST = ['sh', '-c', `echo '{"cost_usd": 0.1}' > "$LOOPX_USAGE_FILE"; exec "$@"`, 'sh'];
const PLAN = 'todos: [{ id: a, title: Add it }]';

soakTest('the status, a corrected question and a call to merge each say how things stand now', async () => {
  const { world, repo, github, sync, say, keyed } = await withLabel();
  const command = [...WITH_COST, ...scripted(world, { replan: `result "${PLAN}"` })];
  const work = () => run(repo.with(github.env()), { all: true, command });
  const bodies = (kind, thread) => keyed(kind, thread).map(({ body }) => body);
  github.openIssue({ body: 'Do it', labels: ['loopx'] });
  await sync();
  expect(bodies('status')[0]).toContain('waits for an agent to plan it');

  await repo.ok('gate open "Which name?" --id g --option x --option y --blocks-goal');
  await sync();
  await say('maintainer', '/loopx answer x');
  await say('maintainer', '/loopx correct y');
  expect(bodies('asked ', 1)).toEqual([expect.stringMatching(/corrected to.* `y` by maintainer/)]);

  repo.git('config loopx.issues true');
  await work();
  await sync();
  expect(bodies('status')[0].match(/waits to be merged/g)).toHaveLength(1);
  github.review(2, 'writer', 'CHANGES_REQUESTED', 'Name the constant');
  await sync();
  expect([bodies('ask ', 2), bodies('asked ', 2)]).toEqual([[], [expect.stringMatching(/More work.*repair-2-1/)]]);

  await work();
  await sync();
  expect(bodies('ask ', 2)).toEqual([expect.stringContaining('changes by writer still stands')]);

  github.unlabel(1, 'loopx');
  await sync();
  expect(bodies('status')[0]).toContain('goes on once a writer reopens or labels the issue');
  expect(bodies('ask ', 2)).toHaveLength(1);
});
