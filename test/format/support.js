import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { world } from '../support/world.js';

export const settingsIn = (repo) => repo.git('show loopx/state:loopx.yaml');

/** A repository with a state that a released loopx wrote, and what that release said about it. */
export function releasedState(name) {
  const made = world();
  const repo = made.repo();
  const input = readFileSync(`test/fixtures/${name}.fast-export`, 'utf8');
  const withCode = input.replaceAll('refs/heads/main', 'refs/heads/released');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.dir, env: repo.env, input: withCode });
  if (withCode !== input) repo.git('checkout -q released');
  const said = JSON.parse(readFileSync(`test/fixtures/${name}.json`, 'utf8'));
  made.setTime(said.now);
  return { world: made, repo, ...said };
}

/** Commits a change to one file of a local state, as a person with an editor would. */
export function editByHand(repo, file, edit) {
  const text = edit(`${repo.git(`show loopx/state:${file}`)}\n`);
  const data = (body) => `data ${Buffer.byteLength(body)}\n${body}\n`;
  const head = `commit refs/heads/loopx/state\ncommitter maintainer <maintainer@example.com> 1 +0000\n${data('Edit by hand')}`;
  const input = `${head}from refs/heads/loopx/state^0\nM 100644 inline ${file}\n${data(text)}`;
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.dir, env: repo.env, input });
}
