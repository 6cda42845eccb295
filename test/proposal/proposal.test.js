import { describe, expect, test } from 'vitest';
import { acceptProposal, diffProposal } from '../../src/app/proposal/index.ts';
import { soakTest } from '../support/soak.js';
import { EXAMPLE, project } from '../support/world.js';
import { branchByHand, filesIn, forgedAnswer, GATE, propose, todoFile } from './support.js';

const PLAN = {
  todos: [
    { id: 'e', title: 'Write the notes' },
    { id: 'd', depends_on: ['e'] },
  ],
};

describe.each([false, true])('with a remote: %s', (remote) => {
  soakTest('an agent proposes, work goes on, and a person accepts onto the new head', async () => {
    const { world, repo } = await project({ remote });
    const holder = remote ? world.remote : repo;
    const agent = await repo.lane('one');
    const before = holder.git('rev-parse loopx/state');
    const { proposal } = await propose(agent, 'Notes', PLAN);
    expect(holder.git('rev-parse loopx/state')).toBe(before);
    expect(proposal).toMatchObject({ name: 'notes', branch: 'loopx/proposal/notes', by: 'agent one', status: 'ready' });
    expect(proposal.changes).toEqual([
      'adds 1 Todo, changes 1 Todo, lifts no Gate',
      'd now waits for e',
      'adds Todo e: "Write the notes"',
    ]);
    expect(await propose(agent, 'notes', PLAN)).toMatchObject({ changed: false, proposal: { head: proposal.head } });

    const person = remote ? world.clone('--depth 1') : repo;
    await agent.ok('todo add Meanwhile --id f');
    await agent.ok('todo note d "Ship on Monday"');
    const { revision } = await agent.ok('todo edit d --depends-on a --priority 0');
    expect((await person.ok('proposal list')).proposals).toMatchObject([{ name: 'notes', status: 'ready' }]);
    expect((await agent.run('proposal accept notes --as-person')).error.code).toBe('person_required');
    expect((await person.run('proposal accept notes')).error.code).toBe('confirmation_required');

    const accepted = await person.ok('proposal accept NOTES --as-person --op-id once');
    expect(holder.git('log -1 --format=%P loopx/state')).toBe(`${revision} ${proposal.head}`);
    expect((await repo.ok('todo show d')).todo).toMatchObject({
      depends_on: ['a', 'e'],
      priority: 0,
      notes: [{ text: 'Ship on Monday' }],
    });
    expect(await person.ok('proposal accept NOTES --as-person --op-id once')).toEqual({ ...accepted, changed: false });
    expect((await repo.ok('proposal list')).proposals).toEqual([]);
    await repo.ok('verify');
  });

  test('a name is not taken over by accident, and reject deletes only proposals', async () => {
    const { repo } = await project({ remote });
    const [one, two] = [await repo.lane('one'), await repo.lane('two')];
    const first = (await propose(one, 'x', PLAN)).proposal;
    const other = repo.plan({ todos: [{ id: 'f', title: 'Other' }] });
    const refusal = async (clone, ...args) => (await clone.run(...args)).error?.code;
    expect(await refusal(two, 'proposal open', other, '--name x')).toBe('proposal_exists');
    expect(await refusal(two, 'proposal open', other, '--name y --branch main --replace')).toBe('branch_holds_code');
    expect(await refusal(two, 'proposal open', other, '--name y --branch loopx/state')).toBe('invalid_input');
    await one.ok('proposal open', other, '--name x --replace');
    expect(await refusal(repo, `proposal accept x --as-person --head ${first.head}`)).toBe('proposal_moved');

    expect(await refusal(repo, 'proposal reject main')).toBe('branch_holds_code');
    expect(await refusal(repo, 'proposal reject loopx/state')).toBe('unknown_proposal');
    expect(await refusal(two, 'proposal reject x')).toBe('person_required');
    await one.ok('proposal reject x');
    expect(await refusal(repo, 'proposal diff x')).toBe('unknown_proposal');
  });
});

test('an agent may propose what it may not do, and the words put that first', async () => {
  const plan = EXAMPLE.replace(
    'Implement formatter',
    'Implement formatter, write_scope: [src/**], effects: ["release:v1"]',
  );
  const { repo } = await project({ plan });
  const agent = await repo.lane('one');
  const looser = {
    goal: { acceptance: ['It works'], quota: { slots: 99 } },
    todos: [
      { id: 'a', write_scope: [], effects: [] },
      { id: 'b', checks: [] },
    ],
    gates: [{ id: 'g', blocks: ['d'] }],
  };
  expect((await agent.run('goal apply', repo.plan(looser))).error.code).toBe('person_required');
  expect((await propose(agent, 'looser', looser)).proposal.changes).toEqual([
    'changes 1 Goal and 2 Todos and 1 Gate, removes 1 effect, lifts 1 Gate, loosens 6 requirements',
    'lifts Gate g from c',
    'loosens: Goal ship loses the acceptance item "Schema tests pass" (check test)',
    'loosens: Goal ship: quota goes from 24 in 24h to 99 in 24h',
    'loosens: a: write_scope goes from src/** to none',
    'loosens: Gate g no longer blocks c',
    'loosens: b need no longer pass test',
    'loosens: removes the effect release:v1 of a',
    'Goal ship gains the acceptance item "It works"',
    'Gate g now blocks d',
  ]);
  await repo.ok('proposal accept looser --as-person');
  expect((await repo.states()).c).toBe('ready');
  expect((await repo.ok('goal show')).goal).toMatchObject({ acceptance: [{ text: 'It works' }], quota: { slots: 99 } });
  await repo.ok('verify');
});

test('a proposal can create a Goal, whose checks are pinned when it is accepted', async () => {
  const { repo } = await project({ plan: null });
  const { proposal } = await propose(repo, 'start', EXAMPLE);
  expect(proposal.changes[0]).toBe('adds 1 Goal and 4 Todos and 1 Gate, lifts no Gate');
  await repo.ok('proposal accept start --as-person');
  expect(await repo.states()).toEqual({ a: 'ready', b: 'blocked', c: 'blocked', d: 'deferred' });
  expect((await repo.ok('goal show')).goal.pins).toHaveProperty('test');
  expect((await repo.run('proposal open', repo.plan(EXAMPLE), '--name again')).error.code).toBe('empty_proposal');
});

test('a proposal that clashes with what has happened since is refused, and nothing is written', async () => {
  const { repo } = await project();
  await propose(repo, 'title', { todos: [{ id: 'b', title: 'Mine' }] });
  const { revision } = await repo.ok('todo edit b --title Theirs');
  const refusal = await repo.run('proposal accept title --as-person');
  expect(refusal).toMatchObject({ exit: 3, error: { problems: [expect.stringContaining('changed meanwhile')] } });
  expect(repo.git('rev-parse loopx/state')).toBe(revision);
});

test('a branch written by hand is judged, and accepted by its ref', async () => {
  const { world, repo } = await project({ remote: true });
  const head = branchByHand(world, 'patch-1', {
    'goals/ship/todos/e.yaml': '\ufeffid: e\r\ntitle: By hand\r\ndepends_on: [a]\r\n',
    [todoFile('a')]: (text) => `# A comment\n${text.replace('priority: 2', 'priority: 1')}`,
  });
  world.remote.git('update-ref refs/pull/7/head patch-1');
  const session = await repo.session({ actor: { kind: 'person', id: 'maintainer', confirmed: true } });
  const input = { ref: 'refs/pull/7/head', head };
  expect((await diffProposal(session, input)).proposal.changes.slice(1)).toEqual([
    'a: priority goes from 2 to 1',
    'adds Todo e: "By hand" (depends_on a)',
  ]);
  expect((await acceptProposal(session, input)).changed).toBe(true);
  expect((await acceptProposal(session, input)).changed).toBe(false);
  expect((await repo.ok('proposal diff patch-1')).proposal.status).toBe('merged');
  expect((await repo.states()).e).toBe('blocked');
  await repo.ok('verify');
});

test('a proposal that holds anything but plan fails, and cannot be accepted', async () => {
  const { world, repo } = await project({ remote: true });
  await repo.lane('one');
  await repo.ok('evidence add Seen --todo a');
  const [[receipts], [evidence]] = [filesIn(world, 'receipts'), filesIn(world, 'goals/ship/evidence')];
  const time = "'2099-01-01T00:00:00Z'";
  const files = {
    [GATE]: [forgedAnswer, 'changes status, answer'],
    [todoFile('a')]: [
      (text) => `${text}epoch: 1\nclaim: { agent_id: one, epoch: 1, expires_at: ${time}, since: ${time} }\n`,
      'changes claim, epoch',
    ],
    [todoFile('b')]: [
      (text) => `${text}evidence: [{ id: e-1, tier: validated, check: test, result: passed, summary: ok }]\n`,
      'changes evidence',
    ],
    [todoFile('c')]: [null, 'deletes a record'],
    [todoFile('d')]: ['id: d\ntitle: [', 'broken YAML'],
    [todoFile('e')]: [`id: e\ntitle: ghp_${'a'.repeat(36)}\n`, 'seems to hold a GitHub token'],
    'goals/ship/agents/one.yaml': [(text) => `${text}spends: [${time}]\n`, 'changes an agent'],
    [evidence]: [(text) => text + text.replace(/id: .*/, 'id: e-forged'), 'adds evidence'],
    [receipts]: [(text) => text.replace('maintainer', 'admin').replace('summary: ', 'summary: Not '), 'is append-only'],
    'receipts/new.yaml': ['---\nop_id: forged\n', 'adds receipts'],
    'loopx.yaml': ['format: 9\n', 'changes the settings'],
    '.github/workflows/é.yml': ['on: push\n', 'is no record'],
  };
  branchByHand(
    world,
    'loopx/proposal/bad',
    Object.fromEntries(Object.entries(files).map(([file, [text]]) => [file, text])),
  );
  const { exit, error } = await repo.run('verify --proposal bad');
  expect([exit, error.code, error.problems.length]).toEqual([3, 'verify_failed', Object.keys(files).length]);
  for (const [file, [, why]] of Object.entries(files))
    expect(error.problems.find((problem) => problem.startsWith(`${file}:`))).toContain(why);
  expect((await repo.run('proposal accept bad --as-person')).error.code).toBe('proposal_failed');
  expect((await repo.run('verify --proposal main')).error.message).toContain('does not start from loopx/state');
  await repo.ok('verify');
});

test('a sandbox that may push only to its own branches can still propose', async () => {
  const { world, repo } = await project({ remote: true });
  world.remote.git('config receive.hideRefs refs/heads/loopx/proposal');
  const refusal = await repo.run('proposal open', repo.plan(PLAN), '--name notes');
  expect(refusal).toMatchObject({ exit: 4, error: { code: 'push_refused' } });
  expect(refusal.error.next[0]).toContain('--branch');
  await propose(repo, 'notes', PLAN, '--branch agent/notes');
  await world.clone().ok('proposal accept agent/notes --as-person');
  expect(await repo.states()).toHaveProperty('e', 'ready');
});
