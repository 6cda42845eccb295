import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readOtherPlan } from '../../src/importers/plan-file.ts';
import { folderWith, MemoryGoal } from './support.js';

const planIn = (name, text) => readOtherPlan(join(folderWith({ [name]: text }), name));
const LOOPX_PLAN = 'todos:\n  - title: A\n    body: |\n      - [ ] A step in a body\n';

test.each([
  ['plan.yaml', LOOPX_PLAN],
  ['plan', LOOPX_PLAN],
  ['plan.md', `Here is the plan:\n\n\`\`\`yaml\n${LOOPX_PLAN}\`\`\`\n`],
  ['plan.json', '{ "goal": { "objective": "Ship" }, "todos": [] }'],
  ['notes.md', '# Notes\n\n- No checkbox'],
])("%s with %j is not another tool's plan", (name, text) => {
  expect(planIn(name, text)).toBeUndefined();
});

test('a missing file is left for the plan reader to report', () => {
  expect(readOtherPlan(join(folderWith({}), 'gone.md'))).toBeUndefined();
});

test.each([
  ['My Plan.MD', '\ufeff# Faster builds\r\n\r\n- [ ] Cache\r\n', 'my-plan', 'Faster builds'],
  ['TODO', '# TODO\n- [ ] Cache', 'todo', 'Finish the tasks in TODO.'],
  [
    'tasks.json',
    '{ "master": { "tasks": [{ "id": 1, "title": "Cache" }] } }',
    'taskmaster',
    'Finish the tasks in tasks.json.',
  ],
])('%s is added to a Goal once', (file, text, name, objective) => {
  const plan = planIn(file, text);
  expect(plan).toMatchObject({ name, objective, findings: [] });
  const goal = new MemoryGoal();
  expect(plan.addTo(goal.tx, goal.g).counts.added.open).toBe(1);
  expect(plan.addTo(goal.tx, goal.g).counts.existing).toBe(1);
  expect(Object.values(goal.todos)).toMatchObject([{ title: 'Cache', state: 'ready' }]);
});

test('a Task Master file with no task says so', () => {
  expect(() => planIn('tasks.json', '{ "tasks": [] }')).toThrow('holds no Task Master item');
});
