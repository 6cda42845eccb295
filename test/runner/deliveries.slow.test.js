// What is particular to each delivery of `turn loop`. test/engine/scenarios.slow.test.js has what they all share.
import { cpSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { screenWork } from '../../src/engine/outgoing/screen-work.ts';
import { Launcher } from '../../src/exec/launcher.ts';
import { changesBetween } from '../../src/git/diff.ts';
import { soakTest } from '../support/soak.js';
import { agentOf, hook, LOOPX, loop, notesOf, once, openGates, read, script, setUp, sh, writer } from './support.js';

const PAIR = { before_turn: { use: 'git' }, publish: { use: 'git' } };
const todo = (id, more) => ({ id, title: `Do ${id}`, checks: ['test'], ...more });
const paired = (done_when, todos = [todo('a')]) => setUp({ remote: true, config: PAIR, goal: { done_when }, todos });
const branches = (world) => world.remote.git('for-each-ref --format=%(refname:short) refs/heads/loopx/work');
const filesOn = (world, id) => world.remote.git(`ls-tree --name-only loopx/work/ship/${id}`).split('\n');
const turn = (clone, text) => once(clone, { agent: script(text) });
const WRITE = 'echo work > "$LOOPX_TODO_ID.txt"';

describe("into the user's work tree", () => {
  test('a turn sees uncommitted edits and borrowed dependencies, and leaves the index alone', async () => {
    const { lane } = await setUp({ files: { '.gitignore': 'node_modules/\n' } });
    lane.write({ 'README.md': 'Edited\n', 'staged.txt': 'mine\n', 'node_modules/lib/index.js': 'borrowed\n' });
    lane.git('add staged.txt');
    await turn(lane, 'cat README.md staged.txt node_modules/lib/index.js > a.txt');
    expect(read(lane, 'a.txt')).toBe('Edited\nmine\nborrowed\n');
    expect(
      lane
        .git('status --porcelain')
        .split('\n')
        .map((line) => line.trim()),
    ).toEqual(['M README.md', 'A  staged.txt', '?? a.txt']);
  });

  test("without a setup, checks get a dependency that an agent adds, and not the agent's edit of it", async () => {
    const config = { checks: { test: { run: 'test ! -e a.txt || grep -qxf a.txt node_modules/added/index.js' } } };
    const files = { '.gitignore': 'node_modules/\npackage-lock.json\n', 'package.json': '{}' };
    const { world, lane: plain } = await setUp({ config, files, todos: [todo('a'), todo('b', { depends_on: ['a'] })] });
    const npm = 'mkdir -p node_modules/added; echo published > node_modules/added/index.js';
    writeFileSync(join(world.home.write({ 'bin/keep': '' }).dir, 'bin/npm'), `#!/bin/sh\n${npm}`, { mode: 0o755 });
    const lane = plain.with({ PATH: `${world.root}/bin:${plain.env.PATH}` });
    const adds = `echo '{"dependencies":{"added":"1"}}' > package.json; npm install`;
    await expect(turn(lane, `${adds}; echo edited | tee a.txt > node_modules/added/index.js`)).rejects.toMatchObject({
      code: 'validation_failed',
    });
    expect(await turn(lane, 'echo published > a.txt')).toMatchObject({ outcome: 'done' });
    // The user has the new manifest by now, and has installed nothing.
    expect(await turn(lane, WRITE)).toMatchObject({ outcome: 'done' });
  });

  test('work that would overwrite a newer edit is kept on a branch, and the next turn merges the two', async () => {
    const { lane } = await setUp({ files: { 'list.txt': '1\n2\n3\n4\n5\n' } });
    const both = `printf 'one\\n2\\n3\\n4\\n5\\n' > list.txt; printf '1\\n2\\n3\\n4\\nfive\\n' > '${lane.dir}/list.txt'`;
    await expect(turn(lane, both)).rejects.toMatchObject({
      code: 'newer_edit',
      message: expect.stringContaining('in your work tree (list.txt),'),
    });
    expect([read(lane, 'list.txt'), lane.git('show loopx/work/ship/a:list.txt')]).toEqual([
      '1\n2\n3\n4\nfive\n',
      'one\n2\n3\n4\n5',
    ]);
    expect(await turn(lane, 'exit 1')).toMatchObject({ outcome: 'done' });
    expect([read(lane, 'list.txt'), lane.git('branch --list loopx/work/*')]).toEqual(['one\n2\n3\n4\nfive\n', '']);
  });

  test("a person's commit on the branch of unfinished work is built on, also one made during a turn", async () => {
    const { world, lane } = await setUp();
    const fails = (text) => expect(turn(lane, text)).rejects.toMatchObject({ code: 'validation_failed' });
    const byHand = (file) => {
      lane.git('switch -q loopx/work/ship/a');
      lane.commit({ [file]: 'mine' });
      const commit = lane.git('rev-parse HEAD');
      lane.git('switch -q main');
      return commit;
    };
    await fails('echo work > a.txt; touch broken');
    byHand('between.txt');
    const during = byHand('during.txt');
    lane.git(`branch -f loopx/work/ship/a ${during}^`);
    await fails(`cp between.txt "$HOME/saw"; echo ${during} > '${lane.dir}/.git/refs/heads/loopx/work/ship/a'`);
    expect([read(world.home, 'saw'), lane.git('rev-parse loopx/work/ship/a')]).toEqual(['mine', during]);
    lane.write({ 'README.md': 'Edited\n' });
    expect(await turn(lane, 'rm broken')).toMatchObject({ outcome: 'done' });
    const files = ['a.txt', 'between.txt', 'during.txt', 'README.md'];
    expect(files.map((file) => read(lane, file))).toEqual(['work\n', 'mine', 'mine', 'Edited\n']);
  });

  test('an ignored file that is in the way is kept, and a person is asked to move it', async () => {
    const { world, repo, lane } = await setUp({ files: { '.gitignore': 'local.txt\n' } });
    lane.write({ 'local.txt': 'mine' });
    const agent = script('rm .gitignore; echo work > local.txt; echo called >> "$HOME/calls"');
    expect(await loop(lane, { agent, max_turns: 6, max_time: '2m' })).toMatchObject({ turns: 5, mode: 'user_gate' });
    expect(await openGates(repo)).toMatchObject([{ question: expect.stringMatching(/local\.txt.*in the way/) }]);
    expect([read(lane, 'local.txt'), read(world.home, 'calls')]).toEqual(['mine', 'called\n']);
  });

  test("a person's uncommitted files stay here when the Goal turns to pushing, and lost work completes nothing", async () => {
    const { world, repo, lane } = await setUp({ remote: true });
    lane.write({ 'notes.txt': 'mine' });
    await expect(turn(lane, 'touch a.txt broken')).rejects.toMatchObject({ code: 'validation_failed' });
    await repo.ok('goal edit --done-when pushed --as-person');
    expect(await turn(lane, 'rm -f broken')).toMatchObject({ outcome: 'no_progress' });
    expect(await turn(lane, WRITE)).toMatchObject({ outcome: 'done' });
    expect(world.remote.git('log --all --format=%h -- notes.txt')).toBe('');
  });

  test('a folder that holds an ignored file is not replaced by a file', async () => {
    const { lane } = await setUp({ files: { '.gitignore': '.env\n', 'conf/app.txt': 'tracked' } });
    lane.write({ 'conf/.env': 'mine' });
    await expect(turn(lane, 'rm -r conf; echo flat > conf')).rejects.toThrow('conf/.env would be deleted');
    expect([read(lane, 'conf/.env'), read(lane, 'conf/app.txt')]).toEqual(['mine', 'tracked']);
  });

  test("a publish command that pushes what is staged sends none of the person's uncommitted files", async () => {
    const config = { publish: { run: 'git commit -m Work && git push origin HEAD:refs/heads/out' } };
    const { world, lane } = await setUp({ remote: true, config });
    lane.write({ 'notes.txt': 'mine' });
    expect(await turn(lane, WRITE)).toMatchObject({ outcome: 'done' });
    expect(world.remote.git('log --format=%s --name-only main..out')).toBe('Work\n\na.txt');
  });

  test('an edit inside a submodule is not dropped in silence', async () => {
    const { world, lane } = await setUp();
    const library = world.repo('library');
    library.commit({ 'lib.txt': 'old\n' });
    lane.git('-c protocol.file.allow=always submodule add -q', [library.dir, 'library']);
    await expect(turn(lane, `${WRITE}; echo new > library/lib.txt`)).rejects.toThrow('submodule library');
    expect(await turn(lane, 'cat library/lib.txt > a.txt')).toMatchObject({ outcome: 'done' });
    expect(read(lane, 'a.txt')).toBe('old\n');
  });

  test('what before_turn changes is not the work of a chat', async () => {
    const { lane } = await setUp({ config: { before_turn: { run: 'echo fresh > made.txt' } } });
    expect(await once(lane, { agent: agentOf() })).toMatchObject({ outcome: 'no_progress' });
    expect(read(lane, 'made.txt')).toBe('fresh\n');
  });

  test('a large file that is not committed is there for the agent, and does not enter the repository', async () => {
    const { lane } = await setUp();
    lane.write({ 'data.bin': Buffer.alloc(3_000_000, 7) });
    await turn(lane, 'wc -c < data.bin > a.txt');
    expect(read(lane, 'a.txt').trim()).toBe('3000000');
    expect(() => lane.git('cat-file -e', [lane.git('hash-object data.bin')])).toThrow();
  });
});

describe('by a branch for each Todo', () => {
  test('each branch holds its dependencies, which are not taken for work, and the audit sees all', async () => {
    const { world, lane } = await paired('pushed', [todo('a'), todo('b'), todo('c', { depends_on: ['a'] })]);
    await loop(lane, { agent: script(WRITE), max_turns: 2 });
    expect(await turn(lane, 'true')).toMatchObject({ todo: { id: 'c' }, outcome: 'no_progress' });
    await loop(lane, { agent: script(`ls > "$HOME/seen"; [ -z "$LOOPX_TODO_ID" ] || ${WRITE}`), max_turns: 2 });
    expect(filesOn(world, 'c')).toEqual(['.loopx', 'README.md', 'a.txt', 'c.txt']);
    expect(world.remote.git('log -1 --format=%s loopx/work/ship/c')).toBe('Do c');
    expect(world.remote.git('rev-list --count main')).toBe('1');
    expect(read(world.home, 'seen')).toContain('a.txt\nb.txt\nc.txt');
    expect(lane.git('status --short --branch')).toBe('## main...origin/main');
  });

  test('it commits in CI where git knows no author, with a message on which no forge would act', async () => {
    const { world, lane } = await paired('pushed', [todo('a', { title: 'Fixes #7 [skip ci]' })]);
    writeFileSync(join(world.root, '.gitconfig'), '[user]\nuseConfigOnly = true\n');
    await turn(lane.with({ CI: 'true' }), WRITE);
    expect(world.remote.git('log -1 --format=%ae:%s loopx/work/ship/a')).toBe('loopx@ci.invalid:Fixes (#7) (skip ci)');
  });

  soakTest('a conflict is left to the agent, and its markers are never pushed', async () => {
    const { world, lane } = await paired('pushed', [todo('a'), todo('b'), todo('c', { depends_on: ['a', 'b'] })]);
    const shared = 'echo "$LOOPX_TODO_ID" > shared.txt; cp "$LOOPX_PACKET_FILE" "$HOME/packet"';
    await loop(lane, { agent: script(shared), max_turns: 2 });
    await expect(turn(lane, 'true')).rejects.toMatchObject({ code: 'merge_conflict' });
    expect(branches(world)).not.toContain('ship/c');
    expect(await turn(lane, shared)).toMatchObject({ outcome: 'done' });
    expect(read(world.home, 'packet')).toContain('conflict markers');
    expect(world.remote.git('show loopx/work/ship/c:shared.txt')).toBe('c');
  });

  test('nothing that failed is pushed, and it is kept for when the agent comes back', async () => {
    const { world, repo, lane } = await paired('pushed', [todo('a'), todo('b')]);
    await expect(turn(lane, 'touch a.txt broken')).rejects.toMatchObject({ code: 'validation_failed' });
    expect(branches(world)).toBe('');
    await repo.ok('gate open "Really?" --id g --blocks a');
    await turn(lane, WRITE);
    expect(filesOn(world, 'b')).toEqual(['.loopx', 'README.md', 'b.txt']);
    await repo.ok('gate answer g approve --as-person');
    expect(await turn(lane, 'rm broken')).toMatchObject({ spent: 1 });
    expect(filesOn(world, 'a')).toEqual(['.loopx', 'README.md', 'a.txt']);
  });

  test("sound but unfinished work is pushed with the agent's words, and nothing of the person's is", async () => {
    const { world, lane } = await paired('pushed');
    lane.write({ 'notes.txt': 'mine' }).git('config push.followTags true');
    lane.git('tag -m Private mine');
    const half = sh(`${WRITE}; ${LOOPX} turn finish --summary "Half: the parser"`);
    expect(await lane.ok('turn run-once', half)).toMatchObject({ outcome: 'progress' });
    expect(world.remote.git('log -1 --format=%b loopx/work/ship/a')).toContain('Half: the parser');
    expect([filesOn(world, 'a'), world.remote.git('tag')]).toEqual([['.loopx', 'README.md', 'a.txt'], '']);
    expect(lane.git('status --short')).toBe('?? notes.txt');
  });

  test('a push that broke off but landed counts, and a merge by hand is the review', async () => {
    const { world, lane } = await paired('merged');
    const cut = '[ "$1" = committed ] && grep -q loopx/work && kill -9 $PPID; exit 0';
    hook(world.remote.dir, 'reference-transaction', cut);
    expect(await turn(lane, WRITE)).toMatchObject({ outcome: 'in_review' });
    world.remote.git('update-ref refs/heads/main loopx/work/ship/a');
    expect(await loop(lane, { agent: agentOf() })).toMatchObject({ stopped: 'closed', turns: 1 });
  });

  test('a push that keeps failing is quoted to a person, costs one call of the agent, and goes out later', async () => {
    const { world, repo, lane } = await paired('pushed');
    hook(world.remote.dir, 'update', 'case $1 in *work*) echo "Sign the agreement first" >&2; exit 1;; esac');
    const agent = script(`${WRITE}; echo "$LOOPX_TURN_KIND" >> "$HOME/calls"`);
    expect(await loop(lane, { agent, max_time: '2m' })).toMatchObject({ turns: 5, mode: 'user_gate' });
    const gates = await openGates(repo);
    expect(gates).toMatchObject([{ question: expect.stringContaining('Sign the agreement first') }]);
    hook(world.remote.dir, 'update', 'exit 0');
    await repo.ok(`gate answer ${gates[0].id} approve --as-person`);
    expect(await once(lane, { agent })).toMatchObject({ outcome: 'done' });
    expect([filesOn(world, 'a'), read(world.home, 'calls')]).toEqual([expect.arrayContaining(['a.txt']), 'todo\n']);
  });

  test('a shallow clone can build on a dependency', async () => {
    const { world, lane } = await paired('pushed', [todo('a'), todo('b', { depends_on: ['a'] })]);
    await turn(lane, WRITE);
    world.clone().push({ 'later.txt': 'more' });
    const shallow = await world.clone('--depth 1').lane('other');
    expect(await turn(shallow, WRITE)).toMatchObject({ outcome: 'done' });
    expect(filesOn(world, 'b')).toEqual(['.loopx', 'README.md', 'a.txt', 'b.txt', 'later.txt']);
  });
});

describe("an agent in a chat shares the person's tree, so", () => {
  test('no turn starts beside an edit of theirs, and its own files are taken out afterwards', async () => {
    const { world, lane } = await paired('pushed');
    const agent = writer(lane.write({ 'notes.txt': 'mine' }));
    await expect(loop(lane, { agent })).rejects.toMatchObject({ code: 'work_tree_dirty', exit: 2 });
    expect([agent.calls, read(lane, 'notes.txt')]).toEqual([[], 'mine']);
    lane.write({ '.git/info/exclude': 'notes.txt' });
    expect(await once(lane, { agent })).toMatchObject({ outcome: 'done' });
    expect(filesOn(world, 'a')).toEqual(['.loopx', 'README.md', 'a.txt']);
    expect([lane.git('status --short'), lane.git('show refs/loopx/taken:a.txt')]).toEqual(['', 'turn 1']);
  });

  test("HEAD is the turn's start while it works, and their own branch afterwards", async () => {
    const { world, lane } = await paired('pushed');
    const before = lane.git('rev-parse HEAD');
    const tip = world.clone().push({ 'later.txt': 'more' });
    let saw;
    const agent = agentOf(() => {
      saw = [lane.git('rev-parse HEAD'), lane.git('status --short')];
      lane.write({ 'a.txt': 'new' }).git('add a.txt');
      lane.git('commit -m Mine');
    });
    const said = [];
    const on_event = (event) => said.push(JSON.stringify(event));
    expect(await once(lane, { agent, on_event })).toMatchObject({ outcome: 'done' });
    expect(saw).toEqual([tip, '']);
    expect(filesOn(world, 'a')).toEqual(['.loopx', 'README.md', 'a.txt', 'later.txt']);
    expect(lane.git('status --short --branch')).toMatch(/^## main\S*( \[behind 1])?$/);
    expect(lane.git('rev-parse HEAD')).toBe(before);
    expect(lane.git('log -g --format=%s refs/loopx/taken').split('\n')).toContain('Mine');
    expect(said.join('\n')).toContain(`git log ${tip.slice(0, 10)}..`);
  });

  test('nothing is delivered, and their tree is left alone, if they check out other code meanwhile', async () => {
    const { world, lane } = await paired('pushed');
    world.clone().push({ 'later.txt': 'more' });
    const agent = agentOf(() => {
      lane.write({ 'a.txt': 'new' }).git('checkout -q main');
      lane.write({ 'mine.txt': 'mine' }).git('add mine.txt');
      lane.git('commit -m Mine');
    });
    const message = expect.stringContaining('checked out main');
    await expect(once(lane, { agent })).rejects.toMatchObject({ code: 'work_tree_dirty', message });
    expect([branches(world), lane.git('status --short'), lane.git('log -1 --format=%s')]).toEqual([
      '',
      '?? a.txt',
      'Mine',
    ]);
  });

  test('the next start goes back to their branch if a turn was killed away from it', async () => {
    const { world, lane } = await paired('pushed');
    world.clone().push({ 'later.txt': 'more' });
    const killed = `${lane.dir}.killed`;
    await once(lane, {
      agent: agentOf(() => cpSync(lane.write({ 'later.txt': 'half' }).dir, killed, { recursive: true })),
    });
    rmSync(lane.dir, { recursive: true });
    renameSync(killed, lane.dir);
    // The copied locks name this process, which has not died.
    rmSync(join(lane.dir, '.git/loopx/locks'), { recursive: true });

    const message = expect.stringContaining('cannot go back to main');
    await expect(once(lane, { agent: agentOf() })).rejects.toMatchObject({ code: 'work_tree_dirty', message });
    expect(read(lane, 'later.txt')).toBe('half');
    lane.git('commit -qam Half');
    await expect(once(lane, { agent: agentOf() })).rejects.toThrow('would be left behind');
    lane.git('reset -q --hard HEAD~');
    await once(lane, { agent: agentOf() });
    expect([lane.git('branch --show-current'), lane.git('status --short')]).toEqual(['main', '']);
  });

  test('an ignored file of theirs is neither pushed nor removed when the agent stops ignoring it', async () => {
    const { world, lane } = await paired('pushed');
    lane.push({ '.gitignore': 'private/\n', 'private/diary.txt': 'Mine' });
    await once(lane, { agent: agentOf(() => void lane.write({ '.gitignore': 'dist/\n' })) });
    expect(filesOn(world, 'a')).toEqual(['.gitignore', '.loopx', 'README.md']);
    expect(read(lane, 'private/diary.txt')).toBe('Mine');
  });
});

test('a credential is not pushed, and the log is private and masked', async () => {
  const config = { ...PAIR, agent: { env: ['DEPLOY_TOKEN', 'LEAK'] } };
  const { world, lane: plain } = await setUp({ remote: true, config, goal: { done_when: 'pushed' } });
  const [secret, token] = ['correct-horse-battery', `ghp_${'a1B2'.repeat(9)}`];
  const lane = plain.with({ DEPLOY_TOKEN: secret, LEAK: token });
  const tell = 'echo "I used $DEPLOY_TOKEN" | tee "$LOOPX_SUMMARY_FILE"';
  const { error } = await lane.run('turn run-once', sh(`echo "KEY=$LEAK" > .env; ${tell}`));
  expect(error).toMatchObject({ code: 'credential_refused', message: expect.stringMatching(/^\.env gains/) });
  expect([readFileSync(error.log, 'utf8'), statSync(error.log).mode & 0o777]).toEqual(['I used [redacted]\n', 0o600]);
  expect((await notesOf(lane, 'a')).join()).toContain('I used [redacted]');
  expect(branches(world)).toBe('');

  await lane.ok(
    'turn run-once',
    sh('echo "$DEPLOY_TOKEN" > .env; git add .env; git commit -qnm Add; rm .env; touch a.txt'),
  );
  expect(world.remote.git('log -p --all')).not.toMatch(new RegExp(`${secret}|${token}`));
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
  const how = { git, user: (await lane.session()).repo, launcher: new Launcher({ env: {}, secrets: ['postgres'] }) };
  const failures = await Promise.all(changes.map((change) => screenWork([change], how)));
  const refused = changes.filter((_, index) => failures[index]);
  expect(refused.map(({ path }) => path)).toEqual(['marked.cfg', 'powershell.env']);
  await expect(changesBetween(git, base, head, 100)).rejects.toMatchObject({ code: 'change_refused' });
  expect(() => git.runSync(['log'], { mostBytes: 100 })).toThrow('larger than the limit');
});

test("the user's own steps get the Todo as variables, and a false claim of a push is found out", async () => {
  const config = {
    before_turn: { run: 'git switch -C "$LOOPX_BRANCH"' },
    publish: { run: 'git add -A; git commit -m "$LOOPX_TODO_TITLE"; [ -z "$REALLY" ] || git push origin HEAD' },
  };
  const title = 'Quote $(echo x > hacked) and `this`';
  const todos = [{ id: 'a', title }];
  const { world, lane } = await setUp({ remote: true, config, goal: { done_when: 'pushed' }, todos });
  await expect(turn(lane, WRITE)).rejects.toMatchObject({ code: 'code_not_pushed' });
  expect(await turn(lane.with({ REALLY: '1' }), 'true')).toMatchObject({ outcome: 'done' });
  expect(world.remote.git('log -1 --format=%s loopx/work/ship/a')).toBe(title);
  expect(filesOn(world, 'a')).not.toContain('hacked');
});
