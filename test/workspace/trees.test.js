import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openPrivateClone } from '../../src/engine/clone/private-clone.ts';
import { small } from '../store/support.js';

/** A checkout with installed dependencies, of which one is a package of the project itself, and a tree made from it. */
async function treeOfInstalledProject(options) {
  const { repo } = await small();
  repo.commit({ '.gitignore': 'node_modules/\n.env\n', 'packages/own/index.js': 'committed' });
  repo.write({ 'node_modules/dep/index.js': 'dep', 'node_modules/@scope/dep/index.js': 'scoped', '.env': 'A=1' });
  symlinkSync(join(repo.dir, 'packages/own'), join(repo.dir, 'node_modules/own'), 'junction');
  const clone = await openPrivateClone(await repo.session());
  const commit = repo.git('rev-parse HEAD');
  const tree = clone.trees.workTree(clone, 'job', { goalId: 'g', config: {}, ...options });
  await tree.checkOut(commit);
  await tree.prepare();
  const at = (path) => join(tree.top, path);
  return { repo, clone, commit, tree, at, read: (path) => readFileSync(at(path), 'utf8') };
}

test("borrowed dependencies and copies are there, and are never the agent's work", async () => {
  const { repo, commit, tree, at, read } = await treeOfInstalledProject({
    config: { copy: ['.env'] },
    borrowsDependencies: true,
  });
  expect(await tree.repo.git.text(['status', '--porcelain'])).toBe('');
  writeFileSync(at('packages/own/index.js'), 'edited');
  const seen = ['dep', '@scope/dep', 'own'].map((name) => read(`node_modules/${name}/index.js`));
  expect([...seen, read('.env')]).toEqual(['dep', 'scoped', 'edited', 'A=1']);

  writeFileSync(at('.gitignore'), '');
  repo.git('-C', [tree.top, 'add', '--all', '--force']);
  const staged = await tree.repo.git.text(['diff-tree', '-r', '--name-only', commit, await tree.stage()]);
  expect(staged.split('\n')).toEqual(['.gitignore', 'packages/own/index.js']);

  // This is how `npm ci` begins.
  for (const name of readdirSync(at('node_modules'))) rmSync(at(`node_modules/${name}`), { recursive: true });
  expect(readFileSync(join(repo.dir, 'node_modules/dep/index.js'), 'utf8')).toBe('dep');
});

test.each([
  ['it was not asked to', {}],
  ['there is a setup', { config: { setup: 'exit 0' }, borrowsDependencies: true }],
])('a tree borrows nothing where %s', async (_, options) => {
  const { at } = await treeOfInstalledProject(options);
  expect([existsSync(at('packages')), existsSync(at('node_modules'))]).toEqual([true, false]);
});

test("removing a Goal's trees keeps its logs and held work, and what they borrowed", async () => {
  const { repo, clone, tree } = await treeOfInstalledProject({ borrowsDependencies: true });
  const goal = join(tree.top, '..');
  tree.checkout().newLog('check');
  mkdirSync(join(goal, 'held'));
  await clone.trees.removeWorkTrees(clone.folder, 'g');
  expect(readdirSync(goal).sort()).toEqual(['held', 'job.logs']);
  expect(existsSync(join(repo.dir, 'node_modules/dep/index.js'))).toBe(true);
});
