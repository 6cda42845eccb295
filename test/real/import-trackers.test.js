// Real trackers, kept outside this repository. LOOPX_TRACKERS names a folder of projects whose names start with
// "beads", "backlog", "loopx" or "taskmaster". What is expected is taken from the files here, without the
// importer's readers.
//
// These public trackers pass, with their commits and numbers of items:
// - steveyegge/beads: 051aeb0a6 (485) and 385c0c031 (704)
// - MrLesk/Backlog.md: 6286bf972 (674)
// - eyaltoledano/claude-task-master: c0c98d36 (1,096) and 6a8a68e1 (545)
// So do 11 items written by LoopX 0.5.1.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/world.js';

const root = process.env.LOOPX_TRACKERS;

const texts = (folder, name) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => name.test(path.replaceAll('\\', '/')))
    .map((path) => readFileSync(join(folder, path), 'utf8'));

/** Each item's old id, and whether it is done. */
const ITEMS = {
  beads: (folder) =>
    texts(folder, /^\.beads\/issues\.jsonl$/)[0]
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map(({ id, status }) => [id, status === 'closed']),
  backlog: (folder) =>
    texts(folder, /^backlog\/(archive\/)?(tasks|completed|drafts)\/(?!readme).*\.md$/).map((text) => [
      /^id: (.*)/m.exec(text)[1],
      /^status: "?Done/m.test(text),
    ]),
  loopx: (folder) =>
    [...texts(folder, /ACTIVE_GOAL_STATE\.md$/)[0].matchAll(/loopx:todo todo_id=(\w+) status=(\w+)/g)].map(
      ([, id, status]) => [id, status === 'done'],
    ),
  taskmaster: (folder) => {
    const json = JSON.parse(texts(folder, /tasks\/tasks\.json$/)[0]);
    return Object.entries(json.tasks ? { master: json } : json).flatMap(([tag, { tasks }]) =>
      tasks.flatMap(({ id, status, subtasks = [] }) => {
        const source = tag === 'master' ? `${id}` : `${tag}:${id}`;
        // A subtask's id is either its own number or, as in "92.1", both numbers.
        const subtask = (sub) => [`${source}.${String(sub.id).split('.').at(-1)}`, sub.status === 'done'];
        return [[source, status === 'done'], ...subtasks.map(subtask)];
      }),
    );
  },
};

if (!root) test.skip('LOOPX_TRACKERS is not set, so no real tracker is imported', () => {});

for (const name of root ? readdirSync(root) : []) {
  const tool = Object.keys(ITEMS).find((each) => name.startsWith(each));
  test.runIf(tool)(`${name}: every item arrives once, with its status, and work can start`, async () => {
    const { repo } = await project({ plan: null, remote: true });
    const folder = join(root, name);
    const first = await repo.ok(`import ${tool}`, [folder]);
    const [{ todos, gates }] = (await repo.ok('export')).goals;
    const arrived = [
      ...todos.map(({ source, state }) => [source, state === 'done' || state === 'superseded']),
      ...gates.filter(({ id }) => id !== first.held_gate).map(({ id }) => [id.replace('-', '_'), false]),
    ];
    expect(arrived.sort()).toEqual(ITEMS[tool](folder).sort());
    if (first.added.open > 0) expect(todos.map(({ state }) => state)).toContain('ready');
    expect(first.findings.filter(({ kind }) => kind === 'unreadable')).toEqual([]);
    expect(await repo.ok(`import ${tool}`, [folder])).toMatchObject({ changed: false, revision: first.revision });
    await repo.ok('verify');
    const plan = (await repo.text('export --as plan')).out;
    expect(await repo.ok('goal apply', repo.plan(plan))).toMatchObject({ changed: false });
    expect((await (await project({ plan })).repo.text('export --as plan')).out).toBe(plan);
  });
}
