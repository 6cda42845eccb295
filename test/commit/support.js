import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findOnPath } from '../../src/system/programs.ts';

/** Those of these programs that this machine lacks. */
export const lacking = (...names) => names.filter((name) => !findOnPath(name, process.env));

export function writeScripts(clone, scripts) {
  for (const [path, script] of Object.entries(scripts)) {
    clone.write({ [path]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(clone.dir, path), 0o755);
  }
}

export const sh = (clone, command) =>
  execFileSync('sh', ['-c', command], { cwd: clone.dir, env: clone.env, encoding: 'utf8', stdio: 'pipe' });

export const read = (clone, path) => readFileSync(join(clone.dir, path), 'latin1');

/** Every byte of every object that a repository has. */
export const allBytes = (clone) =>
  execFileSync('git', ['cat-file', '--batch-all-objects', '--batch'], {
    cwd: clone.dir,
    env: clone.env,
    encoding: 'latin1',
    maxBuffer: 2 ** 28,
  });

export const messagesOn = (clone, range) =>
  clone.git('log --reverse --first-parent -z --format=%B', range).split('\0').filter(Boolean);

export const PLAIN = 'the launch is on a tuesday';

/** Gives a clone a folder that git-crypt encrypts, and files in Git LFS. Both are pushed. */
export function useFilters(repo) {
  sh(repo, 'git lfs install && git-crypt init && git-crypt export-key "$HOME/key"');
  repo.push({
    '.gitattributes': 'vault/** filter=git-crypt diff=git-crypt\n*.bin filter=lfs diff=lfs merge=lfs -text\n',
    'vault/old.txt': `${PLAIN}\n`,
    'small.bin': 'small\n',
  });
}

/** A new clone of a branch, unlocked, as another member of the project would get it. */
export function unlockedClone(world, branch) {
  const clone = world.clone('-b', branch);
  sh(clone, 'git-crypt unlock "$HOME/key"');
  return clone;
}
