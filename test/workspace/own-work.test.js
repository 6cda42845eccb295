import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mendPrivateClone } from '../../src/engine/clone/private-clone.ts';
import { replaceFile } from '../../src/system/files.ts';
import { lines, project } from './support.js';

const OWN = 'echo own > own.txt';

test("whatever an agent does with git, only its own change is taken, and the next turn's tree is clean", async () => {
  const { treeAt } = await project({ files: { 'src/a.txt': 'a', 'docs/b.txt': 'b' } });
  const moves = [
    `git checkout -qb feature main; ${OWN}`,
    `git checkout -qb feature main; ${OWN}; git add -A; git commit -qm Own; git pack-refs --all`,
    `git reset -q --hard HEAD~1; ${OWN}`,
    `git reset -q HEAD~1; ${OWN}`,
    `${OWN}; git add -A; git commit -q --amend -m Both`,
    `git switch -q --orphan empty; ${OWN}`,
    `echo attempt > src/a.txt; git stash -q; ${OWN}`,
    `git sparse-checkout set --sparse-index src; test ! -e docs; ${OWN}`,
    `git -C src init -q; ${OWN}; rm -rf src/.git`,
    `${OWN}; rm -rf .git`,
    `rm -rf .git; git init -q; ${OWN}; git add -A; git commit -qm All`,
    `${OWN}; for file in HEAD index config; do echo junk > .git/$file; done`,
    `${OWN}; rm .git/HEAD; mkfifo .git/HEAD; touch .git/index.lock`,
  ];
  for (const script of moves) {
    const { sh, turn } = await treeAt();
    expect(sh('git status --porcelain; git stash list; git branch --list feature; ls'), script).toBe(
      'README.md\ndocs\nlanded.txt\nsrc',
    );
    expect((await turn(script)).changes, script).toEqual(['A own.txt']);
  }
});

test('a change on another base is merged with what the move took away, or marked as a conflict', async () => {
  const { treeAt } = await project({ files: { 'both.txt': lines() }, landed: { 'both.txt': lines(1, 2, 3) } });
  const edit = async (move, ...changed) =>
    (await treeAt()).turn(`${move}; printf '${lines(...changed).replaceAll('\n', '\\n')}' > both.txt`);
  expect((await edit('git checkout -q main', 10)).read('both.txt')).toBe(lines(1, 2, 3, 10));
  expect((await edit('git reset -q --soft main', 1, 2, 3, 4)).read('both.txt')).toBe(lines(1, 2, 3, 4));
  expect((await edit('git checkout -q main', 4)).conflicts).toEqual(['both.txt']);
});

test('an agent that gives up the merge with landed work does not delete that work', async () => {
  const { treeAt, clone, main, tip } = await project();
  const { tree: files } = await (await treeAt(main)).turn('echo earlier > earlier.txt');
  const earlier = await clone.repo.git.text(['commit-tree', '-p', main, '-m', 'Earlier', files]);
  const { tree, turn } = await treeAt(earlier);
  await tree.merge(tip);
  const { changes } = await turn(`git merge --abort; test ! -e landed.txt; ${OWN}`, { parents: [tip], earlier });
  expect(changes).toEqual(['A earlier.txt', 'A own.txt']);
});

test("a subfolder's own repository gives its files, and a clone of another project is named", async () => {
  const { treeAt, repo } = await project();
  const script = `git init -q app; echo 1 > app/main.js; git -C app add -A; git -C app commit -qm One; git init -q app/inner; echo 2 > app/inner/x; git clone -q '${repo.dir}' other`;
  const { changes, flattened, leftOut } = await (await treeAt()).turn(script);
  expect([changes, flattened]).toEqual([
    ['A app/inner/x', 'A app/main.js'],
    ['app/', 'app/inner/'],
  ]);
  expect(leftOut).toContain('other/README.md');
});

test('two jobs share no stash, branch or setting', async () => {
  const { treeAt, tip } = await project();
  const [one, two] = [await treeAt(), await treeAt(tip, {}, { name: 'other' })];
  one.sh('echo attempt > landed.txt; git stash -q; git branch mine; git config loopx.test yes');
  expect(two.sh('git stash list; git branch --list mine; git config loopx.test || true')).toBe('');
  const [stash] = one.tree.inner.sideWork().filter(({ isStash }) => isStash);
  await one.tree.takeCommit(stash.commit);
  expect(two.sh(`git stash apply -q ${stash.commit}; cat landed.txt`)).toBe('attempt');
});

test("no hook, filter or setting that an agent wrote is run by loopx, and no agent's git finds a repository above", async () => {
  const { treeAt, world, tip } = await project();
  const trap = `lay() { git config "$1" 'touch "$HOME/sprung"; cat'; }`;
  const all = `lay filter.x.clean; lay filter.x.smudge; lay core.fsmonitor; echo '* filter=x' > .gitattributes`;
  const { tree, turn } = await treeAt();
  const { tree: files } = await turn(`${trap}
    git init -q lib; (cd lib; echo 1 > code; git add -A; git commit -qm One; ${all}; echo 2 > code)
    git config -f .gitmodules submodule.lib.path lib; git config -f .gitmodules submodule.lib.ignore none
    for hook in post-checkout post-index-change; do printf '#!/bin/sh\\ntouch "$HOME/sprung"' > .git/hooks/$hook; done
    chmod +x .git/hooks/*; ${all}; echo edited > landed.txt`);
  expect(await tree.stage()).toBe(files);
  await tree.checkOut(tip);
  expect(existsSync(join(world.root, 'sprung'))).toBe(false);

  world.home.git('init -q');
  const { sh } = await treeAt();
  expect(() => sh('rm -rf .git; git status')).toThrow(/not a git repository/);
});

test('only the very files that setup made are left out, and an ignored file needs to be added by force', async () => {
  const { treeAt, tip } = await project({
    files: { '.gitignore': 'lib/\n.env\n*.log\ndist/\n', 'web/index.js': '' },
    ignored: { '.env': 'A=1' },
  });
  const config = { setup: 'mkdir -p db node_modules; echo 1 > db/001.sql; touch node_modules/a', copy: ['.env'] };
  const { changes, leftOut } = await (await treeAt(tip, config)).turn(`
    echo 2 > db/002.sql; touch node_modules/b run.log; mkdir web/lib dist; touch dist/out.js
    touch web/lib/helper.js web/lib/forced.js; git add -A; git add -f web/lib/forced.js .env`);
  expect([changes, leftOut]).toEqual([['A db/002.sql', 'A web/lib/forced.js'], ['web/lib/helper.js']]);
});

test('a file that the agent stops tracking is taken out of the commit', async () => {
  const { treeAt } = await project();
  const { changes } = await (await treeAt()).turn('git rm -q --cached landed.txt; echo landed.txt > .gitignore');
  expect(changes).toEqual(['A .gitignore', 'D landed.txt']);
});

test("a clean tree keeps dependencies and a compiler's cache, and no output of another commit", async () => {
  const { treeAt, world, main, tip } = await project({ files: { '.gitignore': 'dist/\n', 'Cargo.toml': '' } });
  const count = (name) => readFileSync(join(world.root, name), 'utf8').length;
  const build = 'echo >> "$HOME/builds"; mkdir -p dist; cp *.md *.t* dist';
  const config = {
    setup: 'echo >> "$HOME/setups"; mkdir -p node_modules/dep own.egg-info; touch node_modules/dep/a',
    build,
  };
  (await treeAt(tip, config)).sh('mkdir target __pycache__; touch target/a __pycache__/a stray; echo x > README.md');
  const { sh } = await treeAt(main, config);
  expect(sh('echo * dist/*; cat README.md')).toBe(
    'Cargo.toml README.md dist node_modules own.egg-info target dist/Cargo.toml dist/README.md\nA project',
  );
  expect([count('setups'), count('builds')]).toEqual([1, 2]);
  sh('rm -r node_modules');
  await treeAt(main, config);
  expect(count('setups')).toBe(2);

  await treeAt(tip, { setup: build });
  expect((await treeAt(main, { setup: build })).sh('echo dist/*')).toBe('dist/Cargo.toml dist/README.md');
});

test('a damaged tree or clone is made anew, and what a turn had written or held is kept', async () => {
  const { treeAt, clone, notices, tip } = await project();
  const { tree, sh } = await treeAt();
  tree.beginTurn('a.1');
  sh(OWN);
  rmSync(tree.repo.gitDir, { recursive: true });
  await expect(tree.stage()).rejects.toMatchObject({ code: 'workspace_lost' });
  expect(readFileSync(join(notices[0].split(' are in ')[1], 'own.txt'), 'utf8')).toBe('own\n');

  const { tree: files } = await (await treeAt()).turn('echo held > held.txt');
  const commit = await clone.repo.git.text(['commit-tree', '-p', tip, '-m', 'Held', files]);
  replaceFile(join(tree.top, '../held/a.json'), JSON.stringify({ commit }));
  replaceFile(join(tree.repo.gitDir, 'index'), 'junk');
  expect((await treeAt()).sh('ls')).toBe('README.md\nlanded.txt');
  expect(await mendPrivateClone(clone, 'bad object')).toBe(false);
  replaceFile(join(clone.repo.commonDir, 'refs/heads/goal'), `${'1'.repeat(tip.length)}\n`);
  expect(await mendPrivateClone(clone, 'bad object')).toBe(true);
  expect((await treeAt(commit)).sh('cat held.txt')).toBe('held');
});

test("an agent that switches to another branch keeps the Todo's earlier work, and one that resets gives it up", async () => {
  const { treeAt, clone, tip } = await project();
  const { tree: files } = await (await treeAt()).turn('echo half > half.txt; echo first > redone.txt');
  const earlier = await clone.repo.git.text(['commit-tree', '-p', tip, '-m', 'Earlier', files]);
  const after = async (move) =>
    (await treeAt(earlier)).turn(`${move}; echo second > redone.txt`, { parents: [tip], earlier });
  for (const base of ['main', 'goal']) {
    const { changes, conflicts, read } = await after(`git checkout -qb feature ${base}`);
    expect([changes, conflicts, read('redone.txt')]).toEqual([['A half.txt', 'A redone.txt'], [], 'second\n']);
  }
  expect((await after('git checkout -qb feature; git reset -q --hard HEAD~')).changes).toEqual(['A redone.txt']);
});

test('a link in place of .git, or of a folder in it, shows loopx nothing of another repository', async () => {
  const { treeAt, world } = await project();
  const decoy = world.repo('decoy');
  decoy.commit({ 'key.txt': 'decoy' }, 'Private');
  for (const path of ['.git', '.git/refs']) {
    const { tree, sh } = await treeAt();
    sh(`echo '${decoy.dir}/.git/objects' >> .git/objects/info/alternates; echo 'ref: refs/heads/main' > .git/HEAD`);
    sh(`rm -r ${path}; ln -s '${decoy.dir}/${path}' ${path}`);
    expect([tree.inner.sideWork(), (await tree.agentCommits()).own], path).toEqual([[], []]);
    tree.show(tree.position);
    expect(decoy.git('log --format=%s main'), path).toBe('Private');
  }
});
