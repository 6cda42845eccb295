// The command on a real repository. The other files in this folder test the readers and the rules in memory.
import { expect, test } from 'vitest';
import { project, world } from '../support/world.js';
import { issue, jsonLines } from './support.js';

test('a wrong path is refused, a dry run writes nothing, an import is one commit, and later ones choose their Goal', async () => {
  const { repo } = await project({ plan: null });
  repo.write({ 'utf16.jsonl': Buffer.from('\ufeff{"id":"a"}', 'utf16le') });
  const refusals = {
    'beads gone': 'not_found',
    'beads .': 'no_tracker',
    'backlog .': 'no_tracker',
    'loopx .': 'no_tracker',
    'taskmaster .': 'no_tracker',
    'markdown .': 'no_tracker',
    'beads README.md': 'no_items',
    'markdown README.md': 'no_items',
    'taskmaster README.md': 'unreadable',
    'beads utf16.jsonl': 'unreadable_file',
  };
  for (const [line, code] of Object.entries(refusals))
    expect(await repo.run(`import ${line}`), line).toMatchObject({ exit: 2, error: { code } });

  const issues = [issue('a', {}, 'blocks gone'), issue('b', { status: 'closed' }), '<<<<<<< HEAD', { title: 'No id' }];
  repo.write({ '.beads/issues.jsonl': jsonLines(...issues) });
  const dryRun = await repo.ok('import beads . --dry-run');
  const { out, err } = await repo.text('import beads . --dry-run');
  expect(out).toContain('Would import 2 items into Goal "beads"');
  expect(err).toContain('Read 2 items');
  expect((await repo.ok('goal list')).goals).toEqual([]);

  const first = await repo.ok('import beads .');
  expect(first).toMatchObject({ added: dryRun.added, findings: dryRun.findings });
  expect(first.warnings).toContainEqual(expect.stringContaining('2 records could not be read'));
  expect(repo.git('log --format=%s loopx/state').split('\n')).toEqual([
    'Import 2 items from Beads',
    expect.any(String),
  ]);
  expect(await repo.ok('import beads .')).toMatchObject({ changed: false, existing: 2, revision: first.revision });

  // Task Master joins the open Goal. A spec-kit feature and a LoopX Goal are Goals of their own.
  const token = `ghp_${'a'.repeat(36)}`;
  repo.write({
    'tasks/tasks.json': JSON.stringify({ tasks: [{ id: 1, title: 'One', status: 'deferred', dependencies: [token] }] }),
    'specs/001-login/tasks.md': '# Tasks: Login\n\n- [ ] T001 Add the form\n',
    '.loopx/registry.json': JSON.stringify({ goals: ['one', 'two'].map((id) => ({ id, state_file: 'state.md' })) }),
    'state.md': '## Objective\n\nShip it\n\n## Agent Todo\n\n- [ ] Release\n',
  });
  const joined = await repo.ok('import taskmaster .');
  expect(joined).toMatchObject({ goal_id: 'beads', findings: [{ kind: 'dangling_link' }, { kind: 'credential' }] });
  expect(JSON.stringify(joined)).not.toContain(token);
  await repo.ok(`gate answer ${joined.held_gate} approve --as-person`);
  expect(await repo.states()).toEqual({ a: 'ready', b: 'done', 1: 'ready' });
  await repo.ok('import markdown specs/001-login');
  expect(await repo.ok('import loopx . --goal-id two')).toMatchObject({ goal_id: 'two' });
  const { goals } = await repo.ok('export');
  expect(Object.fromEntries(goals.map(({ id, objective }) => [id, objective]))).toEqual({
    beads: 'Finish the work imported from Beads.',
    '001-login': 'Login',
    two: 'Ship it',
  });
  await repo.ok('verify');
});

test('a dry run needs no state, and counts one link in the singular', async () => {
  const repo = world().repo();
  repo.write({ 'tasks.md': '1. [ ] First\n2. [ ] Second\n' });
  expect((await repo.text('import markdown tasks.md --dry-run')).out).toMatch(/^With +1 link$/m);
});
