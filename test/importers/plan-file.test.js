import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readOtherPlan } from '../../src/importers/plan-file.ts';
import { project } from '../support/world.js';
import { folderWith, MemoryGoal } from './support.js';

const planIn = (name, text) => readOtherPlan(join(folderWith({ [name]: text }), name));
const LOOPX_PLAN = 'todos:\n  - title: A\n    body: |\n      - [ ] A step in a body\n';

test.each([
  ['plan.yaml', LOOPX_PLAN],
  ['plan', LOOPX_PLAN],
  ['plan.md', `Here is the plan:\n\n\`\`\`yaml\n${LOOPX_PLAN}\`\`\`\n`],
  ['plan.json', '{ "goal": { "objective": "Ship" }, "todos": [] }'],
  ['plan.json', '{ "todos": [{ "title": "A" } { "title": "B" }] }'],
  ['notes', '# Notes\n\n- No checkbox'],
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
  expect(plan).toMatchObject({ name, objective });
  const goal = new MemoryGoal();
  expect(plan.unfinishedNotIn(goal.tx, goal.g)).toBe(1);
  expect(plan.addTo(goal.tx, goal.g)).toEqual([`Read 1 item from ${file}: 1 open.`]);
  expect(plan.addTo(goal.tx, goal.g)).toEqual([`Read 1 item from ${file}: 1 in the Goal already.`]);
  expect(plan.unfinishedNotIn(goal.tx, goal.g)).toBe(0);
  expect(Object.values(goal.todos)).toMatchObject([{ title: 'Cache', state: 'ready' }]);
});

test.each([
  ['tasks.json', '{ "tasks": [] }', 'holds no Task Master item'],
  ['tasks.json', '{ "tasks": [{ "id": 1 }\n{ "id": 2 }] }', 'line 2 is not valid JSON'],
  ['tasks.json', 'Here it is:\n\n```json\n{ "tasks": [{ "id": 1 }] }\n```\n', 'wrapped in a Markdown code fence'],
  ['TODO', '```markdown\n- [ ] Cache\n```\n', 'the checkboxes here are inside a code fence'],
  ['notes.md', '# Notes\n\n- No checkbox\n\n```sh\nmake\n```\n', 'An item is a line such as "- [ ]'],
])('%s with %j is refused in the words of its own format', (name, text, message) => {
  expect(() => planIn(name, text)).toThrow(message);
});

test('what could not be read is named first, then what was changed, and the rest is counted', () => {
  const prose = [1, 2, 3, 4, 5].map((n) => `## Part ${n}\nSome prose.\n`).join('');
  const goal = new MemoryGoal();
  expect(planIn('tasks.md', `${prose}- [ ] T001 Cache (depends on T009)\n- [ ]\n`).addTo(goal.tx, goal.g)).toEqual([
    'Read 1 item from tasks.md: 1 open.',
    'Left out: the checkbox has no text (tasks.md:12)',
    'Note: "T001" depends on "T009", which is not in the tracker (tasks.md:11)',
    ...[1, 2, 3].map((n) => `Left out: 1 line with no checkbox under "Part ${n}" (tasks.md:${2 * n})`),
    expect.stringMatching(/^For 2 more, run: loopx import markdown .*tasks\.md'? --dry-run/),
  ]);
});

test('a run finds the Goal that an import made, and does not pass over new items once that Goal is closed', async () => {
  const { repo } = await project({ plan: null });
  await repo.write({ 'TODO.md': '- [x] Cache\n' }).ok('import markdown TODO.md');
  await repo.ok('goal close --abandon --as-person');
  expect(await repo.ok('run --plan TODO.md')).toMatchObject({ stopped: 'closed', goals: [{ goal_id: 'todo' }] });
  const { error } = await repo.write({ 'TODO.md': '- [x] Cache\n- [ ] Compress\n' }).run('run --plan TODO.md');
  expect(error).toMatchObject({
    message: expect.stringContaining('Goal "todo" is closed, and the plan has 1 new item'),
    next: [expect.stringMatching(/^loopx run --plan TODO.md --goal-id todo-\w+$/)],
  });
});
