import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readOtherPlan } from '../../src/importers/plan-file.ts';
import { fresh, run, scripted } from '../run/support.js';
import { givenServedGoal } from '../support/served.js';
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
  ['plan.yaml', 'todo:\n  - title: A misspelt key'],
  ['plan.yaml', ''],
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
  ['prd.json', '{ "userStories": [{ "id": 1 }\n{ "id": 2 }] }', 'line 2 is not valid JSON'],
  ['tasks.md', '- [ ]* 1. Cache', 'All of its items are optional'],
])('%s with %j is refused in the words of its own format', (name, text, message) => {
  expect(() => planIn(name, text)).toThrow(message);
});

test.each([
  ['notes', '# Notes\n\n- No checkbox'],
  ['PRD.md', '# Notes\n\nGoal: speed\n\n1. No checkbox\n'],
  ['package.json', '{ "name": "shop" }'],
  ['list.json', '[1, 2]'],
  ['tasks.yaml', 'tasks:\n  - title: Cache\n'],
])('%s with %j is named as no plan, with the forms that are read', (name, text) => {
  expect(() => planIn(name, text)).toThrow(new RegExp(`^${name} is not a plan.*Kiro.*prd.json.*Task Master.*todos`));
});

test('a Todo starts with where its plan is, and the documents beside it', () => {
  const folder = '.kiro/specs/search';
  const dir = folderWith({
    '.git': '',
    [`app/${folder}/tasks.md`]: '# Implementation Plan\n\n- [ ] 1. Index\n- [ ]* 2. Rank\n',
    [`app/${folder}/design.md`]: '',
    [`app/${folder}/requirements.md`]: '',
    [`app/${folder}/.config.kiro`]: '',
  });
  const plan = readOtherPlan(join(dir, 'app', folder, 'tasks.md'));
  expect(plan).toMatchObject({ name: 'search', objective: `Finish the tasks in ${folder}/tasks.md.` });
  const goal = new MemoryGoal();
  expect(plan.addTo(goal.tx, goal.g)).toEqual([
    'Read 1 item from tasks.md: 1 open.',
    `Left out as optional: 2. Rank (${folder}/tasks.md:4)`,
  ]);
  expect(goal.todos['1-index'].body).toMatch(
    /^This is from the plan app\/.kiro\/specs\/search\/tasks.md:3\. .* design.md, requirements.md beside it/,
  );
});

test('what could not be read is named first, then what was changed, and the rest is counted', () => {
  const prose = [1, 2, 3, 4, 5].map((n) => `## Part ${n}\n- [ ] Review\n`).join('');
  const goal = new MemoryGoal();
  expect(
    planIn('tasks.md', `${prose}## Work\n- [ ] T001 Cache (depends on T009)\n- [ ]\n- [x] T002 b\n- [x] T003 c`).addTo(
      goal.tx,
      goal.g,
    ),
  ).toEqual([
    'Read 3 items from tasks.md: 1 open, 2 done.',
    'Left out: the checkbox has no text (tasks.md:13)',
    'Note: "T001" depends on "T009", which is not in the tracker (tasks.md:12)',
    ...[1, 2, 3].map((n) => `Left out: 1 checkbox line with no task id under "Part ${n}" (tasks.md:${2 * n})`),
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

test("a plan's size sets the quota of its Goal, under import and under run", async () => {
  const { repo } = await project({ plan: null });
  const userStories = Array.from({ length: 31 }, (_, n) => ({ id: `US-${n}`, title: 'A story', passes: n === 0 }));
  await repo.write({ 'prd.json': JSON.stringify({ project: 'Shop', userStories }) }).ok('import ralph .');
  expect((await repo.ok('goal show')).goal).toMatchObject({ id: 'shop', quota: { slots: 60 } });

  const todos = userStories.map((_, n) => `t${n}`);
  const slots = (how) => givenServedGoal({ todos, ...how }).look((_, g) => g.goal.quota.slots);
  expect([slots({}), slots({ jobs: 4 }), slots({ hasOwnQuota: true })]).toEqual([62, 96, 24]);
});

test('agents can read a plan that is not committed, and nothing private is pushed with it', async () => {
  const { world, repo, code } = fresh({ config: {}, files: { '.gitignore': 'research.md\n' } });
  const folder = 'specs/001-login';
  repo.write({
    [`${folder}/tasks.md`]: '- [ ] T001 Route\n',
    [`${folder}/contracts/api.yaml`]: 'The route\n',
    [`${folder}/research.md`]: 'Ignored\n',
    [`${folder}/spec.md`]: `Use ghp_${'z'.repeat(36)}\n`,
    'notes.md': 'Mine\n',
  });
  symlinkSync('../../notes.md', join(repo.dir, folder, 'plan.md'));
  const command = scripted(world, { t001: `cp ${folder}/contracts/api.yaml route.txt` });
  const { said } = await run(repo, { plan: `${folder}/tasks.md`, command }, { readOtherPlan });
  expect(code.git('diff --name-only main loopx/goal/001-login').split('\n')).toEqual([
    'route.txt',
    `${folder}/contracts/api.yaml`,
    `${folder}/tasks.md`,
  ]);
  expect(String(said)).toContain(`cannot read ${folder}/plan.md, ${folder}/research.md, ${folder}/spec.md.`);
});
