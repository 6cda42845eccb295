// What `turn run-once` and `turn loop` say, and leave behind.
import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { conversationsFolder, goalFolder } from '../../src/workspace/clone/folders.ts';
import { TreeManager } from '../../src/workspace/tree-manager.ts';
import { world } from '../support/world.js';
import { agentOf, loop, notesOf, once, script, setUp } from './support.js';

test('the next command is the same one again, and a loop says the default ceiling', async () => {
  const { lane } = await setUp({ todos: [...'abc'].map((id) => ({ id, title: id, checks: ['test'] })) });
  const said = [];
  const options = { agent: script('touch $LOOPX_TODO_ID'), on_event: ({ text }) => said.push(text) };
  const rest = "--goal-id ship --agent-id builder -- sh -c 'touch $LOOPX_TODO_ID'";

  expect((await once(lane, options)).next.next_actor.action).toBe(`loopx turn run-once ${rest}`);
  expect(said.join()).not.toContain('No budget');
  expect((await loop(lane, { ...options, max_turns: 1 })).next_actor.action).toBe(`loopx turn loop ${rest}`);
  expect(said.join()).toMatch(/asked at \$50\.00 .* run "loopx goal edit --goal-id ship" with --budget USD/);
});

test.each([
  ['a chat, with the state on a remote', true, (dir) => agentOf(() => rmSync(dir, { recursive: true }))],
  ['a command, with the state in the clone', false, (dir) => script(`touch a.txt; rm -rf '${dir}'`)],
])('a loop whose clone is deleted in mid-turn says so, and leaves it deleted: %s', async (_, remote, agentIn) => {
  const { world, lane } = await setUp({ remote });
  const message = `The clone at ${lane.dir} is gone.`;

  const ended = loop(lane, { agent: agentIn(lane.dir), max_time: '1m' });
  await expect(ended).rejects.toMatchObject({ code: 'not_a_repository', message });
  expect(existsSync(lane.dir)).toBe(false);
  if (remote) expect(await notesOf(world.clone(), 'a')).toEqual([expect.stringMatching(/The clone at .* is gone/)]);
});

test('a loop whose clone is deleted while it waits says so when it wakes', async () => {
  const { lane } = await setUp({ remote: true, gates: [{ id: 'g', question: 'Go on?', blocks: ['a'] }] });
  const each = () => rmSync(lane.dir, { recursive: true, force: true });

  await expect(loop(lane, { agent: agentOf(), each, max_time: '3h' })).rejects.toThrow(/The clone at .* is gone/);
  expect(existsSync(lane.dir)).toBe(false);
});

test("the hosts' conversations are deleted with a closed Goal, unless another Goal is in use", async () => {
  const folder = join(world().root, 'runs', 'project');
  const goal = (name) => goalFolder(folder, name);
  for (const name of ['one', 'one.builder', 'two', 'old']) mkdirSync(join(goal(name), 'job-1'), { recursive: true });
  mkdirSync(join(conversationsFolder(folder), 'claude'), { recursive: true });
  utimesSync(goal('old'), 0, 0);
  const trees = new TreeManager();

  await trees.removeAbandonedWorkTrees(folder, 'two');
  expect(readdirSync(conversationsFolder(folder))).toEqual(['claude']);
  await trees.removeAbandonedWorkTrees(folder, 'one');
  expect(existsSync(conversationsFolder(folder))).toBe(false);
});
