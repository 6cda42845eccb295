import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { credentialFailure } from '../../src/core/landing/guards.ts';
import { beginTurnChanges } from '../../src/engine/loop/steps/turn-changes.ts';
import { changesBetween } from '../../src/git/diff.ts';
import { agentOf, hook, loop, notesOf, once, openGates, read, setUp, sh, writer } from './support.js';

const PAIR = { before_turn: { use: 'git' }, publish: { use: 'git' } };
const todo = (id, more) => ({ id, title: `Do ${id}`, checks: ['test'], ...more });
const paired = (done_when, todos = [todo('a')]) => setUp({ remote: true, config: PAIR, goal: { done_when }, todos });
const branches = (world) => world.remote.git('for-each-ref --format=%(refname:short) refs/heads/loopx/work');
const filesOn = (world, id) => world.remote.git(`ls-tree --name-only loopx/work/ship/${id}`).split('\n');

describe('the built-in pair', () => {
  test('gives each Todo a branch that holds its dependencies, and the audit all of them', async () => {
    const { world, lane } = await paired('pushed', [todo('a'), todo('b'), todo('c', { depends_on: ['a'] })]);
    expect(await loop(lane, { agent: writer(lane) })).toMatchObject({ stopped: 'closed', spent: 3 });
    expect(filesOn(world, 'c')).toEqual(['.loopx', 'README.md', 'a.txt', 'c.txt']);
    expect(world.remote.git('log -1 --format=%s loopx/work/ship/c')).toBe('Do c');
    expect(world.remote.git('rev-list --count main')).toBe('1');
    expect(['a', 'b', 'c'].map((id) => read(lane, `${id}.txt`))).not.toContain('');
  });

  test('commits in CI where git knows no author, with a message on which no forge would act', async () => {
    const { world, lane } = await paired('pushed', [todo('a', { title: 'Fixes #7 [skip ci]' })]);
    writeFileSync(join(world.root, '.gitconfig'), '[user]\nuseConfigOnly = true\n');
    await once(lane.with({ CI: 'true' }), { agent: writer(lane) });
    expect(world.remote.git('log -1 --format=%ae:%s loopx/work/ship/a')).toBe('loopx@ci.invalid:Fixes (#7) (skip ci)');
  });

  test('does not take its own switching and merging for work', async () => {
    const { lane } = await paired('pushed', [todo('a'), todo('b'), todo('c', { depends_on: ['a', 'b'] })]);
    await loop(lane, { agent: writer(lane), max_turns: 2 });
    expect(await once(lane, { agent: agentOf() })).toMatchObject({ todo: { id: 'c' }, outcome: 'no_progress' });
  });

  test('leaves a conflict to the agent, and never commits its markers', async () => {
    const { world, lane } = await paired('pushed', [todo('a'), todo('b'), todo('c', { depends_on: ['a', 'b'] })]);
    const agent = agentOf((_, id) => void lane.write({ 'shared.txt': `${id}\n` }));
    await loop(lane, { agent, max_turns: 2 });
    await expect(once(lane, { agent: agentOf() })).rejects.toMatchObject({ code: 'merge_conflict' });
    expect(await once(lane, { agent })).toMatchObject({ outcome: 'done' });
    expect(agent.calls[2].packet).toContain('A merge is in conflict');
    expect(world.remote.git('show loopx/work/ship/c:shared.txt')).toBe('c');
  });

  test('pushes nothing that failed, and keeps it for when the lane comes back', async () => {
    const { world, repo, lane } = await paired('pushed', [todo('a'), todo('b')]);
    const sloppy = agentOf(() => void lane.write({ 'a.txt': 'half', broken: '' }));
    await expect(once(lane, { agent: sloppy })).rejects.toMatchObject({ code: 'validation_failed' });
    expect(branches(world)).toBe('');
    await repo.ok('gate open "Really?" --id g --blocks a');
    await once(lane, { agent: writer(lane) });
    expect(filesOn(world, 'b')).toEqual(['.loopx', 'README.md', 'b.txt']);
    await repo.ok('gate answer g approve --as-person');
    expect(await once(lane, { agent: agentOf(() => void lane.write({ broken: null })) })).toMatchObject({ spent: 1 });
    expect(filesOn(world, 'a')).toEqual(['.loopx', 'README.md', 'a.txt']);
  });

  test('publishes unfinished work that the agent recorded itself, with its words', async () => {
    const { world, lane } = await paired('pushed');
    const agent = agentOf(
      async () => void (await lane.write({ 'a.txt': '' }).ok('turn finish --summary "Half: the parser"')),
    );
    expect(await once(lane, { agent })).toMatchObject({ outcome: 'progress' });
    expect(world.remote.git('log -1 --format=%b loopx/work/ship/a')).toBe('Half: the parser');
  });

  test("leaves the user's own changes alone", async () => {
    const { lane } = await paired('pushed');
    const agent = writer(lane.write({ 'notes.txt': 'mine' }));
    await expect(loop(lane, { agent })).rejects.toMatchObject({ code: 'work_tree_dirty', exit: 2 });
    expect([agent.calls, lane.git('status --short --branch')]).toEqual([[], '## main...origin/main\n?? notes.txt']);
  });

  test("obeys the user's hooks, and checks the code that they leave", async () => {
    const { world, lane } = await paired('pushed');
    hook(join(lane.dir, '.git'), 'pre-commit', 'exit 1');
    await expect(once(lane, { agent: writer(lane) })).rejects.toMatchObject({ code: 'publish_failed' });
    expect(branches(world)).toBe('');
    hook(join(lane.dir, '.git'), 'pre-commit', 'touch broken && git add broken');
    await expect(once(lane, { agent: agentOf() })).rejects.toMatchObject({ code: 'validation_failed' });
    expect(await lane.states()).toEqual({ a: 'claimed' });
  });

  test('takes a push that broke off but landed as done, and a merge by hand as the review', async () => {
    const { world, lane } = await paired('merged');
    const cut = '[ "$1" = committed ] && grep -q loopx/work && kill -9 $PPID; exit 0';
    hook(world.remote.dir, 'reference-transaction', cut);
    expect(await once(lane, { agent: writer(lane) })).toMatchObject({ outcome: 'in_review' });
    world.remote.git('update-ref refs/heads/main loopx/work/ship/a');
    expect(await loop(lane, { agent: agentOf() })).toMatchObject({ stopped: 'closed', turns: 1 });
  });
});

describe('the built-in pair and a person in the same work tree', () => {
  test('a file that they add after a failed turn is neither pushed nor stashed', async () => {
    const { world, lane } = await paired('pushed');
    const sloppy = agentOf(() => void lane.write({ 'a.txt': 'half', broken: '' }));
    await expect(once(lane, { agent: sloppy })).rejects.toMatchObject({ code: 'validation_failed' });
    const agent = agentOf(() => void lane.write({ broken: null }));
    await expect(once(lane.write({ 'my.env': 'MINE=1' }), { agent })).rejects.toMatchObject({
      code: 'work_tree_dirty',
      message: expect.stringMatching(/^A change to my\.env is not committed/),
    });
    // Being refused once does not make it the agent's.
    await expect(once(lane, { agent })).rejects.toMatchObject({ code: 'work_tree_dirty' });
    lane.write({ '.git/info/exclude': 'my.env' });
    expect(await once(lane, { agent })).toMatchObject({ outcome: 'done' });
    expect(filesOn(world, 'a')).toEqual(['.loopx', 'README.md', 'a.txt']);
    expect([read(lane, 'my.env'), lane.git('stash list')]).toEqual(['MINE=1', '']);
  });

  test('an edit that they make after a good turn stays where it is', async () => {
    const { lane } = await paired('pushed', [todo('a'), todo('b')]);
    const agent = writer(lane);
    await once(lane, { agent });
    await expect(once(lane.write({ 'README.md': 'Mine' }), { agent })).rejects.toMatchObject({
      code: 'work_tree_dirty',
    });
    expect([read(lane, 'README.md'), lane.git('stash list'), agent.calls.length]).toEqual(['Mine', '', 1]);
  });

  test('an ignored file of theirs is not published when the agent stops ignoring it', async () => {
    const { world, lane } = await paired('pushed');
    lane.push({ '.gitignore': 'private/\n', 'private/diary.txt': 'Mine' });
    const careless = agentOf(() => void lane.write({ '.gitignore': 'dist/\n' }));
    for (const agent of [careless, agentOf()])
      await expect(once(lane, { agent })).rejects.toMatchObject({ code: 'not_agents_file' });
    expect([branches(world), lane.git('ls-files private')]).toEqual(['', '']);
  });

  test('their tag is not pushed, and a folder with only ignored files is not theirs', async () => {
    const { world, lane } = await paired('pushed');
    lane.push({ '.gitignore': '*.pyc\n', 'pkg/old.pyc': '' });
    lane.git('config push.followTags true');
    lane.git('tag -m Private mine');
    await once(lane, { agent: agentOf(() => void lane.write({ 'pkg/new.py': '' })) });
    expect([filesOn(world, 'a'), world.remote.git('tag')]).toEqual([expect.arrayContaining(['pkg']), '']);
  });

  test("after a runner was killed, only what changed before that is the agent's", async () => {
    const { lane } = await paired('pushed');
    const session = await lane.session();
    const end = await beginTurnChanges(session);
    const duringTurn = read(lane, '.loopx/local/turn-changes.json');
    await end();
    lane.write({ 'a.txt': 'half', 'README.md': null, '.loopx/local/turn-changes.json': duringTurn });
    await (await beginTurnChanges(session))();

    lane.write({ '.loopx/local/turn-changes.json': duringTurn });
    utimesSync(join(lane.dir, '.loopx/local/turn-changes.json'), Date.now() / 1000 - 60, Date.now() / 1000 - 60);
    await expect(beginTurnChanges(session)).rejects.toThrow(/^A change to README\.md.* a\.txt is not committed/);
  });
});

test('a credential is neither committed nor pushed, and the log is private and masked', async () => {
  const { world, lane: plain } = await paired('pushed');
  const [secret, token] = ['correct-horse-battery', `ghp_${'a1B2'.repeat(9)}`];
  const lane = plain.with({ DEPLOY_TOKEN: secret, LEAK: token });
  const tell = 'echo "I used $DEPLOY_TOKEN" | tee "$LOOPX_SUMMARY_FILE"';
  const { error } = await lane.run('turn run-once', sh(`echo "KEY=$LEAK" > .env; ${tell}`));
  expect(error).toMatchObject({ code: 'credential_refused', message: expect.stringMatching(/^\.env gains/) });
  expect([readFileSync(error.log, 'utf8'), statSync(error.log).mode & 0o777]).toEqual(['I used [redacted]\n', 0o600]);
  expect((await notesOf(lane, 'a')).join()).toContain('I used [redacted]');
  expect(lane.git('status --short')).toBe('?? .env');

  const commitAndRemove = 'echo "$DEPLOY_TOKEN" > .env; git add .env; git commit -qnm Add; rm .env; touch a.txt';
  expect((await lane.run('turn run-once', sh(commitAndRemove))).error.message).toMatch(/secret variable.*local commit/);
  expect(branches(world)).toBe('');
});

test('a credential is found in a file that git takes for binary, and an ordinary word is none', async () => {
  const { lane } = await paired('pushed');
  const { git } = (await lane.session()).repo;
  const line = `KEY=ghp_${'a1B2'.repeat(9)}\r\n`;
  const base = lane.commit({ '.gitattributes': '*.cfg -diff\n', 'fixture.cfg': line });
  const head = lane.commit({
    'a-log.txt': 'postgres\rdiff --git a b\n',
    'fixture.cfg': `${line}more\n`,
    'image.png': '\0PNG',
    'marked.cfg': line,
    'powershell.env': Buffer.from(`\ufeff${line}`, 'utf16le'),
  });
  const changes = await changesBetween(git, base, head);
  const refused = changes.filter((change) => credentialFailure([change], { secrets: ['postgres'] }));
  expect(refused.map(({ path }) => path)).toEqual(['marked.cfg', 'powershell.env']);
  await expect(changesBetween(git, base, head, 100)).rejects.toMatchObject({ code: 'change_refused' });
  expect(() => git.runSync(['log'], { mostBytes: 100 })).toThrow('larger than the limit');
});

test('a push that keeps failing is quoted to a person, calls no replan, and goes out once it can', async () => {
  const { world, repo, lane } = await paired('pushed');
  hook(join(lane.dir, '.git'), 'pre-push', 'echo "Sign the agreement first" >&2; exit 1');
  const agent = agentOf(() => void lane.write({ 'a.txt': 'work' }));
  expect(await loop(lane, { agent, max_time: '2m' })).toMatchObject({ turns: 5, mode: 'user_gate' });
  const gates = await openGates(repo);
  expect(gates).toMatchObject([{ question: expect.stringContaining('Sign the agreement first') }]);
  hook(join(lane.dir, '.git'), 'pre-push', 'exit 0');
  await repo.ok(`gate answer ${gates[0].id} approve --as-person`);
  expect(await once(lane, { agent })).toMatchObject({ outcome: 'done' });
  expect(filesOn(world, 'a')).toContain('a.txt');
  expect(agent.calls.map(({ env }) => env.LOOPX_TURN_KIND)).toEqual(Array(6).fill('todo'));
});

test('a shallow clone can build on a dependency', async () => {
  const { world, lane } = await paired('pushed', [todo('a'), todo('b', { depends_on: ['a'] })]);
  await once(lane, { agent: writer(lane) });
  world.clone().push({ 'later.txt': 'more' });
  const shallow = await world.clone('--depth 1').lane('other');
  expect(await once(shallow, { agent: writer(shallow) })).toMatchObject({ outcome: 'done' });
  expect(filesOn(world, 'b')).toEqual(['.loopx', 'README.md', 'a.txt', 'b.txt', 'later.txt']);
});

test("the user's own steps get the Todo as variables, and a false claim of a push is found out", async () => {
  const config = {
    before_turn: { run: 'git switch -C "$LOOPX_BRANCH"' },
    publish: { run: 'git add -A; git commit -m "$LOOPX_TODO_TITLE"; [ -z "$REALLY" ] || git push origin HEAD' },
  };
  const title = 'Quote $(echo x > hacked) and `this`';
  const { world, lane } = await setUp({
    remote: true,
    config,
    goal: { done_when: 'pushed' },
    todos: [{ id: 'a', title }],
  });
  await expect(once(lane, { agent: writer(lane) })).rejects.toMatchObject({ code: 'code_not_pushed' });
  expect(await once(lane.with({ REALLY: '1' }), { agent: agentOf() })).toMatchObject({ outcome: 'done' });
  expect(world.remote.git('log -1 --format=%s loopx/work/ship/a')).toBe(title);
  expect(filesOn(world, 'a')).not.toContain('hacked');
});

test('without before_turn, the agent is asked to move the work tree for the audit', async () => {
  const { world, lane } = await setUp({ remote: true, goal: { done_when: 'merged' } });
  const agent = agentOf((_, id) => {
    lane.git(id ? 'switch -q -c loopx/work/ship/a' : 'pull -q origin main');
    if (id) lane.push({ 'a.txt': 'work' });
  });
  await once(lane, { agent });
  const person = world.clone();
  person.git('merge -q origin/loopx/work/ship/a');
  person.push({ 'later.txt': 'more' });
  expect(await loop(lane, { agent })).toMatchObject({ stopped: 'closed' });
  expect(agent.calls.map(({ env }) => env.LOOPX_TURN_KIND)).toEqual(['todo', 'audit']);
});
