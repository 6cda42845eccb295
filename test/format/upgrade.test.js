import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { formatReadBy, NEWEST_FORMAT } from '../../src/core/format.ts';
import { locate, RUNNER_PATH, WORKFLOW_PATH } from '../../src/core/layout.ts';
import { workflow } from '../../src/forge/github/setup/workflow.ts';
import { failure, small, tip } from '../store/support.js';
import { project, world } from '../support/world.js';
import released from './format-1-schemas.json' with { type: 'json' };

const BUDGET = 'goal: { id: ship, budget_usd: 5 }\n';
const settingsIn = (repo) => repo.git('show loopx/state:loopx.yaml');
const changedBy = (repo, commit) =>
  repo
    .git(`diff-tree -r --name-only ${commit}^ ${commit}`)
    .replace(/^receipts.*/m, 'receipt')
    .split('\n');

function releasedState(format = 1) {
  const made = world();
  const repo = made.repo();
  const input = readFileSync(`test/fixtures/format-${format}.fast-export`);
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.dir, env: repo.env, input });
  const { now, answers } = JSON.parse(readFileSync(`test/fixtures/format-${format}.json`, 'utf8'));
  made.setTime(now);
  return { repo, answers };
}

test('a state of format 2 opens whole, and takes a write', async () => {
  const { repo, answers } = releasedState(2);
  expect((await repo.ok('export')).goals).toMatchObject(answers.export.goals);
  await repo.ok('todo add Later --goal-id ship');
  expect((await repo.ok('verify')).problems).toEqual([]);
});

test('the released state moves to format 2 with the first write that needs it, and loses nothing', async () => {
  const { repo } = releasedState();
  await repo.ok('todo add Later --goal-id ship');
  const [settings, before] = [settingsIn(repo), await repo.ok('export')];
  expect(settings).toMatch(/^format: 1$/m);
  const { revision } = await repo.ok('goal apply --as-person', repo.plan(BUDGET));
  expect(changedBy(repo, revision)).toEqual(['goals/ship/goal.yaml', 'loopx.yaml', 'receipt']);
  expect(settingsIn(repo)).toBe(settings.replace('format: 1', 'format: 2'));
  const goals = before.goals.map((goal) =>
    goal.id === 'ship' ? { ...goal, budget_usd: 5, updated_at: expect.any(String) } : goal,
  );
  expect((await repo.ok('export')).goals).toEqual(goals);
  const later = await repo.ok('goal apply --as-person', repo.plan(BUDGET.replace('5', '6')));
  expect(changedBy(repo, later.revision)).toEqual(['goals/ship/goal.yaml', 'receipt']);
  expect((await repo.ok('verify')).problems).toEqual([]);
});

const FIRST_RELEASE = process.env.LOOPX_TEST_FIRST_RELEASE;

test.skipIf(!FIRST_RELEASE)(
  'the first release asks to be upgraded (set LOOPX_TEST_FIRST_RELEASE to its bin/loopx.cjs)',
  async () => {
    const { world, repo } = await small({ remote: true });
    const [warm, cold] = [world.clone(), world.clone()];
    const old = ({ dir, env }, line) =>
      JSON.parse(spawnSync(process.execPath, [FIRST_RELEASE, '--json', ...line.split(' ')], { cwd: dir, env }).stdout);
    for (const clone of [repo, warm]) expect(old(clone, 'todo add Old').ok).toBe(true);
    await repo.ok('goal apply --as-person', repo.plan(BUDGET));
    for (const clone of [repo, warm, cold])
      for (const line of ['todo add Late', 'status', 'status --offline', 'verify', 'log', 'export', 'init', 'doctor'])
        expect(old(clone, line).error.message, line).toMatch(/Please upgrade git-loopx\.$/);
  },
);

test('a new field in a finished Todo moves the format too, and rules see it at once', async () => {
  const { repo } = await small();
  const session = await repo.session();
  const finish = (tx) => {
    const g = session.goal(tx);
    tx.setFinished(g, 'a', { ...g.todos.get('a'), status: 'dropped', turns: 1 });
    g.todos.delete('a');
    return {};
  };
  const look = (tx) => ({ format: tx.state.settings.format });
  const [, next] = await Promise.all([session.write('finish', {}, finish), session.write('look', {}, look)]);
  expect([next.format, settingsIn(repo)]).toEqual([2, 'format: 2']);
});

test('a whole Goal of what the first release could do stays in format 1, and passes its schemas', async () => {
  const { repo } = await project();
  await repo.ok('start-goal --host-surface shell --agent-id one --bind-worktree');
  const story = [
    'turn start',
    'evidence run test --todo a',
    'turn finish --summary Built --done',
    'gate answer g code --note Short --as-person',
    'monitor add release:v1 --id m',
    'todo note b Later',
    'effect declare release:v1 --todo d',
    'todo drop b --as-person',
    'turn start',
  ];
  for (const line of story) await repo.ok(line);
  expect(settingsIn(repo)).toBe('format: 1');
  const ajv = new Ajv({ strict: false });
  for (const [name, schema] of Object.entries(released)) ajv.addSchema(schema, `${name}.schema.json`);
  const files = repo.git('ls-tree -r --name-only loopx/state').split('\n').filter(locate);
  const texts = (await repo.session()).repo.git.blobs(files.map((file) => `loopx/state:${file}`));
  const checked = new Set();
  for (const [index, file] of files.entries()) {
    const { kind } = locate(file);
    const name = { done: 'todo', settings: kind, progress: kind }[kind] ?? kind.replace(/s$/, '');
    for (const document of parseAllDocuments(texts[index]))
      expect(ajv.validate(`${name}.schema.json`, document.toJS()) || ajv.errorsText(), file).toBe(true);
    checked.add(name);
  }
  expect(checked.size).toBe(10);
});

test('the move waits until the default branch has a runner that reads format 2', async () => {
  const files = { [WORKFLOW_PATH]: workflow({ ciWorkflows: [] }), [RUNNER_PATH]: '// The first release.\n' };
  const { world, repo } = await small({ remote: true, files });
  const { revision } = await repo.ok('todo add Second');
  const refusal = failure(3, 'runner_too_old', /origin\/main/);
  refusal.error.next = ['loopx github setup', expect.stringContaining('git commit'), 'git push'];
  const runner = readFileSync('dist/github-runner.cjs', 'utf8');
  expect(formatReadBy(runner)).toBe(NEWEST_FORMAT);
  repo.commit({ [RUNNER_PATH]: runner });
  expect(await repo.run('goal apply', repo.plan(BUDGET))).toMatchObject(refusal);
  expect(tip(world.remote)).toBe(revision);
  repo.git('push -q');
  expect(await repo.ok('goal apply --as-person', repo.plan(BUDGET))).not.toHaveProperty('warnings');
  expect(settingsIn(world.remote)).toBe('format: 2');
});

test('a workflow that uses the action gets a warning, whatever runner was left beside it', async () => {
  const uses = 'someone/git-loopx@v0';
  const files = { [WORKFLOW_PATH]: workflow({ ciWorkflows: [], uses }), [RUNNER_PATH]: '// The first release.\n' };
  const { repo } = await small({ remote: true, files });
  expect((await repo.ok('goal apply --as-person', repo.plan(BUDGET))).warnings).toEqual([
    expect.stringContaining(uses),
  ]);
});
