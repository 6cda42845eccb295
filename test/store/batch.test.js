import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { pushRefs } from '../../src/git/ref-update.ts';
import { addTodo, editTodo } from '../../src/index.ts';
import { REFTABLE } from '../support/world.js';
import { hook, justBefore, small, tip, titles } from './support.js';

/** Counts the git commands that this process starts from now on, by name. */
function countGit() {
  const spies = [vi.spyOn(Git.prototype, 'run'), vi.spyOn(Git.prototype, 'runSync')];
  onTestFinished(() => spies.forEach((spy) => void spy.mockRestore()));
  return (name) =>
    new Set(spies.flatMap((spy) => spy.mock.calls.map(([args]) => args).filter((args) => args.includes(name)))).size;
}

const outcomes = async (calls) =>
  (await Promise.allSettled(calls)).map(({ value, reason }) =>
    reason ? (reason.code ?? reason.message) : value.changed,
  );

/** A project whose clone has three commits of code, of which `main` on the remote has the first. */
async function withCode({ remote = true } = {}) {
  const { world, repo } = await small({ remote });
  const commits = [repo.git('rev-parse HEAD')];
  for (const message of ['Two', 'Three'])
    commits.push(repo.git(`commit-tree -m ${message} -p ${commits.at(-1)} HEAD^{tree}`));
  const session = await repo.session();
  // Sessions made with `with` share the store once it is open.
  void session.store;
  const holder = remote ? world.remote : repo;
  const add = (title, ...refs) => addTodo(session.with({ refs }), { title });
  const branches = () =>
    Object.fromEntries(
      holder
        .git('for-each-ref --format=%(refname:short),%(objectname) refs/heads')
        .split('\n')
        .map((line) => line.split(','))
        .filter(([name]) => name !== 'loopx/state'),
    );
  return { world, repo, session, holder, commits, add, branches };
}

const branch = (name, to, from) => ({ ref: `refs/heads/${name}`, to, from });

test('a session that keeps writing stops reading its history from git, and still sees what another clone adds', async () => {
  const { world, session } = await withCode();
  const write = (on, n) => addTodo(on.with({ op_id: `op-${n}` }), { title: `Todo ${n}`, id: `t${n}` });
  for (let n = 0; n < 4; n++) await write(session, n);
  const count = countGit();
  for (let n = 4; n < 7; n++) await write(session, n);
  expect(count('cat-file')).toBe(0);

  await write(await world.clone().session(), 7);
  // Each was done before, so it gives its first result. With its receipt unseen, it would be refused as a second "t".
  for (const n of [0, 6, 7]) expect((await write(session, n)).todo.id).toBe(`t${n}`);
  await expect(addTodo(session, { title: 'Again', id: 't7' })).rejects.toThrow();
});

test('history is read also where the settings beside it are missing', async () => {
  const { repo, session } = await withCode({ remote: false });
  repo.commit({ 'receipts/00.yaml': 'kept' });
  const { read } = await session.store.filesAt(repo.git('rev-parse HEAD'));
  expect(read(['receipts/00.yaml', 'receipts/01.yaml'])).toEqual(['kept', undefined]);
});

test('writes of one tick share a push, and each is its own commit on the one before', async () => {
  const { repo, session, holder } = await withCode();
  const before = tip(holder);
  const count = countGit();
  const seen = [];
  const calls = [
    addTodo(session.with({ op_id: 'one' }), { id: 'b', title: 'Second' }),
    addTodo(session, { id: 'b', title: 'Taken' }),
    session.write('fails', {}, (tx) => {
      tx.state.goals.get('ship').todos.get('a').title = 'Spoiled';
      throw new Error('a bug');
    }),
    editTodo(session, { id: 'b', title: 'Renamed' }),
    editTodo(session, { id: 'b', title: 'Renamed' }),
  ];
  for (const call of calls) call.catch(() => undefined).then(() => seen.push(tip(holder)));
  expect(await outcomes(calls)).toEqual([true, 'id_taken', 'a bug', true, false]);
  expect(['push', 'fast-import', 'fetch'].map(count)).toEqual([1, 1, 0]);
  const [first, second, unchanged] = await Promise.all([calls[0], calls[3], calls[4]]);
  expect(holder.git(`rev-list --reverse ${before}..loopx/state`).split('\n')).toEqual([
    first.revision,
    second.revision,
  ]);
  expect(first.todo.title).toBe('Second');
  expect([unchanged.revision, ...new Set(seen)]).toEqual([second.revision, second.revision]);
  expect(await titles(repo)).toEqual(['First', 'Renamed']);
  await repo.ok('verify');
});

test('within a push, a rule sees the commit before it, and a repeated operation takes effect once', async () => {
  const { session } = await withCode();
  const once = () => addTodo(session.with({ op_id: 'once' }), { title: 'Once' });
  const [first, look, again] = await Promise.all([
    once(),
    session.write('look', {}, (tx) => ({ saw: tx.revision })),
    once(),
  ]);
  expect(look.saw).toBe(first.revision);
  expect(again).toEqual({ ...first, changed: false });
});

test('a lost race decides every write again', async () => {
  const { world, repo, session } = await withCode();
  justBefore('push', () => world.clone().ok('todo add Theirs --id b'));
  const calls = [addTodo(session, { id: 'b', title: 'Ours' }), addTodo(session, { id: 'c', title: 'Also ours' })];
  expect(await outcomes(calls)).toEqual(['id_taken', true]);
  expect(await titles(repo)).toEqual(['Also ours', 'First', 'Theirs']);
});

test.skipIf(REFTABLE)('reads of one tick share a fetch, and an offline head starts no process', async () => {
  const { session } = await withCode();
  const count = countGit();
  const heads = await Promise.all([1, 2, 3].map(() => session.store.head()));
  expect([count('fetch'), count('for-each-ref')]).toEqual([1, 1]);
  expect(heads).toEqual(Array(3).fill(await session.store.head({ offline: true })));
  await session.store.head();
  expect([count('fetch'), count('for-each-ref')]).toEqual([2, 2]);
});

describe.each([
  { where: 'a remote', remote: true, atomic: true },
  { where: 'a remote without atomic pushes', remote: true, atomic: false },
  { where: 'this repository', remote: false },
])('branches that move with a write in $where', ({ remote, atomic }) => {
  test('they move only if it is written, and one that has moved fails only its write', async () => {
    const { repo, session, holder, commits, add, branches } = await withCode({ remote });
    const [one, two, three] = commits;
    if (remote) holder.git(`config receive.advertiseAtomic ${atomic}`);
    for (const name of ['into', 'work', 'other']) holder.git(`branch ${name} ${one}`);
    const calls = [
      add('Lands', branch('into', two, one), branch('work'), branch('absent'), branch('gone', undefined, one)),
      add('Stale', branch('other', three, two), branch('unwanted', two, null)),
      add('Overtaken', branch('into', three, one)),
      add('Follows', branch('into', three, two), branch('new', two, null)),
      editTodo(session.with({ refs: [branch('unchanged', two)] }), { id: 'a', title: 'First' }),
    ];
    expect(await outcomes(calls)).toEqual([true, 'branch_moved', 'branch_moved', true, false]);
    await expect(calls[1]).rejects.toMatchObject({ exit: 3, facts: { ref: 'refs/heads/other' } });
    expect(branches()).toEqual({ main: one, into: three, new: two, other: one });
    expect(await titles(repo)).toEqual(['First', 'Follows', 'Lands']);
  });
});

test.each([
  ['update', 'case $1 in */main|*/kept) echo "It is protected"; exit 1; esac'],
  ['pre-receive', 'if grep -qE "/(main|kept)$"; then echo "It is protected"; exit 1; fi'],
])('a branch that the %s hook protects fails only the write that moves it', async (name, script) => {
  const { repo, holder, commits, add, branches } = await withCode();
  const [one, two] = commits;
  holder.git(`branch kept ${one}`);
  hook(holder, name, script);
  const calls = [
    add('Before'),
    add('Refused', branch('main', two, one)),
    add('After', branch('new', two), branch('kept')),
  ];
  expect(await outcomes(calls)).toEqual([true, 'push_refused', true]);
  await expect(calls[1]).rejects.toMatchObject({
    message: expect.stringContaining('It is protected'),
    facts: { ref: 'refs/heads/main' },
  });
  expect(branches()).toEqual({ main: one, kept: one, new: two });
  expect(await titles(repo)).toEqual(['After', 'Before', 'First']);
});

test("a private bare clone writes to the user's own repository, and never moves what is checked out there", async () => {
  const { world, repo, commits, branches } = await withCode({ remote: false });
  const [one, two] = commits;
  repo.git(`branch work ${two}`);
  repo.git('config receive.denyCurrentBranch updateInstead');
  const bare = world.repo('private.git', '--bare').with({
    GIT_CONFIG_COUNT: '2',
    GIT_CONFIG_KEY_0: 'remote.origin.url',
    GIT_CONFIG_VALUE_0: repo.dir,
    GIT_CONFIG_KEY_1: 'loopx.remote',
    GIT_CONFIG_VALUE_1: 'origin',
  });
  bare.git('fetch -q origin work');
  const session = await bare.session();
  await session.store.head();
  const add = (title, ...refs) => addTodo(session.with({ refs }), { title });
  const calls = [add('Refused', branch('main', two, one)), add('Lands', branch('into', two, null), branch('main'))];
  expect(await outcomes(calls)).toEqual(['push_refused', true]);
  await expect(calls[0]).rejects.toThrow(/checked out/);
  expect(branches()).toEqual({ main: one, work: two, into: two });
  expect(await titles(repo)).toEqual(['First', 'Lands']);
});

test('a plain push of refs is all or nothing, and is read back when its reply is lost', async () => {
  const { session, holder, commits, branches } = await withCode();
  const [one, two, three] = commits;
  const move = (...updates) => pushRefs(session.repo, 'origin', updates);
  await expect(move(branch('new', two, null), branch('main', three, two))).rejects.toMatchObject({
    code: 'branch_moved',
  });
  hook(holder, 'update', 'case $1 in */main) echo "It is protected"; exit 1; esac');
  await expect(move(branch('new', two), branch('main', two, one))).rejects.toMatchObject({
    code: 'push_refused',
    facts: { ref: 'refs/heads/main' },
  });
  expect(branches()).toEqual({ main: one });
  await move(branch('new', two, null), branch('main'), branch('absent', undefined, one));
  expect(branches()).toEqual({ main: one, new: two });
  hook(holder, 'reference-transaction', 'if [ $1 = committed ]; then kill -9 $PPID; fi');
  await move(branch('new', three, two));
  expect(branches()).toEqual({ main: one, new: three });
});
