import { execFileSync } from 'node:child_process';
import { openPrivateClone } from '../../src/engine/clone/private-clone.ts';
import { carryOver } from '../../src/workspace/carry-over.ts';
import { fresh } from '../run/support.js';

export const lines = (...changed) =>
  Array.from({ length: 12 }, (_, n) => `${changed.includes(n) ? 'changed' : 'line'} ${n}\n`).join('');

/** A project in which `main` is one commit behind `tip`, its private clone, and a way to get trees at that tip. */
export async function project({ files = {}, landed = {}, ignored = {}, env } = {}) {
  const { world, repo } = fresh({ remote: false, files });
  const main = repo.git('rev-parse HEAD');
  repo.git('checkout -qb goal');
  repo.commit({ 'landed.txt': lines(), ...landed });
  repo.write(ignored);
  const tip = repo.git('rev-parse HEAD');
  const clone = await openPrivateClone(await (env ? repo.with(env(repo)) : repo).session());
  const notices = [];
  clone.trees.notice = (text) => notices.push(text);

  async function treeAt(commit = tip, config = {}, { name = 'job', ...options } = {}) {
    const tree = clone.trees.workTree(clone, name, { goalId: 'g', config, ...options });
    await tree.checkOut(commit);
    await tree.prepare();
    const variables = tree.launcher.environment({ role: 'agent' });
    const sh = (script) =>
      execFileSync('sh', ['-ec', script], { cwd: tree.top, env: variables, encoding: 'utf8', stdio: 'pipe' }).trim();
    const changesIn = async (files, base = commit) =>
      (await clone.repo.git.text(['diff-tree', '-r', '--name-status', base, files]))
        .split('\n')
        .filter(Boolean)
        .map((line) => line.replace('\t', ' '));
    /** Has an agent run a script, and gives what would be committed. */
    async function turn(script, start = { parents: [commit] }) {
      sh(script);
      const staged = await tree.takeStock();
      const carried = await carryOver(tree, staged.tree, start);
      const read = (path) => clone.repo.git.blobs([`${carried.tree}:${path}`])[0];
      return { ...staged, ...carried, read, changes: await changesIn(carried.tree, start.parents[0]) };
    }
    return { tree, sh, turn };
  }
  return { world, repo, clone, main, tip, notices, treeAt };
}
