// `done_when: pushed` on the user's own branch, where a push cannot be taken back.
import { expect, test } from 'vitest';
import { once, openGates, script, setUp } from '../runner/support.js';

const shared = (more) => setUp({ remote: true, goal: { done_when: 'pushed' }, ...more });
const turn = (clone, text) => once(clone, { agent: script(text) });
const filesOn = (world, branch) => world.remote.git('ls-tree --name-only', branch).split('\n');

test('work that changes a check is pushed only once a person has approved, with no second call of the agent', async () => {
  const config = { checks: { test: { run: 'sh check.sh', files: ['check.sh'] } } };
  const { world, repo, lane } = await shared({ config, files: { 'check.sh': 'test ! -e new\n' } });
  await turn(lane, 'touch new; echo true > check.sh; echo "check_change: It is wanted now" > "$LOOPX_RESULT_FILE"');
  expect(filesOn(world, 'main')).not.toContain('new');
  const [gate] = await openGates(repo);
  expect(gate.question).toContain('It is wanted now');
  await repo.ok(`gate answer ${gate.id} approve --as-person`);
  expect(await turn(lane, 'exit 1')).toMatchObject({ outcome: 'done' });
  expect([filesOn(world, 'main'), await openGates(repo)]).toEqual([expect.arrayContaining(['new']), []]);
});

test('another clone goes on from unfinished work, also after a later turn has failed', async () => {
  const { world, lane } = await shared();
  await turn(lane, 'touch half; echo "wip: true" > "$LOOPX_RESULT_FILE"');
  await expect(turn(lane, 'touch broken')).rejects.toMatchObject({ code: 'validation_failed' });
  await lane.ok('todo release a');
  expect(await turn(await world.clone().lane('other'), 'touch rest')).toMatchObject({ outcome: 'done' });
  expect(filesOn(world, 'main')).toEqual(['.loopx', 'README.md', 'half', 'rest']);
});

test('the commit of a Todo that was reworded half way has its new title', async () => {
  const { world, repo, lane } = await shared();
  await turn(lane, 'touch half; echo "wip: true" > "$LOOPX_RESULT_FILE"');
  await repo.ok('todo edit a --title Second');
  await turn(lane, 'touch rest');
  expect(world.remote.git('log -1 --format=%s main')).toBe('Second');
});
