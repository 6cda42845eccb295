import { expect, test } from 'vitest';
import { recordPath } from '../../src/core/layout.ts';
import { buildSnapshot } from '../../src/store/load.ts';
import { failure, tip } from '../store/support.js';
import { editByHand, releasedState, settingsIn } from './support.js';

const WRITE = 'goal note Later --goal-id ship --as-person';
const FAILS = recordPath('todos', 'ship', 'fails');

test.each([1, 2])('the first write to a state of format %i upgrades it in a commit of its own', async (format) => {
  const { repo, answers } = releasedState(`format-${format}`);
  const [settings, before] = [settingsIn(repo), await repo.ok('export')];
  expect(before.goals).toMatchObject(answers.export.goals);
  expect(settings).toMatch(`format: ${format}`);
  const { warnings } = await repo.ok(WRITE);
  expect(warnings).toContainEqual(expect.stringContaining('now in format 3'));
  expect(settingsIn(repo)).toBe(settings.replace(`format: ${format}`, 'format: 3'));
  expect(repo.git('log -1 --format=%s loopx/state^')).toBe(`Upgrade the state from format ${format} to format 3`);
  const noted = { notes: expect.any(Array), updated_at: expect.any(String) };
  const goals = before.goals.map((goal) => (goal.id === 'ship' ? { ...goal, ...noted } : goal));
  expect((await repo.ok('export')).goals).toEqual(goals);
  expect((await repo.ok('verify')).problems).toEqual([]);
});

test('what was stored gives the same records to a clone with no cache, and the past can still be read', async () => {
  const { world, repo } = releasedState('format-2-midway');
  const [old, { goals }] = [tip(repo), await repo.ok('status')];
  await repo.ok(WRITE);
  const fresh = world.repo();
  fresh.git('fetch -q', [repo.dir, 'loopx/state:loopx/state']);
  expect((await fresh.ok('export')).goals).toEqual((await repo.ok('export')).goals);
  const agentsOf = (all) => all.map(({ agents }) => agents);
  expect(agentsOf((await repo.ok(`status --at ${old}`)).goals)).toEqual(agentsOf(goals));
});

test.each([
  ['live record', FAILS, (text) => `${text}colour: red\n`],
  ['finished Todo', 'goals/ship/done/', (text) => `${text}colour: red\n`],
])('an invalid %s is named, nothing is upgraded, and a revert clears the way', async (_, path, edit) => {
  const { repo } = releasedState('format-2-midway');
  const [file] = repo.git(`ls-tree -r --name-only loopx/state ${path}`).split('\n');
  editByHand(repo, file, edit);
  const before = tip(repo);
  const otherGoal = 'goal note Later --goal-id audit --as-person';
  expect(await repo.run(otherGoal)).toMatchObject(failure(3, 'blocked_health', new RegExp(`upgraded.*${file}:\\d+`)));
  expect(tip(repo)).toBe(before);
  await repo.run('doctor --revert --as-person');
  await repo.ok(otherGoal);
  expect((await repo.ok('verify')).problems).toEqual([]);
});

test('a forbidden edit from before the upgrade is still found after it, and is reverted in the new format', async () => {
  const { repo } = releasedState('format-2-midway');
  const notesOf = async () => (await repo.ok('todo show fails --goal-id ship')).todo.notes;
  const notes = await notesOf();
  editByHand(repo, FAILS, (text) => text.replace('I changed the sum', 'All is well'));
  await repo.ok(WRITE);
  expect(JSON.stringify(await repo.run('verify'))).toContain('changes notes');
  await repo.run('doctor --revert --as-person');
  expect(await notesOf()).toEqual(notes);
  expect((await repo.ok('verify')).problems).toEqual([]);
});

test.each([true, false])('a proposal on an older state is accepted (upgraded meanwhile: %s)', async (isUpgraded) => {
  const { repo } = releasedState('format-2-midway');
  await repo.ok(
    'proposal open --name rename',
    repo.plan('goal: { id: ship }\ntodos: [{ id: fails, title: Mend it }]\n'),
  );
  expect(settingsIn(repo)).toBe('format: 2');
  if (isUpgraded) await repo.ok(WRITE);
  await repo.ok('proposal accept rename --as-person');
  expect(settingsIn(repo)).toBe('format: 3');
  const { todo } = await repo.ok('todo show fails --goal-id ship');
  expect(todo).toMatchObject({
    title: 'Mend it',
    notes: expect.arrayContaining([expect.objectContaining({ kind: 'failed' })]),
  });
  expect((await repo.ok('verify')).problems).toEqual([]);
});

/** The live records of a small state, read as a repository that is not cloned is read. */
function recordsIn(format, files) {
  const all = { 'loopx.yaml': `format: ${format}`, 'goals/g/goal.yaml': '{ id: g, objective: Aim }', ...files };
  const read = (paths) => paths.map((path) => all[path]);
  const { records, faults } = buildSnapshot('', undefined, new Map(Object.entries(all)), read);
  expect(faults).toEqual([]);
  return (path) => JSON.parse(records.get(path));
}

test('a draft and a runner leave the notices, and what was really sent stays', () => {
  const sent = { status: 'delivered', posts: [{ channel: 'github', at: '2027-01-01T00:00:00Z' }] };
  const notices = { runner: { status: 'undelivered' }, 'draft:7': sent };
  const record = recordsIn(2, {
    'goals/g/progress.yaml': JSON.stringify({ notices }),
    'goals/g/pulls/7.yaml': '{ id: "7", since: "2027-01-01T00:00:00Z" }',
  });
  expect(record('goals/g/pulls/7.yaml').draft).toBe(true);
  const progress = record('goals/g/progress.yaml');
  expect([progress.worked_by_runner, progress.notices]).toEqual([true, { 'draft:7': sent }]);
});

test('in format 3, the words of a note decide nothing', () => {
  const notes = [{ at: '2027-01-01T00:00:00Z', by: 'one', text: 'The turn failed: or so I say' }];
  const files = { 'goals/g/todos/0/a.yaml': JSON.stringify({ id: 'a', title: 'A', notes }) };
  expect(recordsIn(3, files)('goals/g/todos/0/a.yaml').notes).toEqual(notes);
  expect(recordsIn(2, files)('goals/g/todos/0/a.yaml').notes).toMatchObject([{ kind: 'failed' }]);
});
