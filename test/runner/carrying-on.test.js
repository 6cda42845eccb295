// What `turn run-once` and `turn loop` say, and leave behind.
import { existsSync, mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { conversationsFolder, goalFolder } from '../../src/workspace/clone/folders.ts';
import { TreeManager } from '../../src/workspace/tree-manager.ts';
import { world } from '../support/world.js';
import { loop, once, script, setUp } from './support.js';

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
