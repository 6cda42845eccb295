import { expect, test } from 'vitest';
import { loadTracker } from '../../src/importers/load.ts';
import { readLoopx } from '../../src/importers/sources/loopx.ts';
import { folderWith, imported } from './support.js';

const state = (mark = ' ', status = 'open') => `## Objective

Ship it

## Non-Goals

- [ ] No rewrite

## User Todo / Owner Review Reading Queue

- [${mark}] Which name?
  <!-- loopx:todo todo_id=todo_ask status=${status} task_class=user_gate unblocks_todo_id=todo_name -->

## Agent\u00a0Todo

- [ ] [P0] Rename the field
  everywhere
  <!-- loopx:todo todo_id=todo_name status=blocked note=100%25%20sure%2C%20a+b&c -->
- [-] Release
  <!-- loopx:todo todo_id=todo_release status=deferred resume_when=todo_done:todo_old -->
- [-] Announce
  <!-- loopx:todo todo_id=todo_news status=deferred resume_when=pr_merged:%2312 -->
- [ ] By hand

## Completed Work Archive

- [x] Old way
  <!-- loopx:todo todo_id=todo_old status=done superseded_by=todo_name -->
`;
const registry = (...ids) => JSON.stringify({ goals: ids.map((id) => ({ id, state_file: 'state.md' })) });

test('a user Todo becomes a Gate, and deferrals and successors keep their meaning', () => {
  const tracker = loadTracker('loopx', folderWith({ '.loopx/registry.json': registry('ship'), 'state.md': state() }));
  expect(tracker).toMatchObject({ name: 'ship', objective: 'Ship it', isOwnGoal: true });
  const goal = imported(tracker, 'LoopX');
  expect([...goal.g.gates.values()]).toMatchObject([
    { id: 'todo-ask', question: 'Which name?', blocks: ['todo-name'] },
  ]);
  expect(goal.todos).toMatchObject({
    'todo-name': {
      title: 'Rename the field everywhere',
      priority: 0,
      gates: ['todo-ask'],
      notes: [{ text: '100% sure, a+b&c' }],
    },
    'todo-release': { depends_on: ['todo-name'] },
    'todo-news': { defer_until: 'pr_merged:12' },
    'todo-old': { state: 'superseded', successor: 'todo-name' },
    'by-hand': { state: 'ready' },
  });
  expect(goal.found('not_work')).toEqual(['the section "Non-Goals", with 1 checkbox line']);
});

test('importing again changes nothing, even after the user Todo is ticked there', () => {
  const read = (text) => readLoopx({ path: 'state.md', text });
  const goal = imported(read(state()));
  const before = structuredClone([goal.g, goal.todos]);
  goal.import(read(state())).import(read(state('x', 'done')));
  expect([goal.g, goal.todos]).toEqual(before);
});

test('several Goals are offered one by one', () => {
  const folder = folderWith({ '.loopx/registry.json': registry('one', 'two'), 'state.md': state() });
  const next = ['one', 'two'].map((id) => `loopx import loopx PATH --goal-id ${id}`);
  expect(() => loadTracker('loopx', folder)).toThrow(expect.objectContaining({ code: 'several_goals', next }));
  expect(loadTracker('loopx', folder, 'two').name).toBe('two');
});
